"""Does a draft fit some audio, and at what offset? Decided, as ffsubsync does, from where each has speech.

The draft's pauses are cross-correlated with the detector's. A correlation is measured as z, in standard deviations
of what unrelated recordings give, and weighed against the z that a draft with so many pauses should reach.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, uniform_filter1d
from scipy.signal import correlate
from scipy.special import logsumexp

from dispatcher.audio.speech import DETECTOR_LAG_SECONDS, FRAME_SECONDS, SILENT_DECIBELS, Speech
from dispatcher.clock import clock
from dispatcher.screening.loops import looped_words
from dispatcher.transcripts import tokens
from dispatcher.transcripts.transcript import Transcript

STEP_FRAMES = 2
STEP_SECONDS = STEP_FRAMES * FRAME_SECONDS
# Only the pattern of pauses counts. Anything slower is taken out, so a skipped passage weighs next to nothing.
TREND_SECONDS = 3.0
PAUSE_AFTER_MARK_SECONDS, PAUSE_SCATTER_SECONDS, ESTIMATED_SCATTER_SECONDS = 0.15, 0.2, 0.3
SAME_OFFSET_SECONDS = 0.6
LETTERS_IN_ANY_WORD, SLOW_WORD_SECONDS = 2, 0.3
# For a draft that fits, z over the root of its pattern's energy, as {value: prior probability}. Clear speech gives
# about 3. The lowest are for recognisers with poor times, and for subtitles that were timed loosely.
STRENGTHS_OF_WORDS = {0.3: 0.003, 1.0: 0.017, 2.0: 0.18, 3.0: 0.8}
STRENGTHS_OF_CUES = {0.15: 0.003, 0.5: 0.007, 1.2: 0.03, 2.2: 0.26, 3.2: 0.7}
EDGE_SECONDS, EDGE_LOG_ODDS, NO_EDGE_LOG_ODDS = 1.0, 3.0, -0.6
"""For a draft that begins, or ends, where the speech does; and for one that does not."""
OFF_SPEECH_LOG_ODDS = 14.0
"""Against an offset at which no word is near any speech."""
SHIFT_LOG_ODDS, SHIFT_Z = 5.0, 4.6
MISMATCH_LOG_ODDS, CONFIRMED_LOG_ODDS = -2.2, 2.0
LEAST_SHARE_HEARD = 0.3
LONG_ENOUGH_SECONDS = 30
BLOCK_SECONDS, BLOCK_REACH_SECONDS, BLOCK_SLIP_SECONDS, BLOCK_Z = 60, 300, 1.5, 5.5
MOST_WORDS_OUTSIDE = 30
"""Of the audio, however short the draft."""

Floats = NDArray[np.float64]


class Verdict(StrEnum):
    FITS = "fits"
    UNKNOWN = "unknown"
    """The detector hears too little to tell, so it says nothing about this draft's words either."""
    MISMATCHED = "mismatched"


class Fit(NamedTuple):
    verdict: Verdict
    offset_seconds: float
    """Added to the draft's times, it gives the audio's."""
    log_odds: float
    cause: str | None = None

    @property
    def is_confirmed(self) -> bool:
        return self.verdict == Verdict.FITS and self.log_odds > CONFIRMED_LOG_ODDS


class _Pattern(NamedTuple):
    """A draft, step by step."""

    begins: float
    pauses: Floats
    words: Floats


def fit(draft: Transcript, speech: Speech, delay_seconds: float = 0.0, given: float | None = None) -> Fit:
    """`delay_seconds` is how late the audio stream starts in its file. With a `given` offset, only that is tried."""
    seconds = len(speech.chance) * FRAME_SECONDS
    likely = [given] if given is not None else _likely_offsets(draft, delay_seconds)
    if speech.decibels.max() < SILENT_DECIBELS:
        return Fit(Verdict.MISMATCHED, given or 0.0, -np.inf, "the audio is silent")
    found = _by_pauses(draft, speech, likely, given is None) if speech.spoken.any() else None
    hears_little = speech.spoken.sum() * FRAME_SECONDS < LEAST_SHARE_HEARD * min(
        seconds, np.sum(draft.end - draft.start)
    )
    if found is None or (
        speech.clarity < 0.5 and not found.is_confirmed and (hears_little or found.verdict == Verdict.FITS)
    ):
        candidates = likely if found is None or found.verdict != Verdict.FITS else [found.offset_seconds, *likely]
        offset = min(candidates, key=lambda offset: _words_outside(draft, offset, seconds))
        cause = "too little speech could be made out in the audio to check the draft against it"
        found = Fit(Verdict.UNKNOWN, offset, found.log_odds if found else -OFF_SPEECH_LOG_ODDS, cause)
    outside = _words_outside(draft, found.offset_seconds, seconds)
    most = len(draft) / 2 if found.is_confirmed else np.clip(MOST_WORDS_OUTSIDE, len(draft) / 5, len(draft) / 2)
    if found.verdict != Verdict.MISMATCHED and outside > most:
        early, last = -(draft.start.min() + found.offset_seconds), draft.end.max() + found.offset_seconds
        where = f"goes on to {clock(last)}" if last - seconds > early else f"begins {clock(early)} before it"
        cause = f"the audio lasts {clock(seconds)}, but its draft {where}"
        return found._replace(verdict=Verdict.MISMATCHED, cause=cause)
    return found


