"""A worker's expected seconds for any segment, as a grid that is quick to look up."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dispatcher.planning.pieces import MAX_AUDIO_SECONDS, MAX_WORDS, Pieces, Segments

AUDIO_STEPS = 32
ERROR_STEPS = 24
MAX_ERRORS = 25.0
GRID_WORDS = np.arange(MAX_WORDS + 1.0)
# Spaced by square root, since time changes fastest among short clips with few errors.
GRID_AUDIO = np.linspace(0, 1, AUDIO_STEPS) ** 2 * MAX_AUDIO_SECONDS
GRID_ERRORS = np.linspace(0, 1, ERROR_STEPS) ** 2 * MAX_ERRORS

Grid = NDArray[np.float32]
"""Seconds by [words, audio length, expected errors], at the points above."""


@dataclass(frozen=True)
class Prior:
    """The cost before any answer: 2 + n seconds (section 3.2)."""

    overhead_seconds: float = 2.0
    seconds_per_word: float = 1.0

    def seconds(self, words: NDArray[np.float64]) -> NDArray[np.float64]:
        # With no overhead a pause would be free, and a logarithm is taken of this.
        return np.maximum(self.overhead_seconds + self.seconds_per_word * words, self.seconds_per_word)

    def grid(self) -> Grid:
        flat = np.ones((1, AUDIO_STEPS, ERROR_STEPS))
        return (self.seconds(GRID_WORDS)[:, None, None] * flat).astype(np.float32)


PRIOR = Prior()


@dataclass(frozen=True, eq=False)
class Candidates:
    """Every allowed segment. The k + 1 pieces that end with piece j cost `seconds[offset[j] + k]`."""

    offset: NDArray[np.int64]
    seconds: NDArray[np.float32]


def predict(grid: Grid, segments: Segments) -> NDArray[np.float64]:
    return look_up(grid, segments["words"], segments["end"] - segments["start"], segments["expected_errors"])


def look_up(grid: Grid, words: NDArray, audio_seconds: NDArray, errors: NDArray) -> NDArray[np.float64]:
    return _look_up_all(grid, words.astype(np.int32), audio_seconds.astype(float), errors.astype(float))


def candidates(pieces: Pieces, grid: Grid, longest_seconds: float = np.inf) -> Candidates:
    """Cost each run of pieces. A single piece is a candidate even when it is past the limits."""
    # However slow a worker is to start, they must be allowed more than one word at a time.
    longest_seconds = max(longest_seconds, 2 * float(grid[1, :, 0].max()))
    return Candidates(
        *_candidates(pieces.words, pieces.start, pieces.end, pieces.errors, pieces.joins, grid, longest_seconds)
    )


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _look_up(grid: Grid, words: int, audio_seconds: float, errors: float) -> float:
    x = np.sqrt(min(max(audio_seconds * (1 / MAX_AUDIO_SECONDS), 0.0), 1.0)) * (AUDIO_STEPS - 1)
    y = np.sqrt(min(max(errors * (1 / MAX_ERRORS), 0.0), 1.0)) * (ERROR_STEPS - 1)
    i, j = min(int(x), AUDIO_STEPS - 2), min(int(y), ERROR_STEPS - 2)
    low = grid[words, i, j] + (y - j) * (grid[words, i, j + 1] - grid[words, i, j])
    high = grid[words, i + 1, j] + (y - j) * (grid[words, i + 1, j + 1] - grid[words, i + 1, j])
    return low + (x - i) * (high - low)


@njit(cache=True, nogil=True)
def _look_up_all(
    grid: Grid, words: NDArray[np.int32], audio_seconds: NDArray[np.float64], errors: NDArray[np.float64]
) -> NDArray[np.float64]:
    seconds = np.empty(len(words))
    for i in range(len(words)):
        seconds[i] = _look_up(grid, min(words[i], MAX_WORDS), audio_seconds[i], errors[i])
    return seconds


@njit(cache=True, nogil=True, error_model="numpy")
def _candidates(
    words: NDArray[np.int8],
    start: NDArray[np.float64],
    end: NDArray[np.float64],
    errors: NDArray[np.floating],
    joins: NDArray[np.bool_],
    grid: Grid,
    longest_seconds: float,
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    offset = np.zeros(len(words) + 1, np.int64)
    # Room for the most there can be. Pages that are never written are never really allocated.
    seconds = np.empty(len(words) * (2 * MAX_WORDS + 1), np.float32)
    count = 0
    for last in range(len(words)):
        total_words, total_errors = 0, 0.0
        for first in range(last, -1, -1):
            total_words += words[first]
            total_errors += errors[first]
            audio_seconds = end[last] - start[first]
            if total_words > MAX_WORDS:
                break
            cost = _look_up(grid, total_words, audio_seconds, total_errors)
            if first < last and (audio_seconds > MAX_AUDIO_SECONDS or cost > longest_seconds):
                break
            seconds[count] = cost
            count += 1
            if not joins[first]:
                break
        offset[last + 1] = count
    return offset, seconds[:count]
