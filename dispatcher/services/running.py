"""Running jobs: each at most once at a time, again if asked meanwhile, and again after a crash."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import select, update

from dispatcher.errors import NotFound
from dispatcher.services import batches, delivering, erasing, importing, materials, milestones, replanning, stints
from dispatcher.services.adapting.job import adapt
from dispatcher.services.context import Context, JobRef
from dispatcher.services.jobs import OVERDUE_SECONDS, pending_of, wake_due
from dispatcher.store.tables import Job, JobKind

HOLD_SECONDS = 20
MAX_ATTEMPTS = 6
ERRAND_REST_SECONDS = 600

HANDLERS: dict[str, Callable[[Context, str, int], None]] = {
    JobKind.IMPORT: importing.import_recording,
    JobKind.READ_SCANS: materials.read_scans,
    JobKind.PLAN_PROJECT: replanning.plan_project,
    JobKind.ADAPT: adapt,
    JobKind.PLAN_WORKER: replanning.plan_worker,
    JobKind.DELIVER: delivering.deliver,
}
ON_GIVING_UP: dict[str, Callable[[Context, str], None]] = {
    JobKind.IMPORT: importing.give_up,
    JobKind.READ_SCANS: materials.give_up,
}

log = logging.getLogger(__name__)
_running_here: set[JobRef] = set()


def run(context: Context, job: JobRef) -> bool:
    """Run a job if it is pending and nobody else has it, and say whether it ran. Safe to call twice."""
    if context.stopping:
        return False
    now = context.clock()
    with context.write() as session:
        version = session.scalar(
            update(Job)
            .where(Job.kind == job.kind, Job.key == job.key, Job.wanted > Job.done, Job.held_until <= now)
            .values(held_until=now + HOLD_SECONDS, attempts=Job.attempts + 1)
            .returning(Job.wanted)
        )
    if version is None:
        return False
    _running_here.add(job)
    try:
        # What the job is about may have been deleted, and then there is nothing left to do.
        with suppress(NotFound):
            HANDLERS[job.kind](context, job.key, version)
    finally:
        _running_here.discard(job)
    _finish(context, job, version)
    return True


def run_pending(context: Context, project_id: str) -> None:
    """Run a project's jobs inline until none is left to take. For the command line and the simulator."""
    while sum(run(context, job) for job in sorted(pending_of(context, project_id))):
        pass


def stop(context: Context, wait_seconds: float) -> None:
    """Start no more jobs, and give those under way a moment to end."""
    context.stopping = True
    deadline = time.monotonic() + wait_seconds
    while _running_here and time.monotonic() < deadline:
        time.sleep(0.02)


def sweep(context: Context) -> None:
    """Expire leases, and queue the jobs that are due or whose nudge or runner was lost. Every process may do this."""
    batches.expire_overdue(context)
    stints.expire_overdue(context)
    milestones.sweep(context)
    wake_due(context)
    now = context.clock()
    for job in list(_running_here):
        with context.write() as session:
            held = update(Job).where(Job.kind == job.kind, Job.key == job.key, Job.held_until > 0)
            session.execute(held.values(held_until=now + HOLD_SECONDS))
    with context.read() as session:
        overdue = session.scalars(select(Job).where(Job.due_at <= now, Job.held_until <= now)).all()
    for row in overdue:
        job = JobRef(row.kind, row.key)
        if row.attempts >= MAX_ATTEMPTS:
            _give_up(context, job, row.wanted)
        elif context.nudge:
            with context.write() as session:
                again = update(Job).where(Job.kind == job.kind, Job.key == job.key, Job.due_at.is_not(None))
                session.execute(again.values(due_at=now + OVERDUE_SECONDS * 2**row.attempts))
            context.nudge(job)
    erasing.erase_overdue(context)


def _finish(context: Context, job: JobRef, version: int) -> None:
    with context.write() as session:
        row = session.get(Job, job, with_for_update=True)
        if row is None:
            return
        row.done, row.attempts, row.held_until = max(row.done, version), 0, 0
        row.due_at = context.clock() + OVERDUE_SECONDS if row.wanted > row.done else None
    if row.due_at is not None and context.nudge:
        context.nudge(job)


def _give_up(context: Context, job: JobRef, version: int) -> None:
    log.error("giving up on job %s %s after %d attempts", job.kind, job.key, MAX_ATTEMPTS)
    if job.kind in ON_GIVING_UP:
        with suppress(NotFound):
            ON_GIVING_UP[job.kind](context, job.key)
    with context.write() as session:
        # Nothing else would ask for an errand again, and somebody's pay may hang on it.
        errand = update(Job).where(Job.kind == job.kind, Job.key == job.key, Job.project_id.is_(None))
        session.execute(errand.values(wake_at=context.clock() + ERRAND_REST_SECONDS))
    _finish(context, job, version)
