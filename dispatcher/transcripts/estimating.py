"""Times for words that have none, or whose own cannot be right."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dispatcher.errors import Invalid
from dispatcher.transcripts import timing
from dispatcher.transcripts.alignment import longest_rising
from dispatcher.transcripts.raw import NO_TIMES
from dispatcher.transcripts.timing import Times

_USUAL_WORD_SECONDS = 0.4
_LONG_WORD_SECONDS = 1.0
_JITTER_SECONDS = 0.25


class Spans(NamedTuple):
    start: Times
    end: Times

    def at(self, indices: NDArray[Any]) -> "Spans":
        return Spans(self.start[indices], self.end[indices])


def complete(
    words: list[str],
    timed: Spans,
    item: NDArray[Any],
    passage: NDArray[Any],
    passages: Spans,
    speaker: NDArray[Any],
    channel: NDArray[Any],
) -> tuple[Spans, Spans]:
    """A time for every word, and the span within which it was estimated (NaN where it was not)."""
    around = passages.at(passage)
    if words and all(np.isnan(times).all() for times in (*timed, *around)):
        raise Invalid(NO_TIMES)
    start, end = timed.start.copy(), timed.end.copy()
    for own in timing.groups(speaker):
        misplaced = own[_out_of_order(start[own])]
        start[misplaced] = end[misplaced] = np.nan
    # The words of one item are untimed words in a passage of their own.
    shared = np.bincount(item)[item] > 1
    shared &= ~np.isnan(start) & ~np.isnan(end)
    around = Spans(np.where(shared, start, around.start), np.where(shared, end, around.end))
    start[shared] = end[shared] = np.nan
    group = np.where(shared, -1 - item, passage)

    within = Spans(np.full(len(words), np.nan), np.full(len(words), np.nan))
    for own in timing.groups(channel):
        if np.isnan(start[own] + end[own]).any():
            texts = [words[index] for index in own.tolist()]
            times, spans = _fill(texts, Spans(start[own], end[own]), around.at(own), group[own])
            start[own], end[own] = times
            within.start[own], within.end[own] = spans
    return Spans(start, end), within


def _out_of_order(start: Times) -> NDArray[np.intp]:
    """The fewest words whose times must go for the rest to be in order, so one wild time moves no others."""
    known = np.flatnonzero(~np.isnan(start))
    times = start[known]
    if (np.maximum.accumulate(times) - times <= _JITTER_SECONDS).all():
        return known[:0]
    return np.delete(known, longest_rising(times.tolist()))


def _fill(words: list[str], times: Spans, around: Spans, group: NDArray[Any]) -> tuple[Spans, Spans]:
    """Share the time between timed neighbours, inside the passage, among each run of untimed words."""
    start, end = times
    within = Spans(np.full(len(words), np.nan), np.full(len(words), np.nan))
    untimed = np.isnan(start)
    opens = np.append(True, group[1:] != group[:-1])
    latest = np.fmin(_following(np.where(untimed & opens, around.start, start)), np.inf)

    endless = ~untimed & np.isnan(end)
    limit = np.fmin(latest, np.where(around.end >= start, around.end, np.nan))
    within.end[endless] = np.where(np.isinf(limit), np.nan, limit)[endless]
    end[endless] = np.minimum(limit, start + _LONG_WORD_SECONDS)[endless]

    for first, stop in timing.runs(np.where(untimed, 2 * group, 1)):
        if not untimed[first]:
            continue
        last = stop - 1
        previous_end = end[first - 1] if first else 0.0
        closes = stop == len(words) or opens[stop]
        low = around.start[first] if opens[first] and not np.isnan(around.start[first]) else previous_end
        high = around.end[last] if closes and not np.isnan(around.end[last]) else latest[last]
        if np.isinf(high):
            high = low + (stop - first) * _USUAL_WORD_SECONDS
        within.start[first:stop], within.end[first:stop] = low, high
        # Where cues overlap, their words still follow one another.
        if low < latest[last] < high:
            high = latest[last]
        edges = timing.share(words[first:stop], low, high)
        start[first:stop], end[first:stop] = edges[:-1], edges[1:]
    return Spans(start, end), within


def _following(times: Times) -> Times:
    """For each place, the next time after it that is not NaN, or NaN."""
    padded = np.append(times, np.nan)
    known = np.append(np.flatnonzero(~np.isnan(times)), len(times))
    return padded[known[np.searchsorted(known, np.arange(len(times)), side="right")]]
