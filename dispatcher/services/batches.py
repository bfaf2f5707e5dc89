"""Leasing batches to workers, and taking them back."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar

from cachetools import LRUCache, cached
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import NotFound
from dispatcher.services import claims, extra_time, jobs, leases, milestones, offers, pay, sampling, stints, time_box
from dispatcher.services.access import existing
from dispatcher.services.context import Context, JobRef
from dispatcher.services.shown import ShownSegment, refresh, shown_segments
from dispatcher.services.time_box import TimeBox
from dispatcher.store.tables import (
    Batch,
    BatchState,
    JobKind,
    Outcome,
    Project,
    ProjectState,
    Stint,
    StintState,
    Worker,
)

RETRY_AFTER_JOB_SECONDS = 1.0
RETRY_AFTER_OTHERS_SECONDS, LONGEST_RETRY_SECONDS = 5.0, 0.8 * extra_time.LONGEST_LOOK_SECONDS
REASONS = (
    *("finished", "budget_spent", "target_reached", "incomplete", "stopped", "paused", "closed"),
    *("stint_over", "stint_abandoned", "kept_waiting"),
)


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
    """One of REASONS."""


def lease(context: Context, worker: Worker) -> Work | Wait | Done:
    """The worker's open batch, or a new one. `Done` finishes their stint, if they are in one."""
    with context.read() as session:
        batch = leases.held_by(session, worker)
    if batch and batch.expires_at > context.clock():
        return read(context, worker, batch.id)
    if batch:
        _expire(context, batch)
    with _turn_to_choose(worker.project_id):
        # The segments are chosen before the project is locked, and again only if another server got one first.
        # So they are if a recording is deleted meanwhile.
        offer = None
        with suppress(NotFound), context.read() as session:
            seen, worker = existing(session, Project, worker.project_id), existing(session, Worker, worker.id)
            box = _time_box(session, seen, worker, pay.latest_stint(session, worker))
            offer = offers.choose(session, seen, worker, box, context.random) if isinstance(box, TimeBox) else None
        with context.locked(worker.project_id) as (session, project):
            worker = existing(session, Worker, worker.id)
            outcome = leases.held_by(session, worker) or _answer_request(context, session, project, worker, offer)
    if not isinstance(outcome, Batch):
        return outcome
    with context.read() as session:
        return Work(outcome, shown_segments(session, outcome))


def read(context: Context, worker: Worker, batch_id: str) -> Work:
    """One of the worker's batches, open or not, with the current transcript in its lines."""
    with context.read() as session:
        batch = _own_batch(session, worker, batch_id)
    refresh(context, batch)
    with context.read() as session:
        return Work(batch, shown_segments(session, batch))


def exchange(context: Context, worker: Worker, batch_id: str) -> Work | Wait | Done:
    """Return a batch and lease the next. The new plan is started last, or it would compete with the lease."""
    asked: list[JobRef] = []
    later = replace(context, nudge=asked.append)
    try:
        give_back(later, worker, batch_id)
        return lease(later, worker)
    finally:
        for job in asked:
            if context.nudge:
                context.nudge(job)


def give_back(context: Context, worker: Worker, batch_id: str) -> Batch:
    """Pay for what was answered, free the rest and ask for a new plan. Repeatable."""
    with context.locked(worker.project_id) as (session, project):
        batch = _own_batch(session, worker, batch_id)
        if batch.state == BatchState.OPEN:
            worker, now = existing(session, Worker, worker.id), context.clock()
            pay.settle(session, project, worker, batch, now)
            leases.close(session, project, worker, batch, BatchState.RETURNED, now)
    return batch


def expire_overdue(context: Context) -> None:
    now = context.clock()
    with context.read() as session:
        overdue = session.scalars(select(Batch).where(Batch.state == BatchState.OPEN, Batch.expires_at <= now)).all()
    for batch in overdue:
        with suppress(NotFound):
            _expire(context, batch)


@cached(LRUCache(claims.CACHED_PROJECTS), lock=threading.Lock())
def _turn_to_choose(project_id: str) -> threading.Lock:
    """Two who choose at once choose the same segments. Answers do not wait for this lock."""
    return threading.Lock()


def _own_batch(session: Session, worker: Worker, batch_id: str) -> Batch:
    batch = session.get(Batch, batch_id)
    if batch is None or batch.worker_id != worker.id:
        raise NotFound("no such batch")
    return batch


def _expire(context: Context, seen: Batch) -> None:
    with context.locked(seen.project_id) as (session, project):
        batch, now = existing(session, Batch, seen.id), context.clock()
        if batch.state == BatchState.OPEN and batch.expires_at <= now:
            leases.close(session, project, existing(session, Worker, batch.worker_id), batch, BatchState.EXPIRED, now)


