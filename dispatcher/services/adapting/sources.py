"""What each recording is adapted with, and whether that has changed."""

import hashlib
import math
import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cachetools import LRUCache, cached
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dispatcher.adaptation import annotations, language, terms
from dispatcher.adaptation.ngrams import Ngrams
from dispatcher.services import jobs
from dispatcher.store.tables import Adaptation, FurtherDraft, Material, MaterialState, Name, Project, Recording
from dispatcher.transcripts import codec
from dispatcher.transcripts.transcript import Transcript

FIRST_EPOCH_ANSWERS, SLOTS_PER_EPOCH_ANSWER, EPOCH_GROWTH = 100, 200, 5
"""Every recording is read again once the confirmed text is worth that, and each time it has grown so much."""
FITS_PER_CARRY = 4
CACHED_NGRAMS = 5_000_000


class Sources(NamedTuple):
    """Of one recording, by their ids."""

    own_materials: tuple[str, ...]
    shared_materials: tuple[str, ...]
    drafts: tuple[str, ...]
    heard: Sequence[tuple[int, int, str]]
    epoch: int
    has_audio: bool
    draft_version: int
    names: tuple[str, ...]
    """As the requester wrote them. A redaction is no name."""
    withheld: Sequence[Sequence[float]]

    @property
    def basis(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:24]


class Reading(NamedTuple):
    ngrams: Ngrams
    terms: list[str]


def survey(session: Session, project: Project, recordings: Sequence[Recording]) -> tuple[dict[str, Sources], set[str]]:
    """By recording its sources, and the recordings that have yet to be adapted with them."""
    materials, drafts = defaultdict(list), defaultdict(list)
    ready = select(Material.recording_id, Material.id).where(Material.state == MaterialState.READY)
    for owner, key in session.execute(ready.where(Material.project_id == project.id).order_by(Material.id)):
        materials[owner].append(key)
    in_project = Recording.project_id == project.id
    further = select(FurtherDraft.recording_id, FurtherDraft.id).join(Recording).where(in_project)
    for owner, key in session.execute(further.order_by(FurtherDraft.created_at, FurtherDraft.name, FurtherDraft.id)):
        drafts[owner].append(key)
    stored = select(Adaptation.recording_id, Adaptation.basis, Adaptation.heard).join(Recording).where(in_project)
    rows = {key: (basis, heard) for key, basis, heard in session.execute(stored)}
    first_epoch = max(FIRST_EPOCH_ANSWERS, project.slots / SLOTS_PER_EPOCH_ANSWER)
    epoch = max(0, math.floor(1 + math.log(max(project.answers, 1) / first_epoch, EPOCH_GROWTH)))
    answered = select(Name).where(Name.project_id == project.id).order_by(Name.text)
    names = [
        (name.text, set(name.recordings), name.slots)
        for name in session.scalars(answered)
        if name.text and name.recordings and not annotations.has_any(name.text)
    ]
    found, stale = {}, set()
    for recording in recordings:
        key, (basis, heard) = recording.id, rows.get(recording.id, (None, []))
        # A name serves the recordings in which it was said, and those that were added after it was answered.
        own_names = tuple(text for text, said_in, slots in names if key in said_in or recording.first_slot >= slots)
        found[key] = Sources(
            own_materials=tuple(materials[key]),
            shared_materials=tuple(materials[None]),
            drafts=tuple(drafts[key]),
            heard=heard,
            epoch=epoch,
            has_audio=recording.has_audio,
            draft_version=recording.draft_version,
            names=own_names,
            withheld=recording.withheld,
        )
        if found[key].basis != basis:
            stale.add(key)
    return found, stale


def is_due(session: Session, project: Project, recordings: Sequence[Recording]) -> bool:
    """Carrying corrections is a pass over the archive, so while work goes on it waits for enough new answers."""
    last = session.scalar(
        select(func.min(Adaptation.answers)).join(Recording).where(Recording.project_id == project.id)
    )
    enough = FITS_PER_CARRY * (jobs.answers_per_fit(project) - 1)
    return project.answers > (last or 0) + enough or bool(survey(session, project, recordings)[1])


@cached(
    LRUCache(CACHED_NGRAMS, getsizeof=lambda reading: len(reading.ngrams.keys) + 100),
    key=lambda _, ids, spoken: (ids, spoken),
    lock=threading.Lock(),
)
def read_materials(session: Session, ids: tuple[str, ...], spoken: str | None) -> Reading:
    texts = session.scalars(select(Material.text).where(Material.id.in_(ids))).all()
    return Reading(language.count_lines(texts, spoken), terms.of(texts, spoken))


def terms_for(session: Session, sources: Sources, spoken: str | None) -> list[str]:
    """Names come first, then the recording's own materials."""
    own, shared = (read_materials(session, ids, spoken).terms for ids in sources[:2])
    return terms.distinct([*sources.names, *own, *shared])


def read_drafts(session: Session, ids: Sequence[str]) -> dict[str, Transcript]:
    stored = dict(session.execute(select(FurtherDraft.id, FurtherDraft.packed).where(FurtherDraft.id.in_(ids))).all())
    return {key: codec.unpack(stored[key]) for key in ids if key in stored}
