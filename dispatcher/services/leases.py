"""Opening and closing a batch. The caller holds the project's lock."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from dispatcher.services import claims, extra_time, jobs, milestones, offers, pay, records, time_box
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Answer, Batch, BatchState, JobKind, Project, Recording, Segment, Worker

_OPEN_BATCH = select(Batch).where(Batch.worker_id == bindparam("worker"), Batch.state == BatchState.OPEN)


def held_by(session: Session, worker: Worker) -> Batch | None:
    return session.scalar(_OPEN_BATCH, {"worker": worker.id})


def begin(session: Session, project: Project, worker: Worker, offer: offers.Offer, now: float) -> Batch:
    batch = Batch(
        id=new_id(),
        project_id=project.id,
        worker_id=worker.id,
        seconds=offer.box.seconds,
        reservation_ms=offer.box.reservation_ms,
        created_at=now,
        expires_at=time_box.first_expiry(offer.box, now),
    )
    session.add(batch)
    pay.reserve(session, project, worker, batch)
    claims.take(session, project, offer.spans)
    session.flush()
    for segment in offer.segments:
        segment.batch_id = batch.id
    session.add_all(offer.segments)
    milestones.review(session, project, now)
    return batch


def close(session: Session, project: Project, worker: Worker, batch: Batch, state: BatchState, now: float) -> None:
    unanswered = session.execute(
        select(*claims.SEGMENT_SPAN)
        .join_from(Segment, Recording)
        .where(Segment.batch_id == batch.id, ~select(Answer.id).where(Answer.segment_id == Segment.id).exists())
    )
    claims.release(session, project, [(first, end) for first, end in unanswered])
    # Even if nothing is released: its segments can be reopened only now, so the plans are no longer the last word.
    project.claims_version += 1
    batch.state = state
    records.dismiss_if_unhelpful(session, project, worker, records.of(project, worker), now)
    pay.release(session, project, worker, batch)
    extra_time.catch_up(session, project, worker, now)
    jobs.ask(session, project, JobKind.PLAN_WORKER, [worker.id], now)
    if state == BatchState.EXPIRED:
        jobs.replan_project(session, project, now)
    milestones.review(session, project, now)
