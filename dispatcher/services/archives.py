"""A project's pieces, which take long to cut. Each process keeps the latest of each project."""

import threading
from collections.abc import Callable, Sized
from typing import Any, TypeVar

from cachetools import LRUCache
from sqlalchemy.orm import Session

from dispatcher.planning.pieces import Pieces, concatenate
from dispatcher.planning.shortlist import Archive
from dispatcher.services import describing, drafts, learning, plan_store
from dispatcher.store.tables import Plan, Project
from dispatcher.transcripts.phrases import phrase_bounds

CACHED_PIECES = 2_400_000

Kept = TypeVar("Kept", bound=Sized | None)
Shelf = LRUCache[str, tuple[int, Any]]


def _size(kept: tuple[int, Any]) -> int:
    return min(len(kept[1] or ()) + 1, CACHED_PIECES)


_pieces: Shelf = LRUCache(CACHED_PIECES, _size)
_archives: Shelf = LRUCache(CACHED_PIECES, _size)
_lock = threading.Lock()


def pieces(session: Session, project: Project) -> Pieces | None:
    return _latest(_pieces, project.id, project.generation, lambda: _cut(session, project))


def under(session: Session, project: Project, behind: Plan) -> Archive | None:
    """With the errors that the deep plan expects. What is imported after that plan waits for the next one."""

    def scored() -> Archive | None:
        known, removable = pieces(session, project), plan_store.arrays_of(session, behind)["removable"]
        if known and known.end_slot[-1] > len(removable):
            known = known.where(known.end_slot <= len(removable))
        return Archive(known.with_errors(removable)) if known else None

    return _latest(_archives, project.id, behind.version, scored)


def _latest(shelf: Shelf, project_id: str, version: int, make: Callable[[], Kept]) -> Kept:
    with _lock:
        kept = shelf.get(project_id)
    if kept is None or kept[0] != version:
        kept = version, make()
        with _lock:
            shelf[project_id] = kept
    found: Kept = kept[1]
    return found


def _cut(session: Session, project: Project) -> Pieces | None:
    parts = []
    for recording in learning.ready(session, project):
        draft = drafts.load(session, recording.id)
        own = describing.pieces_of(draft, recording.seconds, recording.priority)
        if recording.check_all:
            own = own.in_whole_phrases(phrase_bounds(draft)[:-1])
        parts.append(own.at_slot(recording.first_slot))
    return concatenate(parts) if parts else None
