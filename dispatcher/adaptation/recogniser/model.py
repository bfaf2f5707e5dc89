"""Loading a Whisper model."""

import logging
import os
from functools import lru_cache
from typing import TYPE_CHECKING

from dispatcher.adaptation.recogniser import Audio
from dispatcher.errors import Invalid

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

WINDOW_SECONDS = 30.0
MOST_THREADS = 8

log = logging.getLogger(__name__)


@lru_cache(1)
def load(name: str, device: str) -> "WhisperModel":
    """From a folder, or else from the Hugging Face hub by way of its cache."""
    _turn_telemetry_off()
    from faster_whisper import WhisperModel

    # It would log a few lines for every stretch of audio.
    logging.getLogger("faster_whisper").setLevel(logging.WARNING)
    # Half of the cores are left to the people who are working.
    threads = min(max(1, (os.cpu_count() or 1) // 2), MOST_THREADS)
    try:
        return WhisperModel(name, device, compute_type="auto", cpu_threads=threads)
    except Exception as error:
        # The hub, its HTTP client and CTranslate2 each have errors of their own, which may name private hosts.
        log.warning("could not load the recogniser's model %s: %s", name, " ".join(str(error).split()))
        raise Invalid(
            f"the model {name} could not be fetched or loaded (the log has the cause); "
            "set EARMARK_RECOGNISER_MODEL to a faster-whisper model's hub name or folder"
        ) from None


def _turn_telemetry_off() -> None:
    """faster-whisper finds speech with ONNX Runtime, whose official builds report to Microsoft by default."""
    # ONNX Runtime reads this as it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    # The builds that report through Windows' own tracing ignore the variable.
    onnxruntime.disable_telemetry_events()


def language_of(model: "WhisperModel", named: str | None, audio: Audio, speech_at: float) -> str:
    if named and named in model.supported_languages:
        return named
    if not model.model.is_multilingual:
        return "en"
    return model.detect_language(audio.between(speech_at, speech_at + WINDOW_SECONDS))[0]
