"""What the operator has set for the optional tools: OCR and the recogniser."""

from dataclasses import dataclass
from importlib.util import find_spec

RECOGNISER_MODEL = "large-v3-turbo"


@dataclass(frozen=True)
class Tools:
    ocr_languages: str = "eng"
    recogniser_model: str | None = None
    """A hub name or a folder. None switches the recogniser off."""
    recogniser_device: str = "cpu"

    @property
    def no_recogniser(self) -> str | None:
        """Why the recogniser cannot be used, as far as that is known without loading its model."""
        if not self.recogniser_model:
            return "the recogniser is switched off (EARMARK_RECOGNISER_MODEL)"
        return None if find_spec("faster_whisper") else "add the recogniser with pip install '.[recogniser]'"
