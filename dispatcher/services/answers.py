"""Taking a worker's answer: it is stored, aligned to the draft and paid in one transaction."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from dispatcher.errors import Conflict
from dispatcher.planning import labels
from dispatcher.services import claims, drafts, jobs, pay, time_box
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.shown import own_segment
from dispatcher.store.tables import Answer, Batch, BatchState, Change, JobKind, Segment, Source, Worker
from dispatcher.transcripts import normalising
from dispatcher.transcripts.changes import changes_from_answer
from dispatcher.transcripts.transcript import Transcript

MAX_REVISIONS = 100


def submit(
    context: Context,
    worker: Worker,
    segment_id: str,
    text: str,
    seconds: float,
    before: str | None = None,
    after: str | None = None,
    unclear: bool = False,
) -> Batch:
    """An empty text means that nothing was said. An `unclear` answer leaves the draft alone."""
    with context.read() as session:
        segment, batch, recording = own_segment(session, worker, segment_id)
        draft = drafts.load(session, recording.id)
    changes = (
        []
        if unclear
        else changes_from_answer(
            draft,
            segment.first_slot,
            segment.end_slot,
            text,
            context=(segment.context_first_word, segment.context_end_word),
            before=before,
            after=after,
        )
    )
    counts = normalising.errors_mended(draft, changes)
    mended = [
        (change.first_slot, change.end_slot, count) for change, count in zip(changes, counts, strict=True)
    ]
    slot_errors = labels.per_slot(mended, segment.first_slot, _slot_seconds(draft, segment))
    sent = {
        "text": text,
        "before": before,
        "after": after,
        "unclear": unclear,
        "reported_ms": pay.milliseconds(seconds),
    }

    with context.locked(worker.project_id) as (session, project):
        now = context.clock()
        batch, worker = existing(session, Batch, batch.id), existing(session, Worker, worker.id)
        earlier = session.scalars(
            select(Answer).where(Answer.segment_id == segment.id).order_by(Answer.id)
        ).all()
        repeats = [all(getattr(answer, name) == value for name, value in sent.items()) for answer in earlier]
        if any(repeats[-1:] if batch.state == BatchState.OPEN else repeats):
            return batch
        if batch.state == BatchState.RETURNED or (batch.state == BatchState.EXPIRED and earlier):
            raise Conflict(f"the batch has been {batch.state}, so its answers can no longer change")
        if len(earlier) >= MAX_REVISIONS:
            raise Conflict(f"an answer can be revised at most {MAX_REVISIONS} times")

        if earlier:
            earlier[-1].replaced = True
            batch.reported_ms -= earlier[-1].reported_ms
        else:
            worker.answers += 1
            project.answers += 1
        answer = Answer(segment_id=segment.id, worker_id=worker.id, created_at=now, **sent)
        answer.slot_errors = slot_errors.astype("<f2").tobytes()
        batch.reported_ms += answer.reported_ms
        worker.seen_at = now
        pay.settle(session, project, worker, batch, now)
        if batch.state == BatchState.OPEN:
            batch.expires_at = time_box.expiry_after_answer(batch, now)
        else:
            # The expiry freed these slots; now they have been bought after all.
            offset = recording.first_slot
            claims.take(session, project, [(offset + segment.first_slot, offset + segment.end_slot)])
            jobs.ask(session, project, JobKind.PLAN_WORKER, [worker.id], now)
        session.add(answer)
        session.flush()
        session.add_all(
            Change(
                recording_id=recording.id,
                first_slot=change.first_slot,
                end_slot=change.end_slot,
                text=change.text,
                source=Source.WORKER,
                answer_id=answer.id,
                in_context=change.end_slot <= segment.first_slot or change.first_slot >= segment.end_slot,
                created_at=now,
            )
            for change in changes
        )
    return batch


def _slot_seconds(draft: Transcript, segment: Segment) -> NDArray[np.float64]:
    words = slice(segment.first_word, segment.end_word)
    edges = np.r_[segment.start, np.column_stack((draft.start[words], draft.end[words])).ravel(), segment.end]
    return np.diff(edges)[segment.first_slot % 2 :][: segment.end_slot - segment.first_slot]
