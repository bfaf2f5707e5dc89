"""What the error model knows of a project's recordings before it has learned from any answer."""

import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from cachetools import LRUCache, cached
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.planning import error_model
from dispatcher.planning.error_model import Described
from dispatcher.services import describing, drafts, plan_store
from dispatcher.store.tables import Adaptation, Project, Recording, RecordingState

CACHED_WORDS = 1_500_000


def ready(session: Session, project: Project) -> list[Recording]:
    query = select(Recording).where(
        Recording.project_id == project.id,
        Recording.state == RecordingState.READY,
        Recording.first_slot < project.slots,
        Recording.screened_in <= project.generation,
    )
    return list(session.scalars(query.order_by(Recording.first_slot)))


def adaptations(session: Session, project: Project) -> dict[str, plan_store.Arrays]:
    """By recording, for those that have been adapted."""
    query = select(Adaptation.recording_id, Adaptation.basis).join(Recording).where(Recording.project_id == project.id)
    rows = session.execute(query).all()
    return {key: arrays for key, basis in rows if basis and (arrays := _adaptation(session, key, basis))}


def with_hints(
    session: Session, recordings: Sequence[Recording], adapted: Mapping[str, plan_store.Arrays]
) -> dict[str, Described]:
    found = {recording.id: described(session, recording) for recording in recordings}
    for key in found.keys() & adapted.keys():
        found[key] = replace(found[key], prior_score=found[key].prior_score + adapted[key]["hints"])
    return found


def prior_doubt(described: Collection[Described]) -> float:
    """The share of the drafts' words that are expected to be wrong, before anything is learned."""
    wrong = sum(float(recording.prior_errors()[1::2].sum()) for recording in described)
    return wrong / max(sum(len(recording.room) // 2 for recording in described), 1)


@cached(
    LRUCache(CACHED_WORDS, getsizeof=lambda described: len(described.key)),
    key=lambda _, recording: (recording.id, recording.has_audio, recording.draft_version),
    lock=threading.Lock(),
)
def described(session: Session, recording: Recording) -> Described:
    """By its draft and its audio alone."""
    draft, speech = drafts.load(session, recording.id), drafts.speech_in_step(session, recording)
    words = describing.words_of(draft, recording.language, recording.seconds, speech)
    return error_model.describe(words, recording.first_slot)


@cached(
    LRUCache(CACHED_WORDS, getsizeof=lambda arrays: len(arrays.get("hints", ())) // 2 + 1),
    key=lambda _, recording_id, basis: (recording_id, basis),
    lock=threading.Lock(),
)
def _adaptation(session: Session, recording_id: str, basis: str) -> plan_store.Arrays:
    stored = session.scalar(select(Adaptation.arrays).where(Adaptation.recording_id == recording_id))
    return plan_store.unpacked(stored) if stored else {}
