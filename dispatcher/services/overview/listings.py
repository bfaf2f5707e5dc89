"""Pages of projects, recordings and workers, with the figures that their rows show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from dispatcher.quality import weighing
from dispatcher.quality.trust import Record
from dispatcher.services import records
from dispatcher.services.context import Context
from dispatcher.services.paging import Page, page_of
from dispatcher.services.recordings import ORDERS
from dispatcher.store.tables import Answer, ChangeRow, Project, Recording, Requester, Segment, Worker
from dispatcher.transcripts.changes import MACHINES

PER_PAGE = 25

SEGMENT_WORDS = Segment.end_slot // 2 - Segment.first_slot // 2

Row = TypeVar("Row")


@dataclass(frozen=True)
class ProjectRow:
    project: Project
    recordings: int
    workers: int


@dataclass(frozen=True)
class RecordingRow:
    recording: Recording
    changes: int


@dataclass(frozen=True)
class WorkerRow:
    """The figures are sums over the worker's answers, leaving out those that they revised."""

    worker: Worker
    record: Record | None
    """None where every answer is believed."""
    changes: int
    words: int = 0
    actual_seconds: float = 0.0
    predicted_seconds: float = 0.0

    @property
    def words_per_minute(self) -> float | None:
        return 60 * self.words / self.actual_seconds if self.actual_seconds else None

    @property
    def actual_over_predicted(self) -> float | None:
        return self.actual_seconds / self.predicted_seconds if self.predicted_seconds else None


def projects(context: Context, requester: Requester, search: str = "", page: int = 1) -> Page[ProjectRow]:
    """The newest first."""
    query = select(Project).where(Project.requester_id == requester.id, _like(Project.name, search))
    found = _page(context, query.order_by(Project.created_at.desc(), Project.id), page, PER_PAGE)
    with context.read() as session:
        recording_counts, worker_counts = (
            _by(session, table.project_id, found.items, select(func.count()).select_from(table))
            for table in (Recording, Worker)
        )
    return _with(found, [ProjectRow(p, recording_counts.get(p.id, 0), worker_counts.get(p.id, 0)) for p in found.items])


def recordings(
    context: Context, project_id: str, search: str = "", page: int = 1, state: str = "", per_page: int = PER_PAGE
) -> Page[RecordingRow]:
    """The worst first."""
    query = select(Recording).where(Recording.project_id == project_id, _like(Recording.name, search))
    if state:
        query = query.where(Recording.state == state)
    found = _page(context, query.order_by(*ORDERS["worst"]), page, per_page)
    with context.read() as session:
        changes = _by(session, ChangeRow.recording_id, found.items, live_changes(func.count()))
    return _with(found, [RecordingRow(r, changes.get(r.id, 0)) for r in found.items])


def workers(context: Context, project: Project, search: str = "", page: int = 1) -> Page[WorkerRow]:
    """In the order in which they joined, so that rows stay put while they work."""
    query = select(Worker).where(Worker.project_id == project.id, _like(Worker.external_id, search))
    found = _page(context, query.order_by(Worker.created_at, Worker.external_id), page, PER_PAGE)
    return _with(found, worker_rows(context, project, found.items))


def busiest_workers(context: Context, project: Project, count: int) -> list[WorkerRow]:
    query = select(Worker).where(Worker.project_id == project.id)
    with context.read() as session:
        found = session.scalars(query.order_by(Worker.answers.desc(), Worker.external_id).limit(count)).all()
    return worker_rows(context, project, found)


def worker_rows(context: Context, project: Project, chosen: Sequence[Worker]) -> list[WorkerRow]:
    sums = (
        select(
            Answer.worker_id, func.sum(SEGMENT_WORDS), func.sum(Answer.reported_ms), func.sum(Segment.predicted_seconds)
        )
        .join_from(Answer, Segment)
        .where(Answer.worker_id.in_([worker.id for worker in chosen]), ~Answer.replaced)
        .group_by(Answer.worker_id)
    )
    with context.read() as session:
        changes = _by(session, Answer.worker_id, chosen, live_changes(func.count()))
        work = {key: (int(words), int(ms) / 1000, predicted) for key, words, ms, predicted in session.execute(sums)}
    measured = dict(zip(chosen, records.measured(project, chosen), strict=True)) if project.quality_checks else {}
    return [WorkerRow(w, measured.get(w), changes.get(w.id, 0), *work.get(w.id, ())) for w in chosen]


def live_changes(*columns: Any) -> Select[Any]:
    """Over the changes proposed, less those undone or revised and the machines' mere suggestions.

    Which of them are applied takes weighing to tell.
    """
    sure = ChangeRow.approved | (~ChangeRow.withdrawn & (ChangeRow.plausibility > weighing.MARGIN))
    return (
        select(*columns)
        .select_from(ChangeRow)
        .outerjoin(Answer, ChangeRow.answer_id == Answer.id)
        .where(~ChangeRow.undone, Answer.replaced.is_not(True), ChangeRow.source.not_in(MACHINES) | sure)
    )


def _like(name: InstrumentedAttribute[str], search: str) -> ColumnElement[bool]:
    return name.icontains(search, autoescape=True)


def _page(context: Context, query: Select[Any], page: int, per_page: int) -> Page[Any]:
    """A page past the end, as after deleting its only row, is the last page."""
    found = page_of(context, query, page, per_page)
    last = max(1, math.ceil(found.total / per_page))
    return found if page <= last else page_of(context, query, last, per_page)


def _with(found: Page[Any], rows: list[Row]) -> Page[Row]:
    return Page(rows, found.total, found.page, found.per_page)


def _by(session: Session, key: InstrumentedAttribute[str], rows: Sequence[Any], total: Select[Any]) -> dict[str, int]:
    """One total for each of the rows that has any, by id."""
    query = total.add_columns(key).where(key.in_([row.id for row in rows])).group_by(key)
    return {row_id: int(value) for value, row_id in session.execute(query)}