def _likely_offsets(draft: Transcript, delay_seconds: float) -> list[float]:
    """None at all; the stream's delay; and a timecode that starts at a whole hour."""
    hours = (draft.start.min() + 60) // 3600
    delays = (0.0, round(delay_seconds, 3)) if delay_seconds > DETECTOR_LAG_SECONDS else (0.0,)
    return [0.0 - float(3600 * hour) - delay for hour in dict.fromkeys((0, hours)) for delay in delays]


def _words_outside(draft: Transcript, offset: float, seconds: float) -> int:
    outside = (draft.audible_end + offset < 0) | (draft.audible_start + offset > seconds)
    return int((outside & ~looped_words(draft.words)).sum()) if outside.any() else 0


def _by_pauses(draft: Transcript, speech: Speech, likely: list[float], may_shift: bool) -> Fit:
    pattern = _pattern_of(draft)
    chance = uniform_filter1d(speech.chance.astype(np.float64), STEP_FRAMES)[::STEP_FRAMES]
    near = maximum_filter1d(chance > 0.5, _steps(1.0) | 1).astype(np.float64)
    heard = _detrended(chance)
    variance = _variance(pattern.pauses, heard, near)
    offsets = (np.arange(1 - len(pattern.pauses), len(heard)) * STEP_SECONDS) - pattern.begins - DETECTOR_LAG_SECONDS
    z = _z(pattern.pauses, heard, near, variance)
    root_energy = np.sqrt(np.maximum(correlate(near, pattern.pauses**2), 0) * STEP_SECONDS)
    off_speech = 1 - correlate(near, pattern.words) / len(draft)
    strengths = STRENGTHS_OF_CUES if (draft.audible_end > draft.end).mean() > 0.5 else STRENGTHS_OF_WORDS
    log_odds = _log_odds(z, root_energy * (0.6 + 0.4 * speech.clarity), strengths)
    log_odds -= OFF_SPEECH_LOG_ODDS * speech.clarity * off_speech**2
    first, last = np.flatnonzero(speech.spoken)[[0, -1]] * FRAME_SECONDS - DETECTOR_LAG_SECONDS
    begins_alike, ends_alike = (
        np.abs(offsets - offset) < EDGE_SECONDS for offset in (first - draft.start.min(), last - draft.end.max())
    )
    log_odds += NO_EDGE_LOG_ODDS * (2 - begins_alike - ends_alike)
    # Most recordings begin with speech, so a like edge helps to choose an offset, but shows nothing of whose it is.
    merit = log_odds + EDGE_LOG_ODDS * begins_alike + 0.8 * EDGE_LOG_ODDS * ends_alike

    def around(offset: float, scores: Floats = merit) -> float:
        close = scores[np.abs(offsets - offset) <= SAME_OFFSET_SECONDS]
        return float(logsumexp(close) - np.log(len(close))) if len(close) else -OFF_SPEECH_LOG_ODDS

    offset, best = max(likely, key=around), int(merit.argmax())
    enough_z = min(SHIFT_Z, 2.5 * np.sqrt(pattern.pauses @ pattern.pauses * STEP_SECONDS) - 2)
    if may_shift and z[best] >= enough_z and around(offsets[best]) > max(around(offset) + SHIFT_LOG_ODDS, 0):
        offset = round(float(offsets[best]), 2)
    odds = around(offset, log_odds)
    if odds < MISMATCH_LOG_ODDS:
        cause = "the draft's words and pauses do not line up with the speech, so it may be another recording's"
        return Fit(Verdict.MISMATCHED, likely[0], odds, cause)
    slip = _slip(pattern, heard, near, variance, offset)
    if slip:
        return Fit(Verdict.MISMATCHED, offset, odds, slip)
    is_unsure = odds <= CONFIRMED_LOG_ODDS and len(pattern.pauses) * STEP_SECONDS > LONG_ENOUGH_SECONDS
    return Fit(
        Verdict.FITS,
        offset,
        odds,
        "the draft shows too few pauses to tell whether it fits the audio" if is_unsure else None,
    )


