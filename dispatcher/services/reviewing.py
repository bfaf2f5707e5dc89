"""The review queue: the changes that were held back. Each process keeps a recording's until they may differ."""

import threading
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from cachetools import LRUCache
from msgspec.structs import replace
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.quality import settling
from dispatcher.services import change_sets, corrections, drafts, reweighing
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page
from dispatcher.store.tables import Project, Recording
from dispatcher.transcripts.changes import HELD, MACHINES, Change

CACHED_CHANGES = 100_000


class _Kept(NamedTuple):
    stamp: Hashable
    places: dict[bool, list[list[Change]]]
    """The rival texts for each place: the machines' under True, and people's under False."""
    authors: Mapping[str, str]


def _size(kept: _Kept) -> int:
    return min(sum(map(len, kept.places.values())) + 1, CACHED_CHANGES)


_kept: LRUCache[Hashable, _Kept] = LRUCache(CACHED_CHANGES, _size)
_lock = threading.Lock()


def review_queue(
    context: Context, project: Project, page: int = 1, per_page: int = PER_PAGE, machines: bool = False
) -> Page[corrections.ListedChange]:
    """One change for each place, with its rivals: people's, or else the machines'. The most valuable come first."""
    with context.read() as session:
        own = select(Recording).where(Recording.project_id == project.id).order_by(Recording.first_slot)
        recordings = session.scalars(own).all()
        kept = _by_recording(session, project, recordings)
        queue = [(rivals, row) for row in recordings for rivals in kept[row.id].places[machines]]
        queue.sort(key=lambda pair: -pair[0][0].chance * pair[0][0].errors * pair[1].priority)
        shown = []
        for rivals, row in queue[(page - 1) * per_page :][:per_page]:
            first, *others = corrections.described(row, drafts.load(session, row.id), rivals, kept[row.id].authors)
            shown.append(replace(first, rivals=others))
    return Page(shown, len(queue), page, per_page)


def _by_recording(session: Session, project: Project, recordings: Sequence[Recording]) -> dict[str, _Kept]:
    stamps = reweighing.stamps(session, project, recordings)
    with _lock:
        kept = {r.id: found for r in recordings if (found := _kept.get((r.id, r.draft_version)))}
    if stale := [r for r in recordings if r.id not in kept or kept[r.id].stamp != stamps[r.id]]:
        change_set = reweighing.load(session, project, stale)
        weighed, authors = change_sets.weigh(project, change_set), change_set.authors
        for r in stale:
            held = [change for change in weighed.get(r.id, ()) if change.status == HELD]
            places = {key: settling.places(c for c in held if (c.source in MACHINES) == key) for key in (False, True)}
            with _lock:
                _kept[r.id, r.draft_version] = kept[r.id] = _Kept(stamps[r.id], places, authors)
    return kept
