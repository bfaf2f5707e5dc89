"""Speakers and channels."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dispatcher.errors import TooLarge
from dispatcher.transcripts import phrases, timing, tokens, values
from dispatcher.transcripts.raw import Passage
from dispatcher.transcripts.transcript import Transcript, arrays_at

MAX_SPEAKERS = 1000

_ECHO_SHARE = 0.8
_ECHO_SECONDS = 0.2


def indexed(labels: list[Any]) -> tuple[NDArray[np.int32], list[Any]]:
    """Labels as indices into their distinct values, and -1 for None."""
    names = [label for label in dict.fromkeys(labels) if label is not None]
    indices = {None: -1} | {name: index for index, name in enumerate(names)}
    return np.array([indices[label] for label in labels], dtype=np.int32), names


def speakers_of_items(
    labels: list[Any], passages: list[Passage], item_passage: NDArray[Any]
) -> tuple[NDArray[np.int32], list[str]]:
    """Each item's speaker. Two channels are two speakers, even where their labels are the same."""
    defaults = [(values.label(passage.channel), values.label(passage.speaker)) for passage in passages]
    if labels.count(None) == len(labels):
        used, voice_of_item = np.unique(item_passage, return_inverse=True)
        voices = [defaults[index] for index in used.tolist()]
    else:
        voice_of_item = np.arange(len(labels))
        voices = []
        previous = None
        for label, passage in zip(labels, item_passage.tolist(), strict=True):
            if label is not None:
                voices.append((defaults[passage][0], values.label(label)))
            else:
                # Punctuation and untimed numerals come without a speaker in the middle of a turn.
                voices.append(voices[-1] if passage == previous else defaults[passage])
            previous = passage

    names = {voice: voice[1] for voice in voices}
    if len(names) > MAX_SPEAKERS:
        raise TooLarge(f"it has more than {MAX_SPEAKERS:,} speakers")
    if len({channel for channel, _ in names}) > 1:
        channels_of = Counter(label for _, label in names)
        for channel, label in names:
            if label is None or channels_of[label] > 1:
                names[channel, label] = f"Channel {channel}" + (f", speaker {label}" if label else "")
    speaker, speakers = indexed([names[voice] for voice in voices])
    return speaker[voice_of_item], speakers


def echoes(t: Transcript, channel: NDArray[np.int32]) -> set[int]:
    """The channels that say what the first one says at the same time, as in mono sound saved as stereo."""
    keys = tokens.comparable(t.words)
    moments = (t.start // _ECHO_SECONDS).tolist()
    first, *others = timing.groups(channel)
    heard = {(keys[i], moments[i] + shift) for i in first.tolist() for shift in (-1, 0, 1)}
    return {
        int(channel[own[0]])
        for own in others
        if sum((keys[i], moments[i]) in heard for i in own.tolist()) >= _ECHO_SHARE * max(len(own), len(first))
    }


def in_turns(t: Transcript) -> Transcript:
    """Voices merged phrase by phrase, so that people who talk at once stay readable."""
    by_voice = _reordered(t, np.argsort(t.speaker, kind="stable"))
    opens = np.append(True, phrases.natural_breaks(by_voice))
    phrase_start = by_voice.start[opens][np.cumsum(opens) - 1]
    merged = _reordered(by_voice, np.argsort(phrase_start, kind="stable"))
    speaker, speakers = indexed([t.speakers[index] if index >= 0 else None for index in merged.speaker.tolist()])
    return replace(merged, speaker=speaker, speakers=speakers)


def _reordered(t: Transcript, order: NDArray[np.intp]) -> Transcript:
    words = [t.words[index] for index in order.tolist()]
    arrays = arrays_at(t, order)
    # A word that follows another than before cannot keep its spacing.
    moved = np.append(True, np.diff(order) != 1)
    arrays["joined"] = np.where(moved, tokens.usual_joins(words), arrays["joined"])
    return replace(t, words=words, **arrays)
