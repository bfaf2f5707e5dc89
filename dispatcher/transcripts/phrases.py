"""Cutting a transcript where a listener would."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dispatcher.transcripts import tokens
from dispatcher.transcripts.transcript import Transcript

PAUSE_SECONDS = 0.5


def pauses(t: Transcript) -> NDArray[np.float64]:
    """The seconds between each word and the next, in whole milliseconds so that equal pauses are equal."""
    return (t.start[1:] - t.end[:-1]).round(3)


def sentence_ends(words: list[str]) -> NDArray[np.bool_]:
    endings = set(filter(tokens.ends_sentence, set(words)))
    return np.array([word in endings for word in words], dtype=bool)


def natural_breaks(t: Transcript) -> NDArray[np.bool_]:
    """For each word but the last, whether a pause, a sentence's end or another voice follows it."""
    return (pauses(t) >= PAUSE_SECONDS) | sentence_ends(t.words[:-1]) | (t.speaker[1:] != t.speaker[:-1])


def phrase_bounds(t: Transcript, max_words: int = 20) -> NDArray[np.intp]:
    """Word indices from 0 to n that cut at natural breaks, and cut longer runs at their longest pause."""
    if not len(t):
        return np.zeros(1, dtype=np.intp)
    # Among equal pauses a comma or the end of a cue is the better place.
    clause_ends = np.array([tokens.ends_clause(word) for word in t.words[:-1]], dtype=bool)
    strength = pauses(t) + 0.0005 * (clause_ends | (t.cue[1:] != t.cue[:-1]))
    bounds = [0]
    pending = list(pairwise([0, *(np.flatnonzero(natural_breaks(t)) + 1).tolist(), len(t)]))[::-1]
    while pending:
        first, end = pending.pop()
        if end - first <= max_words:
            bounds.append(end)
            continue
        # Looking only so far ahead keeps speech without any pause from taking quadratic time.
        near = strength[first : min(end - 1, first + 8 * max_words)]
        best = np.flatnonzero(near == near.max())
        cut = first + 1 + int(best[np.abs(best - (len(near) - 1) / 2).argmin()])
        pending += [(cut, end), (first, cut)]
    return np.array(bounds, dtype=np.intp)
