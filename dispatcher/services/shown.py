"""What a worker is shown of a segment: its words, its context and its clip, and nothing else of the draft."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from dispatcher.errors import NotFound
from dispatcher.services import drafts, media, shown_words
from dispatcher.services.context import Context
from dispatcher.services.shown_words import ShownWord, text_of
from dispatcher.store.tables import Answer, Batch, Recording, Segment, Worker
from dispatcher.transcripts.transcript import Transcript

MORE_CONTEXT_SECONDS = 10.0
_OWN_SEGMENT = (
    select(Segment, Batch, Recording)
    .join(Batch, Segment.batch_id == Batch.id)
    .join(Recording, Segment.recording_id == Recording.id)
    .where(Segment.id == bindparam("segment"), Batch.worker_id == bindparam("worker"))
)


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
            *shown_words.plain(draft, segment.context_first_word, segment.first_word, "before"),
            *shown_words.of(segment, draft),
            *shown_words.plain(draft, segment.end_word, segment.context_end_word, "after"),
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
    row = session.execute(_OWN_SEGMENT, {"segment": segment_id, "worker": worker.id}).first()
    if row is None:
        raise NotFound("no such segment")
    return row[0], row[1], row[2]


def clip(context: Context, worker: Worker, segment_id: str, wide: bool = False) -> bytes:
    """A WAV of the padded segment, or of it with more context."""
    with context.read() as session:
        segment, _, recording = own_segment(session, worker, segment_id)
    start, end = _wide_span(segment) if wide else (segment.clip_start, segment.clip_end)
    return media.clip(context, recording, start, end)


def _wide_span(segment: Segment) -> tuple[float, float]:
    start = min(segment.clip_start, max(0.0, segment.start - MORE_CONTEXT_SECONDS))
    return start, max(segment.clip_end, segment.end + MORE_CONTEXT_SECONDS)
