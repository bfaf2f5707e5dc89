"""What a worker is shown of a segment: its words, its context and its clip, and nothing else of the draft."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import NotFound
from dispatcher.services import drafts, media
from dispatcher.services.context import Context
from dispatcher.store.tables import Answer, Batch, Recording, Segment, Worker
from dispatcher.transcripts import tokens
from dispatcher.transcripts.transcript import Transcript

DOUBTFUL_FROM = 0.25
MORE_CONTEXT_SECONDS = 10.0


class ShownWord(NamedTuple):
    text: str
    start: float
    end: float
    doubtful: bool
    joined: bool
    """Written with no space before it."""
    part: str
    """before, text or after."""


class Suggestion(NamedTuple):
    old: str
    new: str
    text: str
    """The segment's whole text with it."""


@dataclass(frozen=True)
class ShownSegment:
    segment: Segment
    recording: Recording
    draft: Transcript
    answer: Answer | None

    @property
    def before(self) -> str:
        return self.draft.text(self.segment.context_first_word, self.segment.first_word)

    @property
    def after(self) -> str:
        return self.draft.text(self.segment.end_word, self.segment.context_end_word)

    @property
    def words(self) -> list[ShownWord]:
        segment, draft = self.segment, self.draft
        return [
            *_plain(draft, segment.context_first_word, segment.first_word, "before"),
            *_own_words(segment, draft),
            *_plain(draft, segment.end_word, segment.context_end_word, "after"),
        ]

    @property
    def suggestions(self) -> list[Suggestion]:
        segment, draft = self.segment, self.draft
        return [
            Suggestion(draft.text(since // 2, until // 2), text, text_of(segment, draft, [[key, since, until, text]]))
            for key, since, until, text in segment.suggested
        ]

    @property
    def is_withheld(self) -> bool:
        """Whether any of it lies in a range that the requester has withheld since it was leased."""
        if not self.recording.withheld:
            return False
        segment, draft = self.segment, self.draft
        words = range(segment.context_first_word, segment.context_end_word)
        spans = [(segment.start, segment.end), *((draft.audible_start[i], draft.audible_end[i]) for i in words)]
        return any(self.recording.withholds(*span) for span in spans)

    @property
    def wide_clip_start(self) -> float:
        return _wide_span(self.segment)[0]


def text_of(segment: Segment, draft: Transcript, more: Sequence[Sequence[Any]] = ()) -> str:
    """The draft's words, with the machines' applied changes, any `more`, and the planted word."""
    words = _own_words(segment, draft, more)
    return tokens.join([word.text for word in words], [word.joined for word in words])


def shown_segments(session: Session, batch: Batch) -> list[ShownSegment]:
    rows = session.execute(
        select(Segment, Recording, Answer)
        .join(Recording, Segment.recording_id == Recording.id)
        .outerjoin(Answer, (Answer.segment_id == Segment.id) & ~Answer.replaced)
        .where(Segment.batch_id == batch.id)
        .order_by(Segment.position)
    ).all()
    shown = (ShownSegment(segment, row, drafts.load(session, row.id), answer) for segment, row, answer in rows)
    return [item for item in shown if not item.is_withheld]


def own_segment(session: Session, worker: Worker, segment_id: str) -> tuple[Segment, Batch, Recording]:
    row = session.execute(
        select(Segment, Batch, Recording)
        .join(Batch, Segment.batch_id == Batch.id)
        .join(Recording, Segment.recording_id == Recording.id)
        .where(Segment.id == segment_id, Batch.worker_id == worker.id)
    ).first()
    if row is None:
        raise NotFound("no such segment")
    return row[0], row[1], row[2]


def clip(context: Context, worker: Worker, segment_id: str, wide: bool = False) -> bytes:
    """A WAV of the padded segment, or of it with more context."""
    with context.read() as session:
        segment, _, recording = own_segment(session, worker, segment_id)
    start, end = _wide_span(segment) if wide else (segment.clip_start, segment.clip_end)
    return media.clip(context, recording, start, end)


def _plain(draft: Transcript, first: int, end: int, part: str) -> list[ShownWord]:
    start, stop = draft.start[first:end].round(3).tolist(), draft.end[first:end].round(3).tolist()
    joined = draft.joined[first:end].tolist()
    return list(map(ShownWord, draft.words[first:end], start, stop, repeat(False), joined, repeat(part)))


def _own_words(segment: Segment, draft: Transcript, more: Sequence[Sequence[Any]] = ()) -> list[ShownWord]:
    first, doubtful = segment.first_word, (segment.doubt >= DOUBTFUL_FROM).tolist()
    words = _plain(draft, first, segment.end_word, "text")
    words = [word._replace(doubtful=flag) for word, flag in zip(words, doubtful[segment.word_slots], strict=True)]
    if segment.planted_word is not None:
        at = segment.planted_word - first
        words[at] = words[at]._replace(text=segment.planted_text or "", doubtful=True)
    for _, since, until, text in sorted([*segment.applied, *more], key=lambda change: -change[1]):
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


def _wide_span(segment: Segment) -> tuple[float, float]:
    start = min(segment.clip_start, max(0.0, segment.start - MORE_CONTEXT_SECONDS))
    return start, max(segment.clip_end, segment.end + MORE_CONTEXT_SECONDS)
