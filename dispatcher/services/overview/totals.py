"""A project at a glance."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import func, select

from dispatcher.services import jobs, time_box
from dispatcher.services.context import Context
from dispatcher.store.tables import Batch, BatchState, Problem, Project, ProjectState, Recording, Worker


class Phase(StrEnum):
    NO_BUDGET = "no_budget"
    OPEN = "open"
    PAUSED = "paused"
    BUDGET_SPENT = "budget_spent"
    FINISHED = "finished"
    TARGET_REACHED = "target_reached"
    INCOMPLETE = "incomplete"
    CLOSED = "closed"


@dataclass(frozen=True)
class Totals:
    by_state: Counter[str]
    """How many recordings are in each state."""
    words: int
    audio_seconds: float
    workers: int
    at_work: int
    """Workers who hold a batch."""
    answers: int
    problems: int
    pending_jobs: int

    @property
    def recordings(self) -> int:
        return self.by_state.total()


def phase(project: Project) -> Phase:
    if project.state != ProjectState.OPEN:
        return Phase(project.state)
    if project.outcome:
        return Phase(project.outcome)
    if project.reserved_ms or time_box.next_box(project):
        return Phase.OPEN
    return Phase.BUDGET_SPENT if project.spent_ms else Phase.NO_BUDGET


def of_project(context: Context, project_id: str) -> Totals:
    recordings = (
        select(Recording.state, func.count(), func.sum(Recording.words), func.sum(Recording.seconds))
        .where(Recording.project_id == project_id)
        .group_by(Recording.state)
    )
    crowd = select(func.count(), func.sum(Worker.answers)).where(Worker.project_id == project_id)
    holding = select(func.count()).where(Batch.project_id == project_id, Batch.state == BatchState.OPEN)
    reported = select(func.count()).join_from(Problem, Worker).where(Worker.project_id == project_id)
    with context.read() as session:
        groups = session.execute(recordings).all()
        workers, answers = session.execute(crowd).one()
        return Totals(
            by_state=Counter({state: count for state, count, _, _ in groups}),
            words=sum(int(words) for _, _, words, _ in groups),
            audio_seconds=sum(seconds for _, _, _, seconds in groups),
            workers=workers,
            at_work=session.execute(holding).scalar_one(),
            answers=int(answers or 0),
            problems=session.execute(reported).scalar_one(),
            pending_jobs=len(jobs.pending(session, project_id)),
        )
