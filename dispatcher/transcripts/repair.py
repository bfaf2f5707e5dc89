"""The step that all readers share: from a file's raw values to a transcript that keeps its promises."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dispatcher.errors import Invalid
from dispatcher.transcripts import estimating, phrases, timing, tokens, wording
from dispatcher.transcripts.raw import MAX_HOURS, Item, Passage, RawDraft, check_word_count, number, quoted
from dispatcher.transcripts.timing import Times
from dispatcher.transcripts.transcript import Transcript, arrays_at

Place = Callable[[int], str]

# Aligners put a first word slightly before zero. Anything earlier is not a time in this recording.
_EARLIEST_SECONDS = -1


def repair(raw: RawDraft, name: str) -> Transcript:
    passages = raw.passages
    item_lists = [passage.items or _untimed_items(passage, i) for i, passage in enumerate(passages)]
    counts = [len(items) for items in item_lists]
    check_word_count(sum(counts))
    items = list(chain.from_iterable(item_lists))
    texts, starts, ends, confidences, labels = ([item[k] for item in items] for k in range(5))
    item_passage = np.repeat(np.arange(len(passages)), counts)

    def at_word(index: int) -> str:
        return f"word {index + 1} ({quoted(texts[index])})"

    def at_segment(index: int) -> str:
        return f"segment {index + 1}"

    channel = _indexed([_label(passage.channel) for passage in passages])[0][item_passage]
    speaker, speakers = _voices(labels, passages, item_passage)
    spaced = np.array([raw.pieces or not passage.items for passage in passages], dtype=bool)[item_passage]
    new_voice = np.flatnonzero(np.diff(channel) | np.diff(speaker)) + 1
    words = wording.assemble(_texts(texts), spaced.tolist(), set(new_voice.tolist()))
    check_word_count(len(words.texts))
    first, last = words.spans()
    passage, speaker, channel = item_passage[first], speaker[first], channel[first]

    item_start = _seconds(starts, raw.ticks_per_second, at_word)
    item_end = _seconds(ends, raw.ticks_per_second, at_word)
    spans = estimating.Spans(
        _seconds([passage.start for passage in passages], raw.ticks_per_second, at_segment),
        _seconds([passage.end for passage in passages], raw.ticks_per_second, at_segment),
    )
    timed = estimating.Spans(item_start[first], np.fmax(item_end[first], item_end[last]))
    times, within = estimating.complete(words.texts, timed, first, passage, spans, speaker, channel)
    start, end = timing.separate(times.start, times.end, speaker)
    audible_start, audible_end = timing.audible(within.start, within.end, start, end)

    confidence = _lowest(_probabilities(confidences, at_word), first, last)
    known = confidence[~np.isnan(confidence)]
    if not len(known) or known.min() == known.max():
        confidence[:] = np.nan
    cues = [passage.cue for passage in passages if passage.cue]
    transcript = Transcript(
        name,
        words.texts,
        start,
        end,
        confidence,
        speaker,
        speakers,
        segment_confidence=_probabilities([passage.score for passage in passages], at_segment)[passage],
        audible_start=audible_start,
        audible_end=audible_end,
        joined=np.array(words.joined, dtype=bool),
        cue=(passage if cues else np.full(len(passage), -1)).astype(np.int32),
        cues=cues,
        language=_label(raw.language),
    )
    return _in_turns(transcript) if np.diff(channel).any() else transcript


def _untimed_items(passage: Passage, index: int) -> list[Item]:
    if not isinstance(passage.text, str | None):
        raise Invalid(f"segment {index + 1}: its text is {quoted(passage.text)}")
    words, joined = tokens.split_with_joins(passage.text or "")
    check_word_count(len(words))
    if words and passage.text[0] == words[0][0] and tokens.has_unspaced(words[0][:2]):
        joined[0] = True
    return [(piece, None, None, None, None) for piece in wording.with_spaces(words, joined)]


def _texts(values: list[Any]) -> list[str]:
    if set(map(type, values)) <= {str}:
        return values
    for index, value in enumerate(values):
        if type(value) not in (str, int, float):
            raise Invalid(f"word {index + 1}: its text is {'missing' if value is None else quoted(value)}")
    return [str(value) for value in values]


def _numbers(values: Sequence[Any], place: Place) -> Times:
    try:
        return np.fromiter(values, dtype=np.float64, count=len(values))
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(len(values))
    for index, value in enumerate(values):
        try:
            numbers[index] = number(value)
        except Invalid as error:
            raise Invalid(f"{place(index)}: {error}") from None
    return numbers


def _seconds(values: Sequence[Any], ticks_per_second: float, place: Place) -> Times:
    seconds = _numbers(values, place) / ticks_per_second
    wrong = np.flatnonzero((seconds < _EARLIEST_SECONDS) | (seconds > MAX_HOURS * 3600))
    if len(wrong):
        time = seconds[wrong[0]]
        raise Invalid(f"{place(int(wrong[0]))}: the time {time:g} s is not between 0 and {MAX_HOURS:,} hours")
    return np.maximum(seconds, 0)


def _probabilities(values: Sequence[Any], place: Place) -> Times:
    """Scores from 0 to 1, whether they came as that, as logarithms or as percentages."""
    scores = _numbers(values, place)
    scores[np.isinf(scores)] = np.nan
    known = scores[~np.isnan(scores)]
    if len(known) and known.min() < 0 and known.max() <= 0:
        return np.exp(scores)
    if 2 * np.count_nonzero(known > 1.5) > len(known):
        scores /= 100
    return np.where(scores < 0, np.nan, np.minimum(scores, 1))


def _lowest(confidence: Times, first: NDArray[np.intp], last: NDArray[np.intp]) -> Times:
    """A word is as doubtful as its most doubtful piece."""
    lowest = confidence[first]
    for word in np.flatnonzero(last > first):
        lowest[word] = np.fmin.reduce(confidence[first[word] : last[word] + 1])
    return lowest


def _label(value: Any) -> str | None:
    if not isinstance(value, str | int | float):
        return None
    return " ".join(tokens.clean(str(value)).split())[:100] or None


def _indexed(labels: list[str | None]) -> tuple[NDArray[np.int32], list[str]]:
    names = [label for label in dict.fromkeys(labels) if label is not None]
    indices = {None: -1} | {name: index for index, name in enumerate(names)}
    return np.array([indices[label] for label in labels], dtype=np.int32), names


def _voices(
    labels: list[Any], passages: list[Passage], item_passage: NDArray[Any]
) -> tuple[NDArray[np.int32], list[str]]:
    """Each item's speaker. Two channels are two speakers, even where their labels are the same."""
    defaults = [(_label(passage.channel), _label(passage.speaker)) for passage in passages]
    voices = [defaults[index] for index in item_passage.tolist()]
    if labels.count(None) < len(labels):
        for index, label in enumerate(labels):
            if label is not None:
                voices[index] = voices[index][0], _label(label)
            elif index and item_passage[index] == item_passage[index - 1]:
                # Punctuation and untimed numerals come without a speaker in the middle of a turn.
                voices[index] = voices[index - 1]
    distinct = set(voices)
    names = {voice: voice[1] for voice in distinct}
    if len({channel for channel, _ in distinct}) > 1:
        channels_of = Counter(label for _, label in distinct)
        for channel, label in distinct:
            if label is None or channels_of[label] > 1:
                names[channel, label] = f"Channel {channel}" + (f", speaker {label}" if label else "")
    return _indexed([names[voice] for voice in voices])


def _in_turns(t: Transcript) -> Transcript:
    """Channels merged phrase by phrase, so that people who talk at once stay readable."""
    by_voice = _reordered(t, np.argsort(t.speaker, kind="stable"))
    opens = np.append(True, phrases.natural_breaks(by_voice))
    phrase_start = by_voice.start[opens][np.cumsum(opens) - 1]
    return _reordered(by_voice, np.argsort(phrase_start, kind="stable"))


def _reordered(t: Transcript, order: NDArray[np.intp]) -> Transcript:
    return replace(t, words=[t.words[index] for index in order.tolist()], **arrays_at(t, order))
