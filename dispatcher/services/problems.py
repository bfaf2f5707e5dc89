"""Problems that workers report to the requester."""

from dataclasses import dataclass

from sqlalchemy import select

from dispatcher.errors import Conflict
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.services.shown import own_segment
from dispatcher.store.tables import Problem, Recording, Segment, Worker

MOST_PER_WORKER = 50


@dataclass(frozen=True)
class Report:
    problem: Problem
    external_id: str
    recording_id: str | None
    recording: str | None
    start: float | None


def report(context: Context, worker: Worker, text: str, segment_id: str | None = None) -> None:
    """The same words about the same segment are kept once, so this is repeatable."""
    with context.locked(worker.project_id) as (session, _):
        if segment_id:
            own_segment(session, worker, segment_id)
        earlier = session.execute(select(Problem.text, Problem.segment_id).where(Problem.worker_id == worker.id)).all()
        if (text, segment_id) in earlier:
            return
        if len(earlier) >= MOST_PER_WORKER:
            raise Conflict(f"a worker can report at most {MOST_PER_WORKER} problems")
        session.add(Problem(worker_id=worker.id, segment_id=segment_id, text=text, created_at=context.clock()))


def listing(
    context: Context, project_id: str, worker_id: str | None = None, page: int = 1, per_page: int = PER_PAGE
) -> Page[Report]:
    """The newest first."""
    query = select(Problem.id).join(Worker).where(Worker.project_id == project_id).order_by(Problem.id.desc())
    found = page_of(context, query.where(Worker.id == worker_id) if worker_id else query, page, per_page)
    details = (
        select(Problem, Worker.external_id, Recording.id, Recording.name, Segment.start)
        .join_from(Problem, Worker)
        .outerjoin(Segment, Segment.id == Problem.segment_id)
        .outerjoin(Recording, Recording.id == Segment.recording_id)
        .where(Problem.id.in_(found.items))
        .order_by(Problem.id.desc())
    )
    with context.read() as session:
        return Page([Report(*row) for row in session.execute(details)], found.total, page, per_page)
