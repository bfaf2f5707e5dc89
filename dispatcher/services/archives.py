"""A project's pieces, which take long to cut. Each process keeps the latest of each project."""

import threading
from collections.abc import Callable, Sequence, Sized
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache
from sqlalchemy.orm import Session

from dispatcher.planning.pieces import Pieces, concatenate, gap_parts
from dispatcher.planning.shortlist import Archive
from dispatcher.screening.gross_errors import FOR_LISTENERS, GrossError
from dispatcher.services import describing, drafts, learning, plan_store
from dispatcher.store.tables import Plan, Project, Recording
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
    blocks = []
    for recording in learning.ready(session, project):
        draft, gross = drafts.load(session, recording.id), drafts.gross_errors(session, recording)
        own = describing.pieces_of(draft, recording.seconds, recording.priority)
        if recording.check_all:
            own = own.in_whole_phrases(phrase_bounds(draft)[:-1])
        blocks.append(_with_gross_errors(own, gross, recording).at_slot(recording.first_slot))
        if parts := drafts.parts_among(gross):
            start, end, words = np.array([(part.start, part.end, part.spoken_words) for part in parts]).T
            blocks.append(gap_parts(recording.first_part_slot, start, end, words, recording.priority))
    blocks = sorted((block for block in blocks if len(block)), key=lambda block: block.first_slot[0])
    return concatenate(blocks) if blocks else None


def _with_gross_errors(own: Pieces, gross: Sequence[GrossError], recording: Recording) -> Pieces:
    """Each that a listener can mend is a segment by itself. The rest are left out, as are gaps that go in parts."""
    keep = (own.words > 0) | ((own.end > 0) & (own.start < recording.seconds))
    start, end, joins, is_gross = own.start.copy(), own.end.copy(), np.append(own.joins, False), own.gross.copy()
    for error in gross:
        if error.first_word == error.end_word:
            gap = slice(*np.searchsorted(own.first_slot, (2 * error.first_word, 2 * error.first_word + 1)))
            keep[gap] = own.words[gap] > 0
            continue
        first, stop = np.searchsorted(own.end_slot, (2 * error.first_word + 1, 2 * error.end_word), "right")
        if error.kind in FOR_LISTENERS:
            is_gross[first:stop], joins[first:stop] = True, True
            joins[[first, stop]], start[first], end[stop - 1] = False, error.start, error.end
        else:
            keep[first:stop] = False
        # The pause between two parts of one gross error is in the clip of one of them.
        if first > 1 and not own.words[first - 1] and is_gross[first - 2] and end[first - 2] >= error.start:
            keep[first - 1] = False
    marked = replace(own, start=start, end=end, joins=joins[:-1], gross=is_gross, required=own.required | is_gross)
    return marked.where(keep) if gross or not keep.all() else own
