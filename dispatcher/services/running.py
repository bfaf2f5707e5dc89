"""Running jobs: each at most once at a time, again if asked meanwhile, and again after a crash."""

import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from prometheus_client import Counter, Histogram
from sqlalchemy import Update, select, update

from dispatcher.errors import NotFound
from dispatcher.services import batches, delivering, importing, materials, milestones, recognising, replanning, stints
from dispatcher.services.adapting.job import adapt
from dispatcher.services.context import ASKED_JOBS, Context, JobRef
from dispatcher.services.jobs import OVERDUE_SECONDS, pending_of, wake_due
from dispatcher.services.prolific import following
from dispatcher.store.outages import is_outage
from dispatcher.store.tables import Job, JobKind

HOLD_SECONDS = 20
MAX_ATTEMPTS = 6
ERRAND_REST_SECONDS = 600
LONGEST_PATIENCE_SECONDS = 120

BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)
RUN_SECONDS = Histogram("earmark_job_run_seconds", "From a job's start to its end", ["kind"], buckets=BUCKETS)
LATENCY_SECONDS = Histogram("earmark_job_latency_seconds", "From asking to the end", ["kind"], buckets=BUCKETS)
FAILURES = Counter("earmark_job_failures", "Runs that raised an error", ["kind"])

Handler = Callable[[Context, str, int], None]
"""Given the job's key and the version that is wanted."""
HANDLERS: dict[str, Handler] = {
    JobKind.IMPORT: importing.import_recording,
    JobKind.LISTEN: recognising.listen,
    JobKind.READ_SCANS: materials.read_scans,
    JobKind.PLAN_PROJECT: replanning.plan_project,
    JobKind.ADAPT: adapt,
    JobKind.PLAN_WORKER: replanning.plan_worker,
    JobKind.DELIVER: delivering.deliver,
    JobKind.FOLLOW_STUDY: following.follow,
}
ON_GIVING_UP: dict[str, Callable[[Context, str], None]] = {
    JobKind.IMPORT: importing.give_up,
    JobKind.LISTEN: recognising.give_up,
    JobKind.READ_SCANS: materials.give_up,
}

log = logging.getLogger(__name__)
_running_here: set[JobRef] = set()


def run(context: Context, job: JobRef, handlers: Mapping[str, Handler] = HANDLERS) -> bool:
    """Run a job if it is pending and nobody else has it, and say whether it ran. Safe to call twice."""
    if context.stopping:
        return False
    now = context.clock()
    with context.write() as session:
        version = session.scalar(
            _update(job)
            .where(Job.wanted > Job.done, Job.held_until <= now)
            .values(held_until=now + HOLD_SECONDS, attempts=Job.attempts + 1)
            .returning(Job.wanted)
        )
    if version is None:
        return False
    _running_here.add(job)
    try:
        # What the job is about may have been deleted, and then there is nothing left to do.
        with RUN_SECONDS.labels(job.kind).time(), suppress(NotFound):
            handlers[job.kind](context, job.key, version)
    except Exception as error:
        FAILURES.labels(job.kind).inc()
        if is_outage(error):
            # It is no fault of the job's, and giving up would throw away an upload.
            with context.write() as session:
                session.execute(_update(job).where(Job.attempts > 0).values(attempts=Job.attempts - 1))
        raise
    finally:
        _running_here.discard(job)
    _finish(context, job, version, now)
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
    recognising.wait_for_step()


def sweep(context: Context) -> None:
    """Expire leases, and queue the jobs that are due or whose nudge or runner was lost. Every process may do this."""
    batches.expire_overdue(context)
    stints.expire_overdue(context)
    milestones.sweep(context)
    wake_due(context)
    _queue_overdue(context)


def keep_holds(context: Context) -> None:
    """Show that this process is still at its jobs. Another takes over those that it stops renewing."""
    for job in list(_running_here):
        with context.write() as session:
            held = _update(job).where(Job.held_until > 0)
            session.execute(held.values(held_until=context.clock() + HOLD_SECONDS))


def _queue_overdue(context: Context) -> None:
    now = context.clock()
    overdue = select(Job).where(Job.due_at <= now, Job.held_until <= now)
    with context.read() as session:
        rows = session.scalars(overdue).all()
    for row in rows:
        if row.attempts >= MAX_ATTEMPTS:
            _give_up(context, JobRef(row.kind, row.key), row.wanted)
    if rows and context.nudge:
        with context.write() as session:
            again = overdue.where(Job.attempts < MAX_ATTEMPTS).with_for_update(skip_locked=True)
            for row in session.scalars(again).all():
                # One that has waited long is more likely behind others than lost, and each message takes room.
                patience = min((now - (row.asked_at or now)) / 4, LONGEST_PATIENCE_SECONDS)
                row.due_at = now + max(OVERDUE_SECONDS * 2**row.attempts, patience)
                session.info.setdefault(ASKED_JOBS, []).append(JobRef(row.kind, row.key))


def _update(job: JobRef) -> Update:
    return update(Job).where(Job.kind == job.kind, Job.key == job.key)


def _finish(context: Context, job: JobRef, version: int, started_at: float) -> None:
    with context.write() as session:
        row = session.get(Job, job, with_for_update=True)
        if row is None:
            return
        now = context.clock()
        LATENCY_SECONDS.labels(job.kind).observe(now - (row.asked_at or started_at))
        row.done, row.attempts, row.held_until = max(row.done, version), 0, 0
        row.asked_at, row.due_at = (started_at, now + OVERDUE_SECONDS) if row.wanted > row.done else (None, None)
    if row.due_at is not None and context.nudge:
        context.nudge(job)


def _give_up(context: Context, job: JobRef, version: int) -> None:
    log.error("giving up on job %s %s after %d attempts", job.kind, job.key, MAX_ATTEMPTS)
    if job.kind in ON_GIVING_UP:
        with suppress(NotFound):
            ON_GIVING_UP[job.kind](context, job.key)
    with context.write() as session:
        # Nothing else would ask for an errand again, and somebody's pay may hang on it.
        errand = _update(job).where(Job.project_id.is_(None))
        session.execute(errand.values(wake_at=context.clock() + ERRAND_REST_SECONDS))
    _finish(context, job, version, context.clock())
