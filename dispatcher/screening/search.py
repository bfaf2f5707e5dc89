"""Finding a draft's gross errors, and cutting them at pauses into parts that one answer can mend."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from dispatcher.audio.speech import DETECTOR_LAG_SECONDS, FRAME_SECONDS, Speech
from dispatcher.screening.gross_errors import FOR_LISTENERS, GrossError, Kind
from dispatcher.screening.loops import looped_words, true_runs
from dispatcher.screening.sync import MOST_WORDS_OUTSIDE
from dispatcher.transcripts import phrases, timing
from dispatcher.transcripts.transcript import Transcript

# Typing more than this from nothing can take longer than the minute that a batch allows for its last segment.
LONGEST_PART_SECONDS, SHORTEST_PART_SECONDS = 6.0, 2.0
LEAST_MISSING_SECONDS, LEAST_PART_SPEECH_SECONDS = 0.7, 0.2
LONG_PAUSE_SECONDS = 1.5
LOOSE_WORD_SECONDS, LOOSE_CUE_SECONDS = 0.25, 0.5
LONGEST_WORD_SECONDS, STRETCHED_WORD_SECONDS = 3.0, 1.0
"""Recognisers stretch a word over speech that they skip. Such a word is taken to last the second of these."""
FAR_FROM_SPEECH_SECONDS = 0.8
QUIET_DECIBELS = 22
"""Below the recording's usual speech. Nothing so quiet is speech that the detector has missed."""
USUAL_WORDS_PER_SECOND = 3.0
SPARSE_SHARE, SPARSE_SECONDS = 0.35, 3.0
CRAMMED_SECONDS = {3: 0.13, 6: 0.45}
"""By number of words."""

Flags = NDArray[np.bool_]


def gross_errors(
    draft: Transcript, speech: Speech | None, seconds: float | None, offset: float = 0.0
) -> list[GrossError]:
    """In order of time. `draft` is on the audio's clock, and `seconds` is None where there is no audio."""
    pace = _words_per_second(draft, speech)
    looped, crammed = looped_words(draft.words), _crammed(draft)
    # Later kinds take words from earlier ones.
    flagged = {Kind.TOO_MANY_WORDS: crammed, Kind.LOOP: _whole_cues(draft, looped)}
    if speech:
        flagged = {Kind.TOO_FEW_WORDS: _sparse(draft, speech, pace)} | flagged
    if seconds is not None:
        flagged |= _unspoken(draft, speech, seconds, looped, crammed)
    kinds = np.select(list(flagged.values())[::-1], list(range(len(flagged)))[::-1], -1)
    # Those for listeners that touch are heard together, as the commonest of their kinds.
    for first, end in true_runs(np.isin(kinds, [i for i, kind in enumerate(flagged) if kind in FOR_LISTENERS])):
        kinds[first:end] = np.bincount(kinds[first:end]).argmax()

    found = list(_missing(draft, speech, offset, pace)) if speech else []
    for first, end in timing.runs(kinds):
        if kinds[first] >= 0:
            found += _parts(list(flagged)[kinds[first]], draft, first, end, speech, pace)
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
    sparse = np.zeros(len(draft), bool)
    first, end = np.array(_cues(draft), np.intp).reshape(-1, 2).T
    spoken, needed = speech.seconds_in(draft.start[first], draft.end[end - 1]), (end - first) / pace
    for cue in np.flatnonzero((needed < SPARSE_SHARE * spoken) & (spoken - needed > SPARSE_SECONDS)):
        sparse[first[cue] : end[cue]] = True
    return sparse


