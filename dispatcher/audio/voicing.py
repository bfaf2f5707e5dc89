"""Where a recording is as loud as its speech. That shows speech which the draft has no words for."""

import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FRAME_SECONDS = 0.02
FRAMES_AT_ONCE = 30_000
QUIETEST_SPEECH_DB = 25
"""How far below the loud parts of a recording speech can be."""
LEAST_CONTRAST_DB = 6


def voiced_frames(wav: Path) -> bytes:
    """A bit per frame, from a file that `decode` wrote."""
    levels = []
    with wav.open("rb") as file, wave.open(file, "rb") as recording:
        size = round(recording.getframerate() * FRAME_SECONDS)
        while block := recording.readframes(size * FRAMES_AT_ONCE):
            samples = np.frombuffer(block, np.int16).astype(np.float32)
            frames = np.pad(samples, (0, -len(samples) % size)).reshape(-1, size)
            levels.append(10 * np.log10(np.square(frames).mean(axis=1) + 1))
    decibels = np.concatenate(levels)
    quiet, loud = np.percentile(decibels, [5, 90])
    threshold = max((quiet + loud) / 2, loud - QUIETEST_SPEECH_DB, quiet + LEAST_CONTRAST_DB / 2)
    return np.packbits(decibels > threshold).tobytes()


def voiced_seconds(frames: bytes, start: NDArray[np.float64], end: NDArray[np.float64]) -> NDArray[np.float64]:
    so_far = np.append(0, np.cumsum(np.unpackbits(np.frombuffer(frames, np.uint8)))) * FRAME_SECONDS
    times = np.arange(len(so_far)) * FRAME_SECONDS
    return np.interp(end, times, so_far) - np.interp(start, times, so_far)
