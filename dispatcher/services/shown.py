"""What a worker is shown of a segment: its words, its context and its clip, and nothing else of the draft."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from dispatcher.errors import NotFound
from dispatcher.services import drafts, lines, media, withholding
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.reading_answers import Typed
from dispatcher.store.tables import Answer, Batch, Project, Recording, Segment, Worker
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
    """The asked words with it."""
    line: str


@dataclass(frozen=True)
class ShownSegment:
    segment: Segment
    recording: Recording
    draft: Transcript
    answer: Answer | None

    @cached_property
    def words(self) -> list[lines.Word]:
        return lines.words(self.segment, self.draft, first_slot=self.recording.first_slot)

    @property
    def line(self) -> str:
        return lines.text_of(self.words)

    @property
    def before(self) -> str:
        return lines.parts(self.words)[0]

    @property
    def after(self) -> str:
        return lines.parts(self.words)[2]

    @property
    def sent(self) -> dict[str, object] | None:
        """The answer so far, both as it came and as one line."""
        if (answer := self.answer) is None:
            return None
        typed = Typed(*(getattr(answer, name) for name in Typed._fields))
        shown, line = typed.as_lines(self.segment, self.draft)
        line = shown if answer.unclear and answer.line is None else " ".join(line.split())
        return typed._asdict() | {"shown": shown, "line": line, "seconds": answer.seconds, "unclear": answer.unclear}

    @property
    def suggestions(self) -> list[Suggestion]:
        return [
            Suggestion(self.draft.text(c.first_word, c.end_word), c.text, lines.parts(line)[1], lines.text_of(line))
            for c in lines.stored(self.segment.suggested)
            for line in [lines.words(self.segment, self.draft, [c])]
        ]

    @property
    def is_withheld(self) -> bool:
        """Whether any of it lies in a range that the requester has withheld since it was leased."""
        if not self.recording.withheld:
            return False
        segment, draft = self.segment, self.draft
        words = range(segment.context_first_word, segment.context_end_word)
        spans = [(segment.start, segment.end), *((draft.audible_start[i], draft.audible_end[i]) for i in words)]
        changed = (withholding.hides(self.recording, draft, c) for c in lines.stored(segment.applied + segment.own))
        return any(self.recording.withholds(*span) for span in spans) or any(changed)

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


def refresh(context: Context, batch: Batch) -> None:
    """Put the requester's latest decisions into the lines of an open batch, for a worker who asks for it again.

    Other people's new changes stay out: an answer to the older line, from another tab, would count against them.
    """
    with context.read() as session:
        segments = session.scalars(select(Segment).where(Segment.batch_id == batch.id)).all()
        done = set(session.scalars(select(Answer.segment_id).join(Segment).where(Segment.batch_id == batch.id)))
        known = {change.id for s in segments for change in lines.stored(s.applied + s.own + s.suggested)}
        # The rows are written below, and only those that differ.
        session.expunge_all()
        before = [_line_columns(segment) for segment in segments]
        lines.put_on(session, existing(session, Project, batch.project_id), batch.worker_id, segments, known)
        lines.finish(session, segments)
    if newer := [s for s, old in zip(segments, before, strict=True) if s.id not in done and _line_columns(s) != old]:
        with context.locked(batch.project_id) as (session, _):
            unanswered = ~select(Answer.id).where(Answer.segment_id == Segment.id).exists()
            for segment in newer:
                row = update(Segment).where(Segment.id == segment.id, unanswered)
                session.execute(row.values(_line_columns(segment)))


def _line_columns(segment: Segment) -> dict[str, object]:
    names = "context_first_word", "context_end_word", "applied", "own", "suggested", "text"
    return {name: getattr(segment, name) for name in names}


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
