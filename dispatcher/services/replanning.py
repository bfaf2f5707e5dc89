"""The planning jobs: one worker's plan after each batch, and the project's deep plan behind it."""

import threading

import numpy as np
from cachetools import LRUCache, cached
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.planning import cost_model, plans
from dispatcher.planning.costs import PRIOR
from dispatcher.planning.pieces import SEGMENT, Pieces, concatenate, cut_pieces
from dispatcher.services import claims, drafts, plan_store, preview
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.time_box import GRACE_SECONDS
from dispatcher.store.tables import Answer, Project, Recording, RecordingState, Segment, Worker
from dispatcher.transcripts.phrases import phrase_bounds

WORKER_PLAN_SEGMENTS = 400
DEEP_PLAN_SEGMENTS = 50_000
CACHED_PIECES = 3_000_000


def plan_worker(context: Context, worker_id: str, version: int) -> None:
    with context.read() as session:
        worker = existing(session, Worker, worker_id)
        project = existing(session, Project, worker.project_id)
        pieces, answered = open_pieces(session, project), timings(session, worker_id)
    segments = np.zeros(0, SEGMENT)
    if pieces:
        segments = plans.plan(pieces, cost_model.expected_seconds(answered), _budget(project), GRACE_SECONDS)
    plan_store.save(context, project, worker_id, version, segments[:WORKER_PLAN_SEGMENTS], worker.answers)


def plan_project(context: Context, project_id: str, version: int) -> None:
    with context.read() as session:
        project = existing(session, Project, project_id)
        pieces = open_pieces(session, project)
    segments, curve = np.zeros(0, SEGMENT), []
    if pieces:
        segments = plans.plan(pieces, PRIOR.grid(), _budget(project), GRACE_SECONDS)
        curve = plans.budget_curve(pieces, PRIOR.grid())
    plan_store.save(context, project, project_id, version, segments[:DEEP_PLAN_SEGMENTS], curve=curve)


def timings(session: Session, worker_id: str) -> cost_model.Timings:
    recent = (
        select(
            Segment.end_slot // 2 - Segment.first_slot // 2,
            Segment.end - Segment.start,
            Segment.confidence,
            Answer.reported_ms,
        )
        .join(Answer)
        .where(Answer.worker_id == worker_id, ~Answer.replaced)
        .order_by(Answer.id.desc())
        .limit(cost_model.RECENT_ANSWERS)
    )
    rows = np.array([tuple(row) for row in session.execute(recent)], np.float64).reshape(-1, 4)
    words, audio_seconds, confidence, reported_ms = rows[::-1].T
    return cost_model.Timings(words, audio_seconds, confidence, reported_ms / 1000)


def open_pieces(session: Session, project: Project) -> Pieces | None:
    pieces = _all_pieces(session, project)
    return pieces.outside(claims.taken(session, project)) if pieces else None


def warm_up() -> None:
    """Compile the kernels and load GPy's, so that the first real plan is as quick as the rest."""
    start = np.arange(40.0)
    pieces = cut_pieces(start, start + 0.5, np.linspace(0, 1, 40), np.zeros(40, np.int32))
    grid = cost_model.expected_seconds(cost_model.Timings(*np.ones((4, 2))))
    plans.plan(pieces, grid, 7.5)
    plans.plan(pieces.in_whole_phrases(np.arange(0, 40, 10)), grid, 7.5)


def _budget(project: Project) -> float:
    # A batch holds more than should fit, so even the last one needs a plan longer than itself.
    return max(project.free_ms / 1000, 2 * project.batch_seconds, GRACE_SECONDS)


@cached(
    LRUCache(CACHED_PIECES, getsizeof=lambda pieces: len(pieces or ()) + 1),
    key=lambda _, project: (project.id, project.generation),
    lock=threading.Lock(),
)
def _all_pieces(session: Session, project: Project) -> Pieces | None:
    ready = select(Recording).where(
        Recording.project_id == project.id,
        Recording.state == RecordingState.READY,
        Recording.first_slot < project.slots,
    )
    parts = []
    for recording in session.scalars(ready.order_by(Recording.first_slot)).all():
        draft = drafts.load(session, recording.id)
        pieces = preview.pieces_of(draft, recording.seconds, recording.priority)
        if recording.check_all:
            pieces = pieces.in_whole_phrases(phrase_bounds(draft)[:-1])
        parts.append(pieces.at_slot(recording.first_slot))
    return concatenate(parts) if parts else None
