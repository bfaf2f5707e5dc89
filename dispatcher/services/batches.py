"""Leasing batches to workers, and taking them back."""

from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import NotFound
from dispatcher.services import claims, jobs, offers, pay, records, sampling, time_box
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.shown import ShownSegment, shown_segments
from dispatcher.services.time_box import TimeBox
from dispatcher.store.columns import new_id
from dispatcher.store.tables import (
    Answer,
    Batch,
    BatchState,
    JobKind,
    Project,
    ProjectState,
    Recording,
    Segment,
    Worker,
)

RETRY_AFTER_JOB_SECONDS = 1.0
RETRY_AFTER_OTHERS_SECONDS = 5.0


@dataclass(frozen=True)
class Work:
    status: ClassVar[str] = "work"
    batch: Batch
    segments: list[ShownSegment]


@dataclass(frozen=True)
class Wait:
    status: ClassVar[str] = "wait"
    retry_after: float


@dataclass(frozen=True)
class Done:
    status: ClassVar[str] = "done"
    reason: str
    """finished, budget_spent, target_reached, stopped, paused or closed."""


def lease(context: Context, worker: Worker) -> Work | Wait | Done:
    """The worker's open batch, or a new one."""
    with context.read() as session:
        batch = _open_batch(session, worker)
        if batch and batch.expires_at > context.clock():
            return Work(batch, shown_segments(session, batch))
    if batch:
        _expire(context, batch)
    # The segments are chosen before the lock is taken, and again inside it only if somebody else got one first.
    with context.read() as session:
        seen, worker = existing(session, Project, worker.project_id), existing(session, Worker, worker.id)
        box = _time_box(seen, worker)
        offer = offers.choose(session, seen, worker, box, context.random) if isinstance(box, TimeBox) else None
    with context.locked(worker.project_id) as (session, project):
        worker = existing(session, Worker, worker.id)
        outcome = _open_batch(session, worker) or _new_batch(context, session, project, worker, offer)
    if not isinstance(outcome, Batch):
        return outcome
    with context.read() as session:
        return Work(outcome, shown_segments(session, outcome))


def give_back(context: Context, worker: Worker, batch_id: str) -> Batch:
    """Pay for what was answered, free the rest and ask for a new plan. Repeatable."""
    with context.locked(worker.project_id) as (session, project):
        batch = session.get(Batch, batch_id)
        if batch is None or batch.worker_id != worker.id:
            raise NotFound("no such batch")
        if batch.state == BatchState.OPEN:
            worker, now = existing(session, Worker, worker.id), context.clock()
            pay.settle(session, project, worker, batch, now)
            _close(session, project, worker, batch, BatchState.RETURNED, now)
    return batch


def expire_overdue(context: Context) -> None:
    now = context.clock()
    with context.read() as session:
        overdue = session.scalars(select(Batch).where(Batch.state == BatchState.OPEN, Batch.expires_at <= now)).all()
    for batch in overdue:
        with suppress(NotFound):
            _expire(context, batch)


def _expire(context: Context, seen: Batch) -> None:
    with context.locked(seen.project_id) as (session, project):
        batch, now = existing(session, Batch, seen.id), context.clock()
        if batch.state == BatchState.OPEN and batch.expires_at <= now:
            _close(session, project, existing(session, Worker, batch.worker_id), batch, BatchState.EXPIRED, now)


def _time_box(project: Project, worker: Worker) -> TimeBox | Wait | Done:
    if project.state != ProjectState.OPEN:
        return Done(project.state)
    if worker.stopped:
        return Done("stopped")
    if sampling.target_is_reached(project):
        return Done("target_reached")
    if box := time_box.next_box(project):
        return box
    return Wait(RETRY_AFTER_OTHERS_SECONDS) if project.reserved_ms else Done("budget_spent")


def _new_batch(
    context: Context, session: Session, project: Project, worker: Worker, offer: offers.Offer | None
) -> Batch | Wait | Done:
    now = worker.seen_at = context.clock()
    box = _time_box(project, worker)
    if not isinstance(box, TimeBox):
        return box
    # An empty offer is always made again: a plan may have been finished since.
    if not (offer and offer.segments and offer.box == box and claims.are_free(session, project, offer.spans)):
        offer = offers.choose(session, project, worker, box, context.random)
    _renew_plans(session, project, worker, offer, now)
    if not offer.segments:
        return _nothing_to_offer(session, project, worker, offer)
    return _open(session, project, worker, offer, now)


def _open_batch(session: Session, worker: Worker) -> Batch | None:
    return session.scalar(select(Batch).where(Batch.worker_id == worker.id, Batch.state == BatchState.OPEN))


def _open(session: Session, project: Project, worker: Worker, offer: offers.Offer, now: float) -> Batch:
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
    project.reserved_ms += batch.reservation_ms
    claims.take(session, project, offer.spans)
    session.flush()
    for segment in offer.segments:
        segment.batch_id = batch.id
    session.add_all(offer.segments)
    return batch


def _close(session: Session, project: Project, worker: Worker, batch: Batch, state: BatchState, now: float) -> None:
    unanswered = session.execute(
        select(Recording.first_slot + Segment.first_slot, Recording.first_slot + Segment.end_slot)
        .join_from(Segment, Recording)
        .where(Segment.batch_id == batch.id, ~select(Answer.id).where(Answer.segment_id == Segment.id).exists())
    )
    claims.release(session, project, [(first, end) for first, end in unanswered])
    batch.state = state
    records.dismiss_if_unhelpful(session, project, worker, records.of(project, worker), now)
    project.reserved_ms -= batch.reservation_ms - batch.paid_ms
    jobs.ask(session, project, JobKind.PLAN_WORKER, [worker.id], now)
    if state == BatchState.EXPIRED:
        jobs.replan_project(session, project, now)


def _renew_plans(session: Session, project: Project, worker: Worker, offer: offers.Offer, now: float) -> None:
    if offer.own_plan_used_up:
        jobs.ask(session, project, JobKind.PLAN_WORKER, [worker.id], now)
    if offer.deep_plan_used_up:
        jobs.replan_project(session, project, now)


def _nothing_to_offer(session: Session, project: Project, worker: Worker, offer: offers.Offer) -> Wait | Done:
    if any(job.kind != JobKind.PLAN_WORKER or job.key == worker.id for job in jobs.pending(session, project.id)):
        return Wait(RETRY_AFTER_JOB_SECONDS)
    if project.reserved_ms:
        return Wait(RETRY_AFTER_OTHERS_SECONDS)
    return Done("budget_spent" if offer.too_long else "finished")
