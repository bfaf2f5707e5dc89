"""Which slots of a project are taken: leased, answered, withheld, or settled by the requester.

Each process keeps a count per slot, and brings it up to date from the end of the log of claims.
"""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dispatcher.store.tables import Answer, Claim, Project, Recording, RecordingState, Segment

CACHED_PROJECTS = 64

Span = tuple[int, int]

SEGMENT_SPAN = (
    func.coalesce(Segment.part_slot, Recording.first_slot + Segment.first_slot).label("first_claimed"),
    func.coalesce(Segment.part_slot + 1, Recording.first_slot + Segment.end_slot).label("end_claimed"),
)
"""In the project's numbering."""
OFFSET_TOLERANCE_SECONDS = 1.0
MISHEARD = (
    (Recording.state != RecordingState.READY)
    | (Segment.audio_version != Recording.audio_version)
    | (func.abs(Segment.offset_seconds - Recording.offset_seconds) > OFFSET_TOLERANCE_SECONDS)
)
"""Of a segment: its clip was not the audio of its words, as far as is known now."""


@dataclass
class _Counts:
    version: int = 0
    per_slot: NDArray[np.int16] = field(default_factory=lambda: np.zeros(0, np.int16))
    lock: threading.Lock = field(default_factory=threading.Lock)


@cached(LRUCache(CACHED_PROJECTS), lock=threading.Lock())
def _counts(project_id: str) -> _Counts:
    return _Counts()


def take(session: Session, project: Project, spans: Iterable[Span]) -> None:
    _append(session, project, spans, 1)


def release(session: Session, project: Project, spans: Iterable[Span]) -> None:
    _append(session, project, spans, -1)


def taken(session: Session, project: Project) -> NDArray[np.bool_]:
    """A flag per slot, at least as new as `project`.

    Never call this after `take` or `release` in one transaction: a rollback would leave the counts wrong.
    """
    counts = _counts(project.id)
    with counts.lock:
        if len(counts.per_slot) < project.slots:
            counts.per_slot = np.pad(counts.per_slot, (0, project.slots - len(counts.per_slot)))
        if counts.version < project.claims_version:
            newer = select(Claim.step, Claim.spans).where(
                Claim.project_id == project.id, Claim.version.between(counts.version + 1, project.claims_version)
            )
            for step, spans in session.execute(newer).all():
                for first, end in spans:
                    counts.per_slot[first:end] += step
            counts.version = project.claims_version
        return counts.per_slot > 0


def are_free(session: Session, project: Project, spans: Iterable[Span]) -> bool:
    closed = taken(session, project)
    return not any(closed[first:end].any() for first, end in spans)


def closed_to(session: Session, project: Project, worker_id: str) -> NDArray[np.bool_]:
    """What is taken, and what is open for a second opinion that this worker cannot give."""
    closed = taken(session, project)
    own = (
        select(*SEGMENT_SPAN)
        .join_from(Answer, Segment)
        .join(Recording)
        .where(Answer.worker_id == worker_id, Segment.reopened, ~MISHEARD)
    )
    for first, end in session.execute(own):
        closed[first:end] = True
    return closed


def _append(session: Session, project: Project, spans: Iterable[Span], step: int) -> None:
    if pairs := [[int(first), int(end)] for first, end in spans]:
        project.claims_version += 1
        session.add(Claim(project_id=project.id, version=project.claims_version, step=step, spans=pairs))
