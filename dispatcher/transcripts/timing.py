"""Arithmetic on word times that repairing a draft and applying changes share."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.float64]

_MIN_WORD_MS = 10
MIN_WORD_SECONDS = _MIN_WORD_MS / 1000


def groups(labels: NDArray[Any]) -> list[NDArray[np.intp]]:
    """The indices that hold each distinct label, in order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def runs(labels: NDArray[Any]) -> list[tuple[int, int]]:
    """The half-open ranges over which the label stays the same."""
    cuts = (np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist()
    return list(zip([0, *cuts], [*cuts, len(labels)], strict=True)) if len(labels) else []


def share(words: Sequence[str], start: float, end: float) -> list[float]:
    """The n + 1 edges that divide a span among n words by their lengths."""
    totals = list(accumulate((len(word) + 1 for word in words), initial=0))
    pace = max(end - start, 0) / totals[-1]
    return [start + total * pace for total in totals]


def separate(start: Times, end: Times, speaker: NDArray[np.int32]) -> tuple[Times, Times]:
    """Times in whole milliseconds, with each speaker's words in order, apart and of some length.

    Of two words that overlap, the first is cut short. Times that are already so stay as they are.
    """
    start_ms, end_ms = np.rint(np.maximum(start, 0) * 1000), np.rint(end * 1000)
    for own in groups(speaker):
        least = np.arange(len(own)) * _MIN_WORD_MS
        starts = np.maximum.accumulate(start_ms[own] - least) + least
        start_ms[own] = starts
        end_ms[own] = np.clip(end_ms[own], starts + _MIN_WORD_MS, np.append(starts[1:], np.inf))
    return start_ms / 1000, end_ms / 1000


def audible(estimated_start: Times, estimated_end: Times, start: Times, end: Times) -> tuple[Times, Times]:
    """Spans that hold both the words' times and, where it is not NaN, the span they were estimated in."""
    return np.fmin(estimated_start.round(3), start), np.fmax(estimated_end.round(3), end)


def true_runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """A row for each run of set flags: its first index and its end."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
