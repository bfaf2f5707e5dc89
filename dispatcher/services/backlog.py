"""How far behind the background work is, over all projects."""

from dataclasses import dataclass

from sqlalchemy import func, select

from dispatcher.services.context import Context
from dispatcher.store.tables import Batch, BatchState, Erasure, Job, JobKind, Plan, Worker


@dataclass(frozen=True)
class Backlog:
    jobs: dict[str, int]
    """Pending, by kind."""
    oldest_seconds: dict[str, float]
    stale_answers: int
    """Of the workers whose new plan is pending, the most answers that the one in use knows nothing of."""
    open_batches: int
    erasures: int


def measure(context: Context) -> Backlog:
    now, pending = context.clock(), Job.due_at.is_not(None)
    by_kind = select(Job.kind, func.count(), func.min(func.coalesce(Job.asked_at, now))).where(pending)
    stale = (
        select(func.max(Worker.answers - func.coalesce(Plan.answers, 0)))
        .join_from(Job, Worker, Job.key == Worker.id)
        .outerjoin(Plan, Plan.owner_id == Worker.id)
        .where(pending, Job.kind == JobKind.PLAN_WORKER)
    )
    with context.read() as session:
        rows = session.execute(by_kind.group_by(Job.kind)).all()
        return Backlog(
            jobs={kind: count for kind, count, _ in rows},
            oldest_seconds={kind: max(now - asked_at, 0) for kind, _, asked_at in rows},
            stale_answers=session.scalar(stale) or 0,
            open_batches=session.scalar(select(func.count()).where(Batch.state == BatchState.OPEN)) or 0,
            erasures=session.scalar(select(func.count()).where(Erasure.overdue)) or 0,
        )
