"""Taking a worker's answer: it is stored, aligned to the draft and paid in one transaction."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, NotFound
from dispatcher.quality import plausibility
from dispatcher.services import claims, deleting, extra_time, jobs, milestones, pay, reading_answers, time_box
from dispatcher.services.context import Context
from dispatcher.services.shown import own_segment
from dispatcher.store.tables import Answer, Batch, BatchState, JobKind, Recording, Segment, Worker

MAX_REVISIONS = 100
_SO_FAR = (
    select(Batch, Worker, Answer)
    .join(Worker, Batch.worker_id == Worker.id)
    .join(Segment, Segment.id == bindparam("segment"))
    .outerjoin(Answer, Answer.segment_id == bindparam("segment"))
    .where(Batch.id == bindparam("batch"))
    .order_by(Answer.id)
)


def submit(
    context: Context,
    worker: Worker,
    segment_id: str,
    text: str | None = None,
    seconds: float = 0.0,
    before: str | None = None,
    after: str | None = None,
    unclear: bool = False,
    line: str | None = None,
    shown: str | None = None,
) -> Batch:
    """`Typed` says how the words may come. An `unclear` answer leaves the transcript alone.

    An answer or a revision is kept even if its batch has ended, and is then paid as far as free budget allows.
    """
    try:
        return _take(
            context, worker, segment_id, reading_answers.Typed(text, before, after, line, shown), seconds, unclear
        )
    except NotFound:
        return deleting.pay_for_deleted_segment(context, worker, segment_id, seconds)


def _take(
    context: Context, worker: Worker, segment_id: str, typed: reading_answers.Typed, seconds: float, unclear: bool
) -> Batch:
    with context.read() as session:
        segment, batch, recording = own_segment(session, worker, segment_id)
        if unclear:
            reading = reading_answers.given_up(segment)
        else:
            reading = reading_answers.read(session, recording, segment, typed, seconds)
            if _is_a_copy(session, worker, segment, reading.text, reading.falls_short):
                reading = reading.as_implausible()
    sent = typed._asdict() | {"unclear": unclear, "reported_ms": pay.milliseconds(seconds)}
    sent["text"] = reading.text if typed.text is None else typed.text

    with context.locked(worker.project_id) as (session, project):
        now = context.clock()
        rows = session.execute(_SO_FAR, {"batch": batch.id, "segment": segment.id}).all()
        if not rows:
            raise NotFound("its recording has just been deleted")
        (batch, worker, _), earlier = rows[0], [answer for _, _, answer in rows if answer]
        repeats = [all(getattr(answer, name) == value for name, value in sent.items()) for answer in earlier]
        if any(repeats[-1:] if batch.state == BatchState.OPEN else repeats):
            return batch
        if len(earlier) >= MAX_REVISIONS:
            raise Conflict(f"an answer can be revised at most {MAX_REVISIONS} times")

        tally = reading.tally + (worker.evidence or 0)
        if earlier:
            tally -= earlier[-1].evidence
            earlier[-1].replaced = True
            batch.reported_ms -= earlier[-1].reported_ms
        else:
            worker.answers += 1
            project.answers += 1
        answer = Answer(segment_id=segment.id, worker_id=worker.id, created_at=now, **sent)
        answer.slot_errors, answer.evidence, worker.evidence = (reading.slot_errors, reading.tally, tally.tolist())
        answer.verdicts, answer.implausible = reading.verdicts, reading.is_implausible
        answer.falls_short, answer.coherence = reading.falls_short, reading.coherence
        batch.reported_ms += answer.reported_ms
        worker.seen_at = now
        pay.settle(session, project, worker, batch, now)
        if worker.answers == 1 and not worker.stint_id:
            extra_time.catch_up(session, project, worker, now)
        if batch.state == BatchState.OPEN:
            batch.expires_at = time_box.expiry_after_answer(batch, now)
        else:
            if not earlier:
                # The end of the lease freed these slots; now they have been bought after all.
                span = select(*claims.SEGMENT_SPAN).join_from(Segment, Recording).where(Segment.id == segment.id)
                claims.take(session, project, [(first, end) for first, end in session.execute(span)])
            jobs.ask(session, project, JobKind.PLAN_WORKER, [worker.id], now)
            milestones.review(session, project, now)
        session.add(answer)
        session.flush()
        for change in reading.changes:
            change.answer_id, change.created_at = answer.id, now
        session.add_all(reading.changes)
    return batch


def _is_a_copy(session: Session, worker: Worker, segment: Segment, text: str, falls_short: bool) -> bool:
    if text == segment.text or not (phrases := plausibility.foreign_phrases(segment.text, text, falls_short)):
        return False
    earlier = select(Answer.text).where(
        Answer.worker_id == worker.id, Answer.segment_id != segment.id, ~Answer.replaced
    )
    latest = earlier.order_by(Answer.id.desc()).limit(plausibility.ANSWERS_COMPARED)
    return plausibility.is_a_copy(phrases, session.scalars(latest))
