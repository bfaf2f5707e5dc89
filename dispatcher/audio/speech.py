"""Where a recording has speech, frame by frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dispatcher.audio import SAMPLE_RATE

FRAME_SAMPLES = 512
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
DETECTOR_LAG_SECONDS = 0.18
"""Recognisers time their words so much earlier than the detector hears them."""
SILENT_DECIBELS = 20
"""About 70 dB below full scale."""
# The share of its likely speech that the detector is sure of: in clear speech, and where it misses half.
CLEAR, MASKED = 0.8, 0.45


@dataclass(frozen=True, eq=False)
class Speech:
    frames: NDArray[np.uint8]
    """Two rows: the chance of speech in 255ths, and the level in decibels above one step of 16-bit audio."""

    @classmethod
    def of(cls, chance: NDArray[np.floating], decibels: NDArray[np.floating]) -> Self:
        return cls(np.rint([255 * chance, decibels]).astype(np.uint8))

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return cls(np.frombuffer(packed, np.uint8).reshape(2, -1))

    def pack(self) -> bytes:
        return self.frames.tobytes()

    @property
    def chance(self) -> NDArray[np.float32]:
        return self.frames[0] / np.float32(255)

    @property
    def decibels(self) -> NDArray[np.uint8]:
        return self.frames[1]

    @cached_property
    def spoken(self) -> NDArray[np.bool_]:
        return self.frames[0] > 127

    @cached_property
    def clarity(self) -> float:
        """From 0, where noise or music hides much of the speech from the detector, to 1."""
        sure = (self.chance > 0.9).sum() / max((self.chance > 0.2).sum(), 1)
        return float(np.clip((sure - MASKED) / (CLEAR - MASKED), 0, 1))

    def seconds_in(self, start: ArrayLike, end: ArrayLike) -> NDArray[np.float64]:
        """How much of each span is speech."""
        return (self._so_far[self.frame_at(end)] - self._so_far[self.frame_at(start)]) * FRAME_SECONDS

    def frame_at(self, seconds: ArrayLike) -> NDArray[np.intp]:
        """The nearest edge between frames."""
        return np.rint(np.clip(np.divide(seconds, FRAME_SECONDS), 0, self.frames.shape[1])).astype(np.intp)

    @cached_property
    def _so_far(self) -> NDArray[np.int32]:
        return np.cumsum(np.append(False, self.spoken), dtype=np.int32)
