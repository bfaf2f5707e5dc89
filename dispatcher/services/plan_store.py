"""Finished plans. An older one never replaces a newer one."""

import io
import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache, cached
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.planning.pieces import Segments
from dispatcher.services.context import Context
from dispatcher.store.tables import Plan, Project

CACHED_SEGMENTS = 500_000


def save(
    context: Context,
    seen: Project,
    owner_id: str,
    version: int,
    segments: Segments,
    answers: int = 0,
    curve: Sequence[tuple[float, float]] = (),
) -> None:
    """`seen` is the project as it stood when planning began."""
    packed = io.BytesIO()
    np.save(packed, segments, allow_pickle=False)
    with context.locked(seen.id) as (session, _):
        plan = session.get(Plan, owner_id) or Plan(owner_id=owner_id, project_id=seen.id, version=0)
        if plan.version < version:
            plan.version, plan.generation, plan.claims_version = version, seen.generation, seen.claims_version
            plan.segments, plan.answers, plan.curve = packed.getvalue(), answers, list(curve)
            session.add(plan)


@cached(
    LRUCache(CACHED_SEGMENTS, getsizeof=lambda segments: len(segments) + 1),
    key=lambda _, plan: (plan.owner_id, plan.version),
    lock=threading.Lock(),
)
def segments_of(session: Session, plan: Plan) -> Segments:
    packed = session.execute(select(Plan.segments).where(Plan.owner_id == plan.owner_id)).scalar_one()
    return np.load(io.BytesIO(packed), allow_pickle=False)


def budget_curve(context: Context, project_id: str) -> list[list[float]]:
    """Estimated [seconds, errors removed] for budgets spent on the words that are still open."""
    with context.read() as session:
        return session.scalar(select(Plan.curve).where(Plan.owner_id == project_id)) or []
