"""The words of one recording, as parallel arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Transcript:
    """A draft, or a draft with changes applied.

    n words make 2n + 1 slots: slot 2i is the gap before word i, and slot 2i + 1 is word i.
    """

    name: str
    words: list[str]
    start: NDArray[np.float64]
    end: NDArray[np.float64]
    confidence: NDArray[np.float64]
    """NaN where the recogniser gave none."""
    speaker: NDArray[np.int32]
    """An index into `speakers`, or -1."""
    speakers: list[str]

    def __len__(self) -> int:
        return len(self.words)

    def text(self, first_word: int = 0, end_word: int | None = None) -> str:
        """The words of a half-open range, as they are written."""
        return " ".join(self.words[first_word:end_word])
