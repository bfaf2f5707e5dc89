"""Finding a draft's gross errors, and cutting them at pauses into parts that one answer can mend."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from dispatcher.audio.speech import DETECTOR_LAG_SECONDS, FRAME_SECONDS, Speech
from dispatcher.screening import unspoken
from dispatcher.screening.gross_errors import FOR_LISTENERS, GrossError, Kind
from dispatcher.screening.loops import looped_words
from dispatcher.screening.unspoken import LONG_PAUSE_SECONDS
from dispatcher.transcripts import timing
from dispatcher.transcripts.timing import true_runs
from dispatcher.transcripts.transcript import Transcript

# Typing more than this from nothing can take longer than the minute that a batch allows for its last segment.
LONGEST_PART_SECONDS, SHORTEST_PART_SECONDS = 6.0, 2.0
LEAST_MISSING_SECONDS, LEAST_PART_SPEECH_SECONDS = 0.7, 0.2
LOOSE_WORD_SECONDS, LOOSE_CUE_SECONDS = 0.25, 0.5
LONGEST_WORD_SECONDS, STRETCHED_WORD_SECONDS = 3.0, 1.0
"""Recognisers stretch a word over speech that they skip. Such a word is taken to last the second of these."""
USUAL_WORDS_PER_SECOND = 3.0
SPARSE_SHARE, SPARSE_SECONDS, SPARSE_WORDS = 0.4, 3.0, 6
CRAMMED_SECONDS = {3: 0.13, 6: 0.45}
"""By number of words."""
KINDS = list(Kind)

Flags = NDArray[np.bool_]


def gross_errors(
    draft: Transcript, speech: Speech | None, seconds: float | None, offset: float = 0.0
) -> list[GrossError]:
    """In order of time. `draft` is on the audio's clock, and `seconds` is None where there is no audio."""
    pace = _words_per_second(draft, speech)
    looped, crammed = looped_words(draft.words), _crammed(draft)
    # Each word's kind, as its place in KINDS. A later one takes words from an earlier.
    kinds = np.full(len(draft), -1)
    for kind, words in (
        (Kind.TOO_FEW_WORDS, _sparse(draft, speech, pace) if speech else []),
        (Kind.TOO_MANY_WORDS, crammed),
        (Kind.LOOP, _whole_cues(draft, looped)),
        *(unspoken.runs(draft, speech, seconds, looped | crammed) if seconds is not None else ()),
    ):
        kinds[words] = KINDS.index(kind)
    # Those for listeners that touch are heard together, as the commonest of their kinds.
    for first, end in true_runs(np.isin(kinds, [KINDS.index(kind) for kind in FOR_LISTENERS])):
        kinds[first:end] = np.bincount(kinds[first:end]).argmax()

    found = list(_missing(draft, speech, offset, pace)) if speech else []
    for first, end in timing.runs(kinds):
        if kinds[first] >= 0:
            found += _parts(KINDS[kinds[first]], draft, first, end, speech, pace)
    return sorted(found, key=lambda error: (error.start, error.first_word))


def _words_per_second(draft: Transcript, speech: Speech | None) -> float:
    """Of speech, drawn towards the usual pace as if by ten seconds of it."""
    spoken = speech.seconds_in(draft.start, draft.end) if speech else draft.end - draft.start
    typical = float(np.median(np.add.reduceat(spoken, np.arange(0, len(draft), 10)))) / 10
    return float(np.clip((len(draft) + 10 * USUAL_WORDS_PER_SECOND) / (len(draft) * typical + 10), 2, 8))


def _cues(draft: Transcript) -> list[tuple[int, int]]:
    """The runs of words that were timed together."""
    return [run for run in timing.runs(draft.audible_start) if draft.audible_end[run[0]] > draft.end[run[0]]]


def _whole_cues(draft: Transcript, flags: Flags) -> Flags:
    """Where only cues are timed, nothing smaller has a known place in the audio."""
    flags = flags.copy()
    for first, end in _cues(draft) if flags.any() else ():
        flags[first:end] = flags[first:end].any()
    return flags


def _crammed(draft: Transcript) -> Flags:
    # Where only cues are timed, their words could lie anywhere in them.
    start, end = np.minimum.accumulate(draft.audible_start[::-1])[::-1], np.maximum.accumulate(draft.audible_end)
    crammed = np.zeros(len(draft), bool)
    for words, seconds in CRAMMED_SECONDS.items():
        first = np.flatnonzero(end[words - 1 :] - start[: max(len(draft) - words + 1, 0)] < seconds)
        crammed[np.add.outer(first, np.arange(words))] = True
    return crammed