def _unspoken(
    draft: Transcript, speech: Speech | None, seconds: float, looped: Flags, crammed: Flags
) -> dict[Kind, Flags]:
    start, end = draft.audible_start + DETECTOR_LAG_SECONDS, draft.audible_end + DETECTOR_LAG_SECONDS
    # Recognisers put their last words a little past the end of the audio.
    far = (draft.audible_start > seconds + FAR_FROM_SPEECH_SECONDS) | (draft.audible_end < -FAR_FROM_SPEECH_SECONDS)
    off = outside = (draft.audible_start >= seconds) | (draft.audible_end <= 0)
    if speech and speech.clarity >= 0.5:
        end = np.maximum(end, start + 2 * FRAME_SECONDS)
        off = outside | (speech.seconds_in(start, end) < 0.2 * (end - start))
        far |= off & (speech.seconds_in(start - FAR_FROM_SPEECH_SECONDS, end + FAR_FROM_SPEECH_SECONDS) == 0)
        far |= off & crammed
        # A cue that is mostly off the speech, or the end of a sentence that is, may lie close to it.
        far |= off & (draft.audible_end - draft.audible_start > 1) & (draft.audible_start < draft.start)
    found = {kind: np.zeros(len(draft), bool) for kind in (Kind.NO_SPEECH, Kind.NOT_IN_AUDIO, Kind.INVENTED)}
    breaks = np.r_[
        True,
        phrases.natural_breaks(draft)
        | (draft.audible_start[1:] >= draft.audible_end[:-1]) & (draft.audible_start[:-1] < draft.start[:-1]),
        True,
    ]
    for first, stop in true_runs(off).tolist():
        run = slice(first, stop)
        if not far[run].any():
            continue
        few = (~looped[run]).sum() <= MOST_WORDS_OUTSIDE
        quiet = outside[run].all() or bool(speech and _is_quiet(speech, start[run].min(), end[run].max()))
        # The detector lingers after speech, over the first word of an invention that follows at once.
        since = next((word for word in (first, first - 1) if word >= 0 and breaks[word]), None)
        if draft.audible_end[first] <= 0 or not few:
            found[Kind.NOT_IN_AUDIO][run] = quiet | outside[run]
        elif outside[stop - 1]:
            is_cut = since is None or _breaks_off(draft, speech, seconds, first)
            found[Kind.NOT_IN_AUDIO if is_cut else Kind.INVENTED][run] = outside[run] | (quiet and not is_cut)
        elif quiet and since is not None and breaks[stop] and speech and not _may_be_misplaced(draft, speech, run):
            found[Kind.INVENTED][run] = True
        found[Kind.NO_SPEECH][first if since is None else since : stop] = True
    return found


def _usual_decibels(speech: Speech) -> float:
    return float(np.median(speech.decibels[speech.spoken]))


def _is_quiet(speech: Speech, start: float, end: float) -> bool:
    levels = speech.decibels[slice(*speech.frame_at((start, end)))]
    return not len(levels) or bool(np.quantile(levels, 0.95) < _usual_decibels(speech) - QUIET_DECIBELS)


def _breaks_off(draft: Transcript, speech: Speech | None, seconds: float, first: int) -> bool:
    """Whether the audio ends in mid-speech, and the draft's words from `first` on carry on from there."""
    carries_on = draft.start[first] - draft.end[first - 1] < LONG_PAUSE_SECONDS
    return bool(
        carries_on and (not speech or (speech.spoken[-2:].any() and not _is_quiet(speech, seconds - 0.1, seconds)))
    )


def _may_be_misplaced(draft: Transcript, speech: Speech, run: slice) -> bool:
    """Whether there is speech between these words' neighbours, which they could be the words of."""
    since = draft.audible_end[run.start - 1] + LOOSE_CUE_SECONDS if run.start else 0.0
    until = draft.audible_start[run.stop] - LOOSE_WORD_SECONDS if run.stop < len(draft) else np.inf
    return bool(speech.seconds_in(since + DETECTOR_LAG_SECONDS, until) > LEAST_PART_SPEECH_SECONDS)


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
    timed = (draft.audible_start == draft.start) & (draft.audible_end == draft.end)
    stretched = timed & (draft.end - draft.start > LONGEST_WORD_SECONDS)
    since = np.maximum.accumulate(
        np.r_[0, np.where(stretched, draft.start + STRETCHED_WORD_SECONDS, draft.audible_end)]
    )
    until = np.minimum.accumulate(np.r_[draft.audible_start, len(speech.spoken) * FRAME_SECONDS][::-1])[::-1]
    loose = np.where(timed, LOOSE_WORD_SECONDS, LOOSE_CUE_SECONDS)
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
