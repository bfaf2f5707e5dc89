"""Asking for background work. A job is a row, written in the transaction that makes it necessary."""

from collections.abc import Iterable

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from dispatcher.services.context import ASKED_JOBS, Context, JobRef
from dispatcher.services.time_box import GRACE_SECONDS
from dispatcher.store.tables import Batch, BatchState, Job, JobKind, Project, Worker

OVERDUE_SECONDS = 10
ACTIVE_WORKER_SECONDS = 900
NEW_ANSWERS_SHARE = 0.03
SLOTS_PER_NEW_ANSWER = 20_000
ANSWERS_PER_WORKER, SLOTS_PER_WORKER_ANSWER, SLOTS_PER_CROWD_ANSWER = 30, 4000, 1000


def ask(session: Session, project: Project, kind: JobKind, keys: Iterable[str], now: float) -> None:
    """The caller holds the project's lock. Asking again before a job has run adds no second run."""
    for job in _rows(session, kind, list(keys), project.id):
        _want(session, job, now)


def ask_errand(session: Session, kind: JobKind, key: str, now: float, at: float | None = None) -> None:
    """Ask for a call to another system, at once or by the time `at`. No project waits for it.

    The caller holds the lock of what `key` names. An errand may run early, so it looks for itself at what is due.
    """
    [job] = _rows(session, kind, [key], None)
    if at is None or at <= now:
        _want(session, job, now)
    elif job.wake_at is None or at < job.wake_at:
        job.wake_at = at


def forget(session: Session, kind: JobKind, key: str) -> None:
    session.execute(delete(Job).where(Job.kind == kind, Job.key == key))


def wake_due(context: Context) -> None:
    now = context.clock()
    with context.read() as session:
        due = session.execute(select(Job.kind, Job.key).where(Job.wake_at <= now)).all()
    for ref in due:
        with context.write() as session:
            job = session.get(Job, tuple(ref), with_for_update=True)
            if job and job.wake_at is not None and job.wake_at <= now:
                job.wake_at = None
                _want(session, job, now)


def replan_project(session: Session, project: Project, now: float) -> None:
    ask(session, project, JobKind.PLAN_PROJECT, [project.id], now)


def outdate_plans(session: Session, project: Project, now: float) -> None:
    """The project's job asks for the workers' plans in its turn."""
    project.generation += 1
    replan_project(session, project, now)


def replan_workers(session: Session, project: Project, now: float, everybody: bool) -> None:
    """For those at work, or only those between batches. Others get the deep plan when they come back."""
    active = select(Worker.id).where(Worker.project_id == project.id, Worker.seen_at > now - ACTIVE_WORKER_SECONDS)
    if not everybody:
        active = active.where(~exists().where(Batch.worker_id == Worker.id, Batch.state == BatchState.OPEN))
    ask(session, project, JobKind.PLAN_WORKER, session.scalars(active), now)


def answers_per_fit(project: Project) -> int:
    """How many new answers are worth a pass over the archive. A crowd gives them faster, so it needs more."""
    if project.outcome:
        return 1
    others_at_work = max(project.leased_ms / 1000 / (project.batch_seconds + GRACE_SECONDS) - 1, 0)
    for_each = max(ANSWERS_PER_WORKER, project.slots / SLOTS_PER_WORKER_ANSWER)
    by_crowd = min(for_each * others_at_work, project.slots / SLOTS_PER_CROWD_ANSWER)
    return int(max(1, NEW_ANSWERS_SHARE * project.answers, project.slots / SLOTS_PER_NEW_ANSWER, by_crowd))


def is_fit_due(project: Project) -> bool:
    return project.answers - project.learned_at >= (answers_per_fit(project) if project.learned_at else 1)


def learn_if_due(session: Session, project: Project, now: float) -> None:
    if is_fit_due(project):
        project.learned_at = project.answers
        replan_project(session, project, now)


def ensure(session: Session, project: Project, kind: JobKind, key: str, now: float) -> None:
    """Ask for a job unless it is pending already."""
    if session.scalar(select(Job.due_at).where(Job.kind == kind, Job.key == key)) is None:
        ask(session, project, kind, [key], now)


def pending(session: Session, project_id: str) -> list[JobRef]:
    rows = session.execute(select(Job.kind, Job.key).where(Job.project_id == project_id, Job.due_at.is_not(None)))
    return [JobRef(*row) for row in rows]


def pending_of(context: Context, project_id: str) -> list[JobRef]:
    with context.read() as session:
        return pending(session, project_id)


def _rows(session: Session, kind: JobKind, keys: list[str], project_id: str | None) -> list[Job]:
    found = session.scalars(select(Job).where(Job.kind == kind, Job.key.in_(keys)).with_for_update())
    rows = {job.key: job for job in found}
    wanted = [rows.get(key) or Job(kind=kind, key=key, project_id=project_id, wanted=0) for key in keys]
    session.add_all(wanted)
    return wanted


def _want(session: Session, job: Job, now: float) -> None:
    job.wanted += 1
    if job.due_at is None:
        job.asked_at, job.due_at = now, now + OVERDUE_SECONDS
        # A job that is already pending has had its nudge, and its runner looks again before it stops.
        session.info.setdefault(ASKED_JOBS, []).append(JobRef(job.kind, job.key))
