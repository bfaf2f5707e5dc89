"""A project's transcripts as they stand now. Only those that may have changed are weighed and indexed again."""

import threading
from collections.abc import Hashable
from typing import NamedTuple

from cachetools import LRUCache
from sqlalchemy.orm import Session

from dispatcher.adaptation.names.concordance import Concordance
from dispatcher.adaptation.names.wording import Wording
from dispatcher.services import change_sets, drafts, learning, reweighing
from dispatcher.store.tables import Project, Recording
from dispatcher.transcripts import changes
from dispatcher.transcripts.changes import Change

CACHED_WORDS = 2_000_000


class Standing(NamedTuple):
    recording: Recording
    concordance: Concordance


class _Kept(NamedTuple):
    stamp: Hashable
    applied: list[Change]
    concordance: Concordance


_kept: LRUCache[Hashable, _Kept] = LRUCache(CACHED_WORDS, lambda kept: min(len(kept.concordance.wording) + 1, 10**6))
_lock = threading.Lock()


def of_project(session: Session, project: Project) -> dict[str, Standing]:
    """By recording, for those that are ready."""
    recordings = learning.ready(session, project)
    stamps = reweighing.stamps(session, project, recordings)
    with _lock:
        kept = {r.id: found for r in recordings if (found := _kept.get(_key(r)))}
    if stale := [r for r in recordings if r.id not in kept or kept[r.id].stamp != stamps[r.id]]:
        weighed = change_sets.weigh(project, reweighing.load(session, project, stale))
        for recording in stale:
            applied = [
                Change(c.first_slot, c.end_slot, c.text, c.start, c.end, c.leads, source=c.source)
                for c in changes.one_for_each_place(changes.applied(weighed.get(recording.id, ())))
            ]
            if (old := kept.get(recording.id)) and old.applied == applied:
                concordance = old.concordance
            else:
                concordance = Concordance(Wording.of(drafts.load(session, recording.id), applied), recording.language)
            with _lock:
                _kept[_key(recording)] = kept[recording.id] = _Kept(stamps[recording.id], applied, concordance)
    return {r.id: Standing(r, kept[r.id].concordance) for r in recordings}


def _key(recording: Recording) -> Hashable:
    return recording.id, recording.draft_version, recording.language
