"""A project's transcripts as they stand now. Only those that may have changed are weighed and indexed again."""

import threading
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from cachetools import LRUCache
from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from dispatcher.adaptation.names.concordance import Concordance
from dispatcher.adaptation.names.wording import Applied, Wording
from dispatcher.services import believing, drafts, learning
from dispatcher.store.tables import Answer, Change, Project, Recording, Segment, Worker

CACHED_WORDS = 2_000_000
# More ids than this make a longer query than weighing the whole project.
MOST_NAMED = 500


class Standing(NamedTuple):
    recording: Recording
    concordance: Concordance


class _Kept(NamedTuple):
    stamp: Hashable
    applied: list[Applied]
    concordance: Concordance


_kept: LRUCache[Hashable, _Kept] = LRUCache(CACHED_WORDS, lambda kept: min(len(kept.concordance.wording) + 1, 10**6))
_lock = threading.Lock()


def of_project(session: Session, project: Project) -> dict[str, Standing]:
    """By recording, for those that are ready."""
    recordings = learning.ready(session, project)
    stamps = _stamps(session, project, recordings)
    with _lock:
        kept = {r.id: found for r in recordings if (found := _kept.get(_key(r)))}
    if stale := [r for r in recordings if r.id not in kept or kept[r.id].stamp != stamps[r.id]]:
        which = (
            Recording.id.in_([r.id for r in stale]) if len(stale) <= MOST_NAMED else Recording.project_id == project.id
        )
        weighed = believing.weigh(project, believing.hear(session, which))
        for recording in stale:
            standing = (item.change for item in weighed.get(recording.id, ()) if item.status == believing.APPLIED)
            applied = [Applied(c.first_slot, c.end_slot, c.text, c.source) for c in standing]
            if (old := kept.get(recording.id)) and old.applied == applied:
                concordance = old.concordance
            else:
                concordance = Concordance(Wording.of(drafts.load(session, recording.id), applied), recording.language)
            with _lock:
                _kept[_key(recording)] = kept[recording.id] = _Kept(stamps[recording.id], applied, concordance)
    return {r.id: Standing(r, kept[r.id].concordance) for r in recordings}


def _key(recording: Recording) -> Hashable:
    return recording.id, recording.draft_version, recording.language


def _stamps(session: Session, project: Project, recordings: Sequence[Recording]) -> dict[str, Hashable]:
    """By recording, a summary of all that its changes are weighed by."""
    own = Recording.project_id == project.id
    flagged = (func.sum(case((flag, Change.id))) for flag in (Change.undone, Change.approved, Change.withdrawn))
    sums = select(
        *(Change.recording_id, func.count(), func.max(Change.created_at), func.max(Change.name_id), *flagged),
        *(func.count(Change.fluency), func.sum(Change.plausibility), func.sum(func.length(Change.text))),
    )
    changes = {
        row[0]: tuple(row) for row in session.execute(sums.join(Recording).where(own).group_by(Change.recording_id))
    }
    answered = select(Segment.recording_id, func.max(Answer.id)).join_from(Segment, Answer).join(Recording).where(own)
    latest = dict(session.execute(answered.group_by(Segment.recording_id)).all())
    workers = select(Worker.standing, Worker.reviews).where(Worker.project_id == project.id).order_by(Worker.id)
    crowd = hash(
        repr((list(map(tuple, session.execute(workers))), project.trust_settings, max(latest.values(), default=0)))
    )
    return {r.id: (changes.get(r.id), r.id in latest and crowd, project.quality_checks) for r in recordings}
