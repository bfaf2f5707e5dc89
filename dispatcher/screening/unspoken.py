"""Words of a draft that lie where the audio has no speech, or outside it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dispatcher.audio.speech import DETECTOR_LAG_SECONDS, FRAME_SECONDS, Speech
from dispatcher.screening.gross_errors import Kind
from dispatcher.transcripts import phrases
from dispatcher.transcripts.timing import true_runs
from dispatcher.transcripts.transcript import Transcript

FAR_FROM_SPEECH_SECONDS, LONG_PAUSE_SECONDS = 0.8, 1.5
QUIET_DECIBELS = 22
"""Below the recording's usual speech."""
SHORT_ENDING_WORDS = 30
WINDOW_SECONDS = 30
"""Whisper pads the end of the audio to this length, and can fill all of it with words."""

Flags = NDArray[np.bool_]


def runs(
    draft: Transcript, speech: Speech | None, seconds: float, suspect: Flags
) -> Iterator[tuple[Kind, slice | NDArray[np.intp]]]:
    """Kinds and their words. A later one takes words from an earlier. `suspect` words are looped or crammed."""
    outside = (draft.audible_start >= seconds) | (draft.audible_end <= 0)
    off, far = _off_speech(draft, speech, seconds, outside)
    ends_cue = (draft.audible_start[1:] >= draft.audible_end[:-1]) & (draft.audible_start[:-1] < draft.start[:-1])
    breaks = np.r_[True, phrases.natural_breaks(draft) | ends_cue]
    for first, end in true_runs(off).tolist():
        if not (far | suspect)[first:end].any():
            continue
        # The detector lingers after speech, over the first word of an invention that follows at once.
        begins = next((word for word in (first, first - 1) if word > 0 and breaks[word]), None)
        yield Kind.NO_SPEECH, slice(begins or first, end)
        beyond = first + np.flatnonzero(outside[first:end])
        is_short = int(np.sum(~suspect[first:end])) <= SHORT_ENDING_WORDS
        if begins and end == len(draft) and _is_invented(draft, speech, seconds, first, is_short):
            is_silent = speech and is_short and _is_silent_from(speech, draft, first)
            yield Kind.INVENTED, slice(first, end) if is_silent else beyond
        else:
            yield Kind.NOT_IN_AUDIO, beyond


def _off_speech(draft: Transcript, speech: Speech | None, seconds: float, outside: Flags) -> tuple[Flags, Flags]:
    """The words that are off the speech, and those that are too far off for loose times to explain it."""
    reach = FAR_FROM_SPEECH_SECONDS
    far = (draft.audible_start > seconds + reach) | (draft.audible_end < -reach)
    if not speech or speech.clarity < 0.5:
        return outside, far
    start = draft.audible_start + DETECTOR_LAG_SECONDS
    end = np.maximum(draft.audible_end + DETECTOR_LAG_SECONDS, start + 2 * FRAME_SECONDS)
    off = outside | (speech.seconds_in(start, end) < 0.2 * (end - start))
    is_long_cue = (end - start > 1) & (draft.audible_start < draft.start)
    return off, far | (off & (is_long_cue | (speech.seconds_in(start - reach, end + reach) == 0)))


def _is_invented(draft: Transcript, speech: Speech | None, seconds: float, first: int, is_short: bool) -> bool:
    """Of the draft's last words. If not, the audio was cut before they were said."""
    if draft.start[first] - draft.end[first - 1] >= LONG_PAUSE_SECONDS:
        return is_short or bool(draft.end.max() <= seconds + WINDOW_SECONDS)
    if not speech:
        return False
    if not speech.seconds_in(seconds - LONG_PAUSE_SECONDS, seconds):
        return is_short or bool(draft.end.max() <= seconds + WINDOW_SECONDS)
    breaks_off = speech.seconds_in(seconds - 0.2, seconds) > 0.1 and not _is_quiet(speech, seconds - 0.1, seconds)
    return is_short and not breaks_off


def _is_silent_from(speech: Speech, draft: Transcript, first: int) -> bool:
    """Whether these last words lie over silence, with no speech after the others that they could be the words of."""
    later = speech.seconds_in(draft.audible_end[first - 1] + FAR_FROM_SPEECH_SECONDS, np.inf)
    start = draft.audible_start[first:].min() + DETECTOR_LAG_SECONDS
    return bool(later < 0.2) and _is_quiet(speech, start, draft.audible_end.max() + DETECTOR_LAG_SECONDS)


def _is_quiet(speech: Speech, start: float, end: float) -> bool:
    levels, usual = speech.decibels[slice(*speech.frame_at((start, end)))], np.median(speech.decibels[speech.spoken])
    return not len(levels) or bool(np.quantile(levels, 0.95) < usual - QUIET_DECIBELS)
