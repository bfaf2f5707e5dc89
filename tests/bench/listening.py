"""What the recogniser's benchmarks share: the audiobooks' samples, and a cache outside the repository."""

import json
import tempfile
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from dispatcher.adaptation.recogniser import Audio, Step
from dispatcher.audio import SAMPLE_RATE, clips
from dispatcher.audio.decoding import decode

CACHE = user_cache_path("earmark") / "bench"


def audio_of(path):
    with tempfile.TemporaryDirectory() as folder:
        seconds = decode(path, wav := Path(folder) / "decoded.wav")
        samples = np.frombuffer(wav.read_bytes()[clips.HEADER_BYTES :], "<i2") / np.float32(2**15)
    return Audio(seconds, lambda start, end: samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)])


def cached(key, make_steps):
    """Delete the cache after a change to the recogniser."""
    path = CACHE / f"{key}.json"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(list(make_steps())))
    return [Step(*step) for step in json.loads(path.read_text())]
