"""A segment's words as a worker gets them: with the machines' applied changes and any planted word."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from dispatcher.store.tables import Segment
from dispatcher.transcripts import changes, tokens
from dispatcher.transcripts.transcript import Transcript

DOUBTFUL_FROM = 0.25


class ShownWord(NamedTuple):
    text: str
    start: float
    end: float
    doubtful: bool
    joined: bool
    """Written with no space before it."""
    part: str
    """before, text or after."""


def text_of(segment: Segment, draft: Transcript, more: Sequence[Sequence[Any]] = ()) -> str:
    """`more` are further changes, in the form of those that the segment has."""
    words = of(segment, draft, more)
    return tokens.join([word.text for word in words], [word.joined for word in words])


def plain(draft: Transcript, first: int, end: int, part: str) -> list[ShownWord]:
    start, stop = draft.start[first:end].round(3).tolist(), draft.end[first:end].round(3).tolist()
    joined = draft.joined[first:end].tolist()
    return list(map(ShownWord, draft.words[first:end], start, stop, repeat(False), joined, repeat(part)))


def of(segment: Segment, draft: Transcript, more: Sequence[Sequence[Any]] = ()) -> list[ShownWord]:
    first, doubtful = segment.first_word, (segment.doubt >= DOUBTFUL_FROM).tolist()
    words = plain(draft, first, segment.end_word, "text")
    words = [word._replace(doubtful=flag) for word, flag in zip(words, doubtful[segment.word_slots], strict=True)]
    if segment.planted_word is not None:
        at = segment.planted_word - first
        words[at] = words[at]._replace(text=segment.planted_text or "", doubtful=True)
    for change in reversed(changes.as_applied([changes.Change(*row[1:]) for row in [*segment.applied, *more]])):
        since, until, text = change.first_slot, change.end_slot, change.text
        old, (new, joined) = words[since // 2 - first : until // 2 - first], tokens.split_with_joins(text)
        if old:
            start, end, joined[:1] = old[0].start, old[-1].end, [old[0].joined] * bool(new)
        else:
            start = end = round(float(draft.end[since // 2 - 1]), 3) if since else 0.0
        edges, flag = np.linspace(start, end, len(new) + 1).round(3).tolist(), doubtful[since - segment.first_slot]
        words[since // 2 - first : until // 2 - first] = map(
            ShownWord, new, edges, edges[1:], repeat(flag), joined, repeat("text")
        )
    return words
