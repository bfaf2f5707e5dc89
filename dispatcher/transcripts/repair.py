"""The step that all readers share: from a file's raw values to a transcript that keeps its promises."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dispatcher.errors import Invalid
from dispatcher.transcripts import estimating, timing, tokens, values, voices, wording
from dispatcher.transcripts.estimating import Spans
from dispatcher.transcripts.raw import Item, Passage, RawDraft, check_word_count, quoted
from dispatcher.transcripts.transcript import Transcript


def repair(raw: RawDraft, name: str) -> Transcript:
    passages, passage_times = _in_order(raw)
    item_lists = [passage.items or _untimed_items(passage, i) for i, passage in enumerate(passages)]
    item_passage = np.repeat(np.arange(len(passages)), [len(items) for items in item_lists])
    # Spaces and punctuation are items too in some formats.
    check_word_count(len(item_passage) // 3)
    items = list(chain.from_iterable(item_lists))
    texts, starts, ends, confidences, labels = ([item[k] for item in items] for k in range(5))

    def at_word(index: int) -> str:
        return f"word {index + 1} ({quoted(texts[index])})"

    def spans(starts: list[Any], ends: list[Any]) -> Spans:
        return Spans(*(values.seconds(column, raw.ticks_per_second, at_word) for column in (starts, ends)))

    speaker, speakers = voices.speakers_of_items(labels, passages, item_passage)
    words = _words(values.texts(texts), passages, item_passage, speaker, raw)
    check_word_count(len(words.texts))
    first, last = words.spans()
    passage, speaker = item_passage[first], speaker[first]
    channels = voices.indexed([values.label(passage.channel) for passage in passages])[0]
    channel = channels[passage]

    given = spans(starts, ends)
    timed = Spans(given.start[first], np.fmax(given.end[first], given.end[last]))
    times, within = estimating.complete(words.texts, timed, first, passage, passage_times, speaker, channel)
    if raw.audible:
        within = Spans(*map(np.fmax, within, spans(*map(list, zip(*raw.audible, strict=True))).at(first)))
    start, end = timing.separate(times.start, times.end, speaker)
    audible_start, audible_end = timing.audible(within.start, within.end, start, end)

    # By identity, as two cues may be equal in everything.
    cues = {id(passage.cue): passage.cue for passage in passages if passage.cue}
    cue = voices.indexed([id(passage.cue) if passage.cue else None for passage in passages])[0]
    transcript = Transcript(
        name,
        words.texts,
        start,
        end,
        _word_confidence(values.probabilities(confidences, at_word), first, last),
        speaker,
        speakers,
        segment_confidence=values.probabilities([passage.score for passage in passages], _at_segment)[passage],
        audible_start=audible_start,
        audible_end=audible_end,
        joined=np.array(words.joined, dtype=bool),
        cue=cue[passage],
        cues=list(cues.values()),
        language=values.label(raw.language),
    )
    if not np.diff(channel).any():
        return transcript
    if raw.channels_may_echo and (echoes := voices.echoes(transcript, channel)):
        kept = [passage for passage, own in zip(passages, channels.tolist(), strict=True) if own not in echoes]
        return repair(replace(raw, passages=kept, channels_may_echo=False), name)
    return voices.in_turns(transcript)


def _at_segment(index: int) -> str:
    return f"segment {index + 1}"


def _in_order(raw: RawDraft) -> tuple[list[Passage], Spans]:
    """The passages and their spans, sorted by time if they all have one."""
    start = values.seconds([passage.start for passage in raw.passages], raw.ticks_per_second, _at_segment)
    end = values.seconds([passage.end for passage in raw.passages], raw.ticks_per_second, _at_segment)
    spans = Spans(start, np.where(end < start, np.nan, end))
    if np.isnan(start).any() or raw.words_cross_passages:
        return raw.passages, spans
    order = np.argsort(start, kind="stable")
    return [raw.passages[index] for index in order.tolist()], spans.at(order)


def _untimed_items(passage: Passage, index: int) -> list[Item]:
    if not isinstance(passage.text, str | None):
        raise Invalid(f"{_at_segment(index)}: its text is {quoted(passage.text)}")
    check_word_count((passage.text or "").count(" "))
    return [(piece, None, None, None, None) for piece in tokens.pieces(passage.text or "")]


def _words(
    texts: list[str], passages: list[Passage], passage: NDArray[Any], speaker: NDArray[Any], raw: RawDraft
) -> wording.Words:
    opens = np.diff(passage, prepend=-1) != 0
    from_text = np.array([not passage.items for passage in passages], dtype=bool)[passage]
    # The text of a passage does not say what stands between it and the one before.
    spaced = np.where(from_text, ~opens, np.array([own.pieces for own in passages], dtype=bool)[passage])
    if raw.words_cross_passages:
        # A phrase that begins with a capital begins a word, even if the recogniser left out the space.
        begins = [len(own.items) > 1 and str(own.items[0][0])[:1].isupper() for own in passages]
        opens &= from_text | np.array(begins, dtype=bool)[passage]
    apart = (np.diff(speaker, prepend=-1) != 0) | opens | raw.whole_words
    return wording.assemble(texts, spaced.tolist(), set(np.flatnonzero(apart).tolist()))


def _word_confidence(of_items: timing.Times, first: NDArray[np.intp], last: NDArray[np.intp]) -> timing.Times:
    """A word is as doubtful as its most doubtful piece. A value that never varies says nothing."""
    confidence = of_items[first]
    for word in np.flatnonzero(last > first):
        confidence[word] = np.fmin.reduce(of_items[first[word] : last[word] + 1])
    known = confidence[~np.isnan(confidence)]
    return confidence if len(known) and known.min() < known.max() else np.full(len(confidence), np.nan)