def _time_box(session: Session, project: Project, worker: Worker, stint: Stint | None) -> TimeBox | Wait | Done:
    if stint and stint.state == StintState.ABANDONED:
        return Done("stint_abandoned")
    if stint and (stint.state == StintState.FINISHED or stints.is_worked(worker, stint)):
        return Done(stint.reason if stint.reason in REASONS else "stint_over")
    if project.state != ProjectState.OPEN:
        return _wait_for_others(worker) if stint and project.state == ProjectState.PAUSED else Done(project.state)
    if worker.stopped:
        return Done("stopped")
    if sampling.target_is_reached(project):
        return _ended(session, project, Outcome.TARGET_REACHED)
    if stint:
        box = time_box.stint_box(project, stint.held_ms, stints.left_ms(worker, stint))
        may_come_back = not stint.worked_ms and project.reserved_ms > stint.held_ms
    else:
        # A newcomer's batch leaves room for their time on the instructions, if it can.
        box = time_box.next_box(project, extra_time.unpaid_ms(worker)) or time_box.next_box(project)
        may_come_back = project.reserved_ms > 0
    return box or (_wait_for_others(worker) if may_come_back else Done("budget_spent"))


def _answer_request(
    context: Context, session: Session, project: Project, worker: Worker, offer: offers.Offer | None
) -> Batch | Wait | Done:
    now, stint = context.clock(), pay.latest_stint(session, worker)
    extra_time.note_request(worker, stint, now)
    worker.waiting = False
    box = _time_box(session, project, worker, stint)
    outcome = _new_batch(context, session, project, worker, box, offer) if isinstance(box, TimeBox) else box
    if stint and stint.state == StintState.OPEN:
        stints.keep_open(stint, now)
        if isinstance(outcome, Wait) and stints.has_waited_enough(stint):
            outcome = Done("kept_waiting")
        if isinstance(outcome, Done):
            stints.finish(session, project, stint, outcome.reason, now)
    if isinstance(outcome, Done):
        if not project.outcome:
            milestones.review_work(session, project, now)
        extra_time.catch_up(session, project, worker, now)
    worker.waiting = isinstance(outcome, Wait)
    return outcome


def _new_batch(
    context: Context, session: Session, project: Project, worker: Worker, box: TimeBox, offer: offers.Offer | None
) -> Batch | Wait | Done:
    now = context.clock()
    # Asked before the plans are read, since a job may store its plan and end without the project's lock.
    awaited = not (offer and offer.segments) and _awaits_job(session, project, worker)
    # An empty offer is always made again: a plan may have been finished since.
    is_current = offer and offer.segments and offer.generation == project.generation
    if not (offer and is_current and offer.box.fits_in(box) and claims.are_free(session, project, offer.spans)):
        offer = offers.choose(session, project, worker, box, context.random)
    if offer.own_plan_used_up:
        jobs.ensure(session, project, JobKind.PLAN_WORKER, worker.id, now)
    if offer.deep_plan_used_up:
        jobs.ensure(session, project, JobKind.PLAN_PROJECT, project.id, now)
    if not offer.segments:
        awaited = awaited or offer.own_plan_used_up or offer.deep_plan_used_up or _awaits_job(session, project, worker)
        return Wait(RETRY_AFTER_JOB_SECONDS) if awaited else _nothing_to_offer(session, project, worker, offer)
    return leases.begin(session, project, worker, offer, now)


def _awaits_job(session: Session, project: Project, worker: Worker) -> bool:
    return any(job.kind != JobKind.PLAN_WORKER or job.key == worker.id for job in jobs.pending(session, project.id))


def _nothing_to_offer(session: Session, project: Project, worker: Worker, offer: offers.Offer) -> Wait | Done:
    if project.leased_ms:
        return _wait_for_others(worker)
    return Done("budget_spent") if offer.too_long else _ended(session, project, Outcome.FINISHED)


def _ended(session: Session, project: Project, outcome: Outcome) -> Wait | Done:
    ending = milestones.ending(session, project, outcome)
    return Done(ending.value) if ending else Wait(RETRY_AFTER_JOB_SECONDS)


def _wait_for_others(worker: Worker) -> Wait:
    """Longer for somebody who has waited long, since at the end of a budget a whole crowd does."""
    return Wait(min(max(RETRY_AFTER_OTHERS_SECONDS, worker.waited_ms // 1000), LONGEST_RETRY_SECONDS))
