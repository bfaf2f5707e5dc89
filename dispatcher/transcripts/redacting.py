"""Taking the words of some ranges of time out of a transcript."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dispatcher.transcripts import timing
from dispatcher.transcripts.applying import Corrected
from dispatcher.transcripts.transcript import Transcript, arrays_at

Ranges = Sequence[Sequence[float]]


def hidden_words(ranges: Iterable[Sequence[float]], words: Transcript) -> NDArray[np.bool_]:
    """Those that may have been said in a range."""
    hidden = np.zeros(len(words), bool)
    for start, end in ranges:
        hidden |= (words.audible_start < end) & (words.audible_end > start)
    return hidden


def hidden_in(ranges: Ranges, draft: Transcript, corrected: Corrected) -> NDArray[np.bool_]:
    """For each corrected word. One that a range holds in the draft stays hidden if a neighbour shortens it."""
    hidden = hidden_words(ranges, corrected.transcript)
    if ranges:
        in_draft = hidden_words(ranges, draft)
        hidden[[p.first for p in corrected.pieces() if not p.change and in_draft[p.first_slot // 2]]] = True
    return hidden


def marker(ranges: Ranges, start: float, end: float) -> str:
    """What is written for the withheld speech between two times: the times of the ranges that it lies in."""
    own = [(since, until) for since, until in ranges if since < end and start < until] or [(start, end)]
    times = math.floor(max(min(own)[0], 0)), math.ceil(max(until for _, until in own))
    return "[withheld {}-{}]".format(*(f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}" for s in times))


def redacted(ranges: Ranges, draft: Transcript, corrected: Corrected) -> Transcript:
    """The corrected transcript with a marker in place of each run of hidden words."""
    t, hidden = corrected.transcript, hidden_in(ranges, draft, corrected)
    if not hidden.any():
        return t
    runs, heard = timing.true_runs(hidden).tolist(), set(t.speaker[~hidden].tolist())
    # A marker takes the place of the first word of its run. It is one word despite its space, so no cue ends inside it.
    sources = np.union1d(np.flatnonzero(~hidden), [first for first, _ in runs])
    words, arrays = [t.words[source] for source in sources.tolist()], arrays_at(t, sources)
    for first, end in runs:
        own = int(np.searchsorted(sources, first))
        words[own] = marker(ranges, t.audible_start[first:end].min(), t.audible_end[first:end].max())
        arrays["audible_start"][own] = t.start[first]
        arrays["end"][own] = arrays["audible_end"][own] = t.end[first:end].max()
        arrays["confidence"][own], arrays["joined"][own] = np.nan, False
        # A cue that is withheld whole is left out, with its tags and comments.
        shared = (t.cue[a] for a, b in ((first, first - 1), (end - 1, end)) if 0 <= b < len(t) and t.cue[a] == t.cue[b])
        arrays["cue"][own] = next(shared, -1)
        arrays["speaker"][own] = t.speaker[first] if t.speaker[first] in heard else -1
    # A comment before the next cue may be about the withheld one.
    beside = {t.cue[word] for first, end in runs for word in range(first, min(end + 1, len(t)))}
    cues = [replace(cue, lead="") if index in beside else cue for index, cue in enumerate(t.cues)]
    return replace(t, words=words, cues=cues, **arrays)
