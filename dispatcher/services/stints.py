"""Starting and ending stints. Functions that take a session need the project's lock."""

from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, NotFound
from dispatcher.platforms import link_and_code, prolific
from dispatcher.services import extra_time, jobs, leases, milestones, pay, places, time_box
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.columns import new_id
from dispatcher.store.tables import (
    BatchState,
    Connector,
    EntryKind,
    LedgerEntry,
    Outcome,
    Project,
    Stint,
    StintState,
    Worker,
)

LONGEST_WAIT_MS = 300_000
LEAST_ABSENCE_SECONDS = 1800
NO_PLACE = "there is no place left in this project; please return or cancel the task where you found it"


def start(
    session: Session, project: Project, worker: Worker, connector: Connector, submission_id: str | None, now: float
) -> Stint:
    """Set the base reward aside, or refuse: nobody is let in whom the budget could not pay."""
    _close_batch(session, project, worker, now)
    promised_ms = places.redeem(project, connector)
    if promised_ms < places.reward_ms(project, connector.base_reward) and not places.can_set_aside(project, connector):
        raise Conflict(NO_PLACE, "places")
    pay.keep_margin(project, worker)
    project.margins += 1
    allowance_ms = min(max(project.free_ms, promised_ms), places.longest_stint_ms(project, connector))
    stint = Stint(
        id=new_id(),
        project_id=project.id,
        worker_id=worker.id,
        submission_id=submission_id,
        length_ms=connector.stint_ms,
        base_reward=connector.base_reward,
        allowance_ms=allowance_ms,
        held_ms=0,
        created_at=now,
        expires_at=None if connector.verified else now + _absence_seconds(connector.stint_ms),
    )
    pay.hold(project, stint, allowance_ms)
    worker.stint_id = stint.id
    session.add(stint)
    session.flush()
    # Somebody who finds the work gone need not read the instructions to learn that.
    if project.outcome == Outcome.CLOSED or (
        project.outcome in milestones.WORK_IS_DONE and not jobs.pending(session, project.id)
    ):
        finish(session, project, stint, project.outcome, now)
    return stint


def keep_open(stint: Stint, now: float) -> None:
    if stint.expires_at is not None:
        stint.expires_at = now + _absence_seconds(stint.length_ms)


def left_ms(worker: Worker, stint: Stint) -> int:
    """Reading and waiting count towards a stint, but before the first answer for no more than half of it."""
    return stint.length_ms - stint.worked_ms - min(extra_time.unpaid_ms(worker), stint.length_ms // 2)


def is_worked(worker: Worker, stint: Stint) -> bool:
    return left_ms(worker, stint) < min(1000 * time_box.SHORTEST_BATCH_SECONDS, stint.length_ms / 4)


def has_waited_enough(stint: Stint) -> bool:
    """They are let go with their code before they wait for longer than the stint can pay. Reading may take half."""
    return stint.waited_ms >= min(LONGEST_WAIT_MS, stint.length_ms // 2 + pay.milliseconds(time_box.GRACE_SECONDS))


def finish(session: Session, project: Project, stint: Stint, reason: str, now: float) -> None:
    """The worker has earned the base reward and the code, however little work there was. Repeatable."""
    if stint.state != StintState.OPEN:
        return
    worker = _wind_up(session, project, stint, now, finishing=True)
    if (short := stint.base_reward - stint.earned) > 0:
        ms = max(0, places.reward_ms(project, stint.base_reward) - stint.worked_ms)
        pay.earn(session, project, worker, LedgerEntry(kind=EntryKind.TOP_UP, ms=ms, amount=short, created_at=now))
        stint.earned += short
    worker.base_earned += stint.base_reward
    connector = existing(session, Connector, project.id)
    stint.code = connector.code or link_and_code.new_code()
    if connector.redirect_url:
        stint.redirect_url = link_and_code.redirect(
            connector.redirect_url, code=stint.code, id=worker.external_id, submission=stint.submission_id
        )
    _end(session, project, stint, StintState.FINISHED, reason, now)


def abandon(session: Session, project: Project, stint: Stint, reason: str, now: float) -> None:
    """The time that was worked stays earned, and the rest goes back to the budget. Repeatable."""
    if stint.state == StintState.OPEN:
        _wind_up(session, project, stint, now)
        project.margins -= not stint.earned
        _end(session, project, stint, StintState.ABANDONED, reason, now)


def leave(context: Context, worker: Worker) -> None:
    """The worker gives up their stint before its end."""
    with context.locked(worker.project_id) as (session, project):
        worker = existing(session, Worker, worker.id)
        if stint := pay.open_stint(session, worker):
            _end_unattended(session, project, worker, stint, "left", context.clock())


def end_work(session: Session, project: Project, worker: Worker, reason: str, now: float) -> None:
    """End whatever the worker holds: a batch, a stint or both. What they have worked stays earned."""
    _close_batch(session, project, worker, now)
    if stint := pay.open_stint(session, worker):
        _end_unattended(session, project, worker, stint, reason, now)


def expire_overdue(context: Context) -> None:
    with context.read() as session:
        query = select(Stint).where(Stint.state == StintState.OPEN, Stint.expires_at <= context.clock())
        overdue = session.scalars(query).all()
    for seen in overdue:
        with suppress(NotFound), context.locked(seen.project_id) as (session, project):
            stint, worker = existing(session, Stint, seen.id), existing(session, Worker, seen.worker_id)
            if stint.expires_at == seen.expires_at and not leases.held_by(session, worker):
                _end_unattended(session, project, worker, stint, "timed_out", context.clock())


def _end_unattended(session: Session, project: Project, worker: Worker, stint: Stint, reason: str, now: float) -> None:
    if stint.state == StintState.OPEN and stint.worked_ms and is_worked(worker, stint):
        finish(session, project, stint, "stint_over", now)
    else:
        abandon(session, project, stint, reason, now)


def _wind_up(session: Session, project: Project, stint: Stint, now: float, finishing: bool = False) -> Worker:
    worker = existing(session, Worker, stint.worker_id)
    _close_batch(session, project, worker, now)
    extra_time.catch_up(session, project, worker, now, finishing)
    # What is still unpaid was this stint's, and must not shorten the next one.
    worker.extra_paid_ms = worker.extra_reported_ms
    pay.hold(project, stint, -stint.held_ms)
    return worker


def _close_batch(session: Session, project: Project, worker: Worker, now: float) -> None:
    if batch := leases.held_by(session, worker):
        pay.settle(session, project, worker, batch, now)
        # As expired, so that an answer which is still on its way is kept.
        leases.close(session, project, worker, batch, BatchState.EXPIRED, now)


def _end(session: Session, project: Project, stint: Stint, state: StintState, reason: str, now: float) -> None:
    stint.state, stint.reason, stint.ended_at = state, reason, now
    milestones.review(session, project, now)


def _absence_seconds(length_ms: int) -> float:
    """No less than Prolific allows for a whole task of this length."""
    return max(LEAST_ABSENCE_SECONDS, 60 * prolific.least_allowed_minutes(length_ms / 60_000))
