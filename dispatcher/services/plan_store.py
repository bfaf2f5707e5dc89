"""Finished plans. An older one never replaces a newer one."""

import io
import threading
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import NotFound
from dispatcher.services.context import Context
from dispatcher.store.tables import Plan, Project

CACHED_BYTES = 128 << 20

Arrays = dict[str, NDArray[Any]]
"""Every plan has `segments`. The deep plan also has `samples`, the crowd's cost `grid`, the arrays
of a `learning.Survey`, and the `spellings` of terms."""


def packed(**arrays: Any) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpacked(stored: bytes) -> Arrays:
    with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
        return dict(arrays)


def save(context: Context, project_id: str, owner_id: str, version: int, **columns: Any) -> bool:
    """Says whether no newer plan is there. Answers go on meanwhile, since the project is only kept from deletion."""
    with context.write() as session:
        kept = select(Project.id).where(Project.id == project_id).with_for_update(read=True, key_share=True)
        if not session.scalar(kept):
            raise NotFound("no such project")
        plan = session.get(Plan, owner_id, with_for_update=True)
        plan = plan or Plan(owner_id=owner_id, project_id=project_id, version=0)
        if plan.version < version:
            for name, value in (columns | {"version": version}).items():
                setattr(plan, name, value)
            session.add(plan)
        return plan.version == version


def _size(arrays: Arrays) -> int:
    return 1000 + sum(array.nbytes for array in arrays.values())


# With a condition, threads that miss together wait for one reading.
@cached(
    LRUCache(CACHED_BYTES, getsizeof=_size),
    key=lambda _, plan: (plan.owner_id, plan.version),
    condition=threading.Condition(),
)
def arrays_of(session: Session, plan: Plan) -> Arrays:
    if (stored := session.scalar(select(Plan.arrays).where(Plan.owner_id == plan.owner_id))) is None:
        raise NotFound("the plan has just been deleted")
    return unpacked(stored)


def budget_curve(context: Context, project_id: str) -> list[list[float]]:
    """Estimated [seconds, errors removed] for budgets spent on the words that are still open."""
    with context.read() as session:
        return session.scalar(select(Plan.curve).where(Plan.owner_id == project_id)) or []
