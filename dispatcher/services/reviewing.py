"""The review queue: the changes that were held back. Each process keeps a recording's until they may differ."""

import threading
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from cachetools import LRUCache
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.services import believing, corrections, drafts, reweighing
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page
from dispatcher.store.tables import MACHINES, Project, Recording

CACHED_CHANGES = 100_000


class _Held(NamedTuple):
    errors_removed: float
    by_machine: bool
    weighed: believing.Weighed


class _Kept(NamedTuple):
    stamp: Hashable
    held: list[_Held]
    authors: Mapping[str, str]


_kept: LRUCache[Hashable, _Kept] = LRUCache(CACHED_CHANGES, lambda kept: min(len(kept.held) + 1, CACHED_CHANGES))
_lock = threading.Lock()


def review_queue(
    context: Context, project: Project, page: int = 1, per_page: int = PER_PAGE, machines: bool = False
) -> Page[corrections.Proposal]:
    """People's changes, or else the machines', those likely to remove the most errors first."""
    with context.read() as session:
        own = select(Recording).where(Recording.project_id == project.id).order_by(Recording.first_slot)
        recordings = session.scalars(own).all()
        kept = _by_recording(session, project, recordings)
        queue = [(item, row) for row in recordings for item in kept[row.id].held if item.by_machine == machines]
        queue.sort(key=lambda pair: -pair[0].errors_removed * pair[1].priority)
        shown = []
        for item, row in queue[(page - 1) * per_page :][:per_page]:
            shown += corrections.described(row, drafts.load(session, row.id), kept[row.id].authors, [item.weighed])
    return Page(shown, len(queue), page, per_page)


def _by_recording(session: Session, project: Project, recordings: Sequence[Recording]) -> dict[str, _Kept]:
    stamps = reweighing.stamps(session, project, recordings)
    with _lock:
        kept = {r.id: found for r in recordings if (found := _kept.get((r.id, r.draft_version)))}
    if stale := [r for r in recordings if r.id not in kept or kept[r.id].stamp != stamps[r.id]]:
        hearing = reweighing.hear(session, project, stale)
        weighed, authors = believing.weigh(project, hearing), corrections.authors(hearing)
        for r in stale:
            held = [
                _Held(item.chance * item.change.errors, item.change.source in MACHINES, item)
                for item in weighed.get(r.id, ())
                if item.status == believing.HELD
            ]
            with _lock:
                _kept[r.id, r.draft_version] = kept[r.id] = _Kept(stamps[r.id], held, authors)
    return kept
