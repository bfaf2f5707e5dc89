"""The numbers behind the charts. They are hashable, and equal for as long as nothing happens."""

from dataclasses import dataclass
from itertools import accumulate
from statistics import median

import numpy as np
from sqlalchemy import ColumnElement, func, select

from dispatcher.services import plan_store
from dispatcher.services.context import Context
from dispatcher.services.overview.listings import live_changes
from dispatcher.store.tables import Answer, ChangeRow, Project, Recording, Segment, Worker
from dispatcher.transcripts.changes import MACHINES

TIME_STEPS = 120
RECENT_ANSWERS = 500

Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Forecast:
    points: Points
    """Estimated (further seconds, errors removed), for the words that are still open."""
    free_seconds: float

    def __bool__(self) -> bool:
        return bool(self.points) and self.most_errors > 0

    @property
    def most_errors(self) -> float:
        return self.points[-1][1]

    @property
    def most_seconds(self) -> float:
        return self.points[-1][0]

    def errors_for(self, further_seconds: float) -> float:
        seconds, errors = np.array(self.points).T
        return float(np.interp(further_seconds, seconds, errors))

    def seconds_for(self, share_of_errors: float) -> float:
        seconds, errors = np.array(self.points).T
        return float(np.interp(share_of_errors * self.most_errors, errors, seconds))


@dataclass(frozen=True)
class Progress:
    points: Points
    """(seconds since the first change, changes that people have proposed so far)."""
    by_machines: int = 0

    def __bool__(self) -> bool:
        return bool(self.points)

    @property
    def changes(self) -> int:
        return int(self.points[-1][1]) if self.points else 0


@dataclass(frozen=True)
class Timings:
    points: Points
    """(predicted seconds, actual seconds) of the latest answers."""

    def __bool__(self) -> bool:
        return bool(self.points)

    @property
    def median_ratio(self) -> float:
        return median(actual / predicted for predicted, actual in self.points)


def forecast(context: Context, project: Project) -> Forecast:
    curve = plan_store.budget_curve(context, project.id)
    return Forecast(tuple((seconds, errors) for seconds, errors in curve), project.free_ms / 1000)


def progress(context: Context, project: Project) -> Progress:
    own: ColumnElement[bool] = ChangeRow.recording_id.in_(
        select(Recording.id).where(Recording.project_id == project.id)
    )
    with context.read() as session:
        by_machines = session.execute(
            live_changes(func.count()).where(own, ChangeRow.source.in_(MACHINES))
        ).scalar_one()
        own &= ChangeRow.source.not_in(MACHINES)
        span = select(func.min(ChangeRow.created_at), func.max(ChangeRow.created_at)).where(own)
        first, last = session.execute(span).one()
        if first is None:
            return Progress((), by_machines)
        step = func.floor((ChangeRow.created_at - first) / max((last - first) / TIME_STEPS, 1.0))
        made = live_changes(ChangeRow.created_at, step.label("step")).where(own).subquery()
        steps = session.execute(
            select(func.max(made.c.created_at), func.count()).group_by(made.c.step).order_by(made.c.step)
        ).all()
    totals = accumulate(count for _, count in steps)
    return Progress(tuple((when - first, total) for (when, _), total in zip(steps, totals, strict=True)), by_machines)


def project_timings(context: Context, project: Project) -> Timings:
    return _timings(context, Answer.worker_id.in_(select(Worker.id).where(Worker.project_id == project.id)))


def worker_timings(context: Context, worker: Worker) -> Timings:
    return _timings(context, Answer.worker_id == worker.id)


def _timings(context: Context, whose: ColumnElement[bool]) -> Timings:
    # The ids come from an index alone; only the chosen answers are then read.
    latest = select(Answer.id).where(whose).order_by(Answer.id.desc()).limit(RECENT_ANSWERS).correlate(None)
    query = (
        select(Segment.predicted_seconds, Answer.reported_ms)
        .join_from(Answer, Segment)
        .where(Answer.id.in_(latest), ~Answer.replaced, Answer.reported_ms > 0, Segment.predicted_seconds > 0)
        .order_by(Answer.id)
    )
    with context.read() as session:
        return Timings(tuple((predicted, ms / 1000) for predicted, ms in session.execute(query)))