def _sparse(draft: Transcript, speech: Speech, pace: float) -> Flags:
    """Cues, or runs of timed words, that lie over far more speech than they need."""
    under = np.append(0, np.cumsum(np.minimum(speech.seconds_in(draft.start, draft.end), LONGEST_WORD_SECONDS)))
    timed = np.append(0, np.cumsum(draft.is_timed))
    runs = np.flatnonzero(timed[SPARSE_WORDS:] - timed[:-SPARSE_WORDS] == SPARSE_WORDS)
    cue_first, cue_end = np.array(_cues(draft), np.intp).reshape(-1, 2).T
    first, end = np.append(cue_first, runs), np.append(cue_end, runs + SPARSE_WORDS)
    in_cues = speech.seconds_in(draft.start[cue_first], draft.end[cue_end - 1])
    spoken, needed = np.append(in_cues, under[runs + SPARSE_WORDS] - under[runs]), (end - first) / pace
    sparse = np.zeros(len(draft), bool)
    for index in np.flatnonzero((needed < SPARSE_SHARE * spoken) & (spoken - needed > SPARSE_SECONDS)):
        sparse[first[index] : end[index]] = True
    return sparse


def _parts(
    kind: Kind, draft: Transcript, first: int, end: int, speech: Speech | None, pace: float
) -> Iterator[GrossError]:
    start, stop = float(draft.start[first:end].min()), float(draft.end[first:end].max())
    middles = np.maximum.accumulate((draft.start + draft.end)[first:end] / 2)
    cuts = _cuts(start, stop, speech) if kind in FOR_LISTENERS else []
    # Each part needs a word, to have a place in the draft.
    inner = {first + int(np.searchsorted(middles, cut)): cut for cut in cuts}
    edges = sorted((inner | {first: start, end: stop}).items())
    for (since, at), (until, to) in pairwise(edges):
        spoken = float(speech.seconds_in(at, to)) if speech else to - at
        yield GrossError(
            kind, since, until, round(at, 3), round(to, 3), round(spoken * pace * (kind in FOR_LISTENERS), 1)
        )


def _missing(draft: Transcript, speech: Speech, offset: float, pace: float) -> Iterator[GrossError]:
    stretched = draft.is_timed & (draft.end - draft.start > LONGEST_WORD_SECONDS)
    since = np.maximum.accumulate(
        np.r_[0, np.where(stretched, draft.start + STRETCHED_WORD_SECONDS, draft.audible_end)]
    )
    until = np.minimum.accumulate(np.r_[draft.audible_start, len(speech.spoken) * FRAME_SECONDS][::-1])[::-1]
    loose = np.where(draft.is_timed, LOOSE_WORD_SECONDS, LOOSE_CUE_SECONDS)
    if (before := float(speech.seconds_in(0, offset))) >= LEAST_MISSING_SECONDS:
        yield GrossError(Kind.BEFORE_DRAFT, 0, 0, 0.0, offset, round(before * pace, 1))
    since = np.maximum(since, offset)
    inside = since + np.r_[0, loose] + DETECTOR_LAG_SECONDS, until - np.r_[loose, 0] + DETECTOR_LAG_SECONDS
    for gap in np.flatnonzero(speech.seconds_in(*inside) >= LEAST_MISSING_SECONDS).tolist():
        for start, end in _utterances(speech, float(since[gap]), float(until[gap]), inside[0][gap], inside[1][gap]):
            for at, to in pairwise([start, *_cuts(start, end, speech), end]):
                words = max(float(speech.seconds_in(at, to)) * pace, 1)
                yield GrossError(Kind.MISSING_WORDS, gap, gap, round(at, 3), round(to, 3), round(words, 1))


def _utterances(
    speech: Speech, since: float, until: float, sure_since: float, sure_until: float
) -> Iterator[tuple[float, float]]:
    """A gap's speech between long pauses, with room around it. What lies near the edges may be the draft's words."""
    first, end = speech.frame_at((since, until))
    runs = (true_runs(speech.spoken[first:end]) + first) * FRAME_SECONDS
    for group in np.split(runs, np.flatnonzero(runs[1:, 0] - runs[:-1, 1] >= LONG_PAUSE_SECONDS) + 1):
        start, stop = float(group[0, 0]), float(group[-1, 1])
        if speech.seconds_in(max(start, sure_since), min(stop, sure_until)) >= LEAST_PART_SPEECH_SECONDS:
            yield max(start - LONG_PAUSE_SECONDS / 3, since), min(stop + LONG_PAUSE_SECONDS / 3, until)


def _cuts(start: float, end: float, speech: Speech | None) -> list[float]:
    """Where to cut a stretch: each time at the clearest pause that leaves no part too long or too short."""
    cuts = []
    while end - start > LONGEST_PART_SECONDS:
        earliest, start = start + SHORTEST_PART_SECONDS, min(start + LONGEST_PART_SECONDS, end - SHORTEST_PART_SECONDS)
        first, last = speech.frame_at((earliest, start)) if speech else (0, 0)
        if speech and first < last:
            chance, decibels = speech.frames[:, first:last].astype(np.float64)
            start = float(first + uniform_filter1d(decibels + chance / 10, 3).argmin() + 0.5) * FRAME_SECONDS
        cuts.append(start)
    return cuts
