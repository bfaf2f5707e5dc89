"""Stored drafts. A version of one never changes, so each process keeps the recent ones unpacked."""

import threading

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict
from dispatcher.services import claims, withholding
from dispatcher.services.access import existing
from dispatcher.store.tables import Adaptation, Change, Draft, Project, Recording
from dispatcher.transcripts import codec
from dispatcher.transcripts.transcript import Transcript

CACHED_WORDS = 1_200_000
CACHED_PROJECTS = 64
# Recognisers put their last words a little past the end of the audio.
OVERRUN_SECONDS = 2.0
OVERRUN_SHARE = 0.01


def load(session: Session, recording_id: str) -> Transcript:
    recording = existing(session, Recording, recording_id)
    if not recording.has_draft:
        raise Conflict(f"{recording.name!r} has no draft yet")
    return _unpacked(session, recording_id, recording.draft_version)


def store(session: Session, recording: Recording, packed: bytes) -> None:
    """Never `load` it in the same transaction: a rollback would leave the cache wrong."""
    session.execute(update(Draft).where(Draft.recording_id == recording.id).values(packed=packed))
    recording.draft_version += 1


def give(session: Session, project: Project, recording: Recording, draft: Transcript, packed: bytes) -> None:
    """Give words to a recording that came without. It moves to new slots, after all the others."""
    if recording.has_draft:
        retire_slots(session, project, recording)
        for derived in (Change, Adaptation):
            session.execute(delete(derived).where(derived.recording_id == recording.id))
    recording.first_slot, recording.words = project.slots, len(draft)
    project.slots += 2 * len(draft) + 1
    store(session, recording, packed)
    withholding.take(session, project, recording, draft)


def retire_slots(session: Session, project: Project, recording: Recording) -> None:
    """Plans may still name them."""
    claims.take(session, project, [(recording.first_slot, recording.first_slot + 2 * recording.words + 1)])


def misfit(draft: Transcript, audio_seconds: float) -> str | None:
    """Why a draft cannot be of some audio."""
    last_word_at = float(draft.audible_start.max())
    if last_word_at > audio_seconds + max(OVERRUN_SECONDS, OVERRUN_SHARE * audio_seconds):
        return f"the audio lasts {audio_seconds:.0f} s, but its draft has words at {last_word_at:.0f} s"
    return None


@cached(LRUCache(CACHED_PROJECTS), key=lambda _, project: (project.id, project.slots), lock=threading.Lock())
def numbering(session: Session, project: Project) -> tuple[list[str], NDArray[np.int64]]:
    """The project's recordings in order, and the slot at which each begins."""
    query = select(Recording.id, Recording.first_slot).where(Recording.project_id == project.id)
    rows = session.execute(query.order_by(Recording.first_slot)).all()
    return [row.id for row in rows], np.array([row.first_slot for row in rows], np.int64)


@cached(LRUCache(CACHED_WORDS, getsizeof=len), key=lambda _, *version: version, lock=threading.Lock())
def _unpacked(session: Session, recording_id: str, _version: int) -> Transcript:
    return codec.unpack(existing(session, Draft, recording_id).packed)