def _slip(pattern: _Pattern, heard: Floats, near: Floats, variance: float, offset: float) -> str | None:
    """Where a part of the draft clearly fits at another offset, as when the audio was edited afterwards."""
    size, reach, slip = _steps(BLOCK_SECONDS), _steps(BLOCK_REACH_SECONDS), _steps(BLOCK_SLIP_SECONDS)
    for first in range(0, max(len(pattern.pauses) - size // 2, 1), size // 2):
        block = pattern.pauses[first : first + size]
        here = first + _steps(pattern.begins + offset + DETECTOR_LAG_SECONDS)
        around = slice(max(here - reach, 0), max(here + size + reach, 0))
        if not len(heard[around]):
            continue
        z = _z(block, heard[around], near[around], variance)
        moved = np.arange(1 - len(block), len(heard[around])) + around.start - here
        if z.max() >= BLOCK_Z and z[np.abs(moved) <= slip].max(initial=0) < z.max() / 2:
            when, by = pattern.begins + (first + len(block) / 2) * STEP_SECONDS, moved[z.argmax()] * STEP_SECONDS
            return (
                f"around {clock(when)} the draft is {abs(by):.0f} s out of step with the rest, "
                "so the audio may have been edited, or run at another speed"
            )
    return None


def _pattern_of(draft: Transcript) -> _Pattern:
    # Time with no words at all is left out at the start, and past the longest audio at the end.
    begins = float(draft.start.min()) - 1
    steps = _steps(min(float(draft.end.max()) + 1 - begins, 25 * 3600))

    def per_step(seconds: Floats, weights: NDArray | None = None) -> Floats:
        index = np.rint((seconds - begins) / STEP_SECONDS).astype(np.intp)
        return np.bincount(np.minimum(index, steps), weights, steps + 1)[:steps].astype(np.float64)

    def covered(start: Floats, end: Floats) -> NDArray[np.bool_]:
        return np.cumsum(per_step(start) - per_step(end)) > 0

    def unless_pause(weights: Floats, scatter_seconds: float) -> Floats:
        marks, scatter = per_step(draft.end + PAUSE_AFTER_MARK_SECONDS, weights), scatter_seconds / STEP_SECONDS
        return 1 - np.minimum(gaussian_filter1d(marks, scatter) * scatter * np.sqrt(2 * np.pi), 1)

    # Subtitles run on across pauses, and so do some recognisers' words. Punctuation shows where those are.
    kinds = {word: max(tokens.ends_sentence(word), 0.6 * tokens.ends_clause(word)) for word in set(draft.words)}
    mark = np.array([kinds[word] for word in draft.words], np.float64)
    estimated = draft.audible_end > draft.end
    ends_cue = ~estimated & (draft.audible_start < draft.start)
    looped = looped_words(draft.words)
    sure = covered(_said_from(draft), draft.end) * unless_pause(mark * ~estimated, PAUSE_SCATTER_SECONDS)
    sure *= unless_pause(0.6 * mark * estimated, ESTIMATED_SCATTER_SECONDS)
    guessed = unless_pause(0.5 * ends_cue * (1 - mark) * mark.any(), PAUSE_SCATTER_SECONDS)
    telling = ~covered(draft.start[looped], draft.end[looped])
    pauses = _detrended(sure * guessed) * telling
    return _Pattern(begins, pauses, per_step((draft.start + draft.end) / 2))


def _said_from(draft: Transcript) -> Floats:
    """Some recognisers leave no time between words, and begin a word where the pause before it begins."""
    lengths = draft.end - draft.start
    usual = np.array([len(word) for word in draft.words]) + LETTERS_IN_ANY_WORD
    excess = lengths - usual * np.median(lengths / usual) - SLOW_WORD_SECONDS
    follows_at_once = draft.start - np.append(0, draft.end[:-1]) < STEP_SECONDS
    return draft.start + np.where(follows_at_once & draft.is_timed & (excess > 0), excess + SLOW_WORD_SECONDS / 2, 0)


def _detrended(values: Floats) -> Floats:
    smooth = gaussian_filter1d(values.astype(np.float64), 1, mode="constant")
    return smooth - uniform_filter1d(smooth, _steps(TREND_SECONDS), mode="constant")


def _variance(pauses: Floats, heard: Floats, near: Floats) -> float:
    """Of the correlation between unrelated recordings, for each unit of the draft's energy (Bartlett's formula)."""

    def autocovariance(values: Floats) -> Floats:
        return np.array([values[lag:] @ values[: len(values) - lag] for lag in range(min(_steps(2), len(values)))])

    own, other = autocovariance(pauses), autocovariance(heard) / max(near.sum(), 1)
    products = own[: len(other)] / max(own[0], 1e-9) * other[: len(own)]
    return max(float(2 * products.sum() - products[0]), 1e-3)


def _z(pauses: Floats, heard: Floats, near: Floats, variance: float) -> Floats:
    """At each offset. The 0.5 keeps a sliver of overlap from looking like a match."""
    return correlate(heard, pauses) / np.sqrt(variance * (np.maximum(correlate(near, pauses**2), 0) + 0.5))


def _log_odds(z: Floats, root_energy: Floats, strengths: dict[float, float]) -> Floats:
    """That the draft fits at each offset, against its being unrelated."""
    terms = [np.log(prior) + k * root_energy * z - (k * root_energy) ** 2 / 2 for k, prior in strengths.items()]
    return np.asarray(logsumexp(terms, axis=0))


def _steps(seconds: float) -> int:
    return round(seconds / STEP_SECONDS)
