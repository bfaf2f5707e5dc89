"""Stored drafts. A version of one never changes, so each process keeps the recent ones unpacked."""

import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from dispatcher.audio.speech import Speech
from dispatcher.errors import Conflict
from dispatcher.screening.gross_errors import GrossError, Kind
from dispatcher.services import claims, withholding
from dispatcher.services.access import existing
from dispatcher.store.tables import Adaptation, ChangeRow, Draft, Project, Recording, RecordingState, Segment
from dispatcher.transcripts import codec
from dispatcher.transcripts.transcript import Transcript, shifted

CACHED_WORDS = 1_200_000
CACHED_PROJECTS = 64
CACHED_FRAMES, CACHED_GROSS_ERRORS = 6_000_000, 200_000


class Block(NamedTuple):
    """A recording's slots in the project's numbering: those of its draft, or those of its parts."""

    first_slot: int
    end_slot: int
    recording_id: str
    is_ready: bool
    screened_in: int
    withholds_parts: bool


def load(session: Session, recording_id: str) -> Transcript:
    """On the audio's clock."""
    recording = _with_draft(session, recording_id)
    return _unpacked(session, recording_id, recording.draft_version, recording.offset_seconds)


def on_own_clock(session: Session, recording_id: str) -> Transcript:
    return _unpacked(session, recording_id, _with_draft(session, recording_id).draft_version, 0.0)


def speech(session: Session, recording: Recording) -> Speech | None:
    packed = session.scalar(select(Draft.speech).filter_by(recording_id=recording.id))
    return Speech.unpack(packed) if packed else None


@cached(
    LRUCache(CACHED_FRAMES, getsizeof=lambda found: found.frames.shape[1] if found else 100),
    key=lambda _, recording: (recording.id, recording.draft_version),
    lock=threading.Lock(),
)
def speech_in_step(session: Session, recording: Recording) -> Speech | None:
    """The speech, if the draft can be held against it."""
    return speech(session, recording) if recording.lines_up else None


@cached(
    LRUCache(CACHED_GROSS_ERRORS, getsizeof=lambda found: len(found) + 1),
    key=lambda _, recording: (recording.id, recording.draft_version),
    lock=threading.Lock(),
)
def gross_errors(session: Session, recording: Recording) -> list[GrossError]:
    stored = session.scalar(select(Draft.gross_errors).filter_by(recording_id=recording.id))
    return [GrossError(Kind(kind), *rest) for kind, *rest in stored or ()]


def parts_among(found: Iterable[GrossError]) -> list[GrossError]:
    """In the order of their slots."""
    return [error for error in found if error.kind == Kind.MISSING_WORDS]


def store(session: Session, recording: Recording, packed: bytes) -> None:
    """Never `load` it in the same transaction: a rollback would leave the cache wrong."""
    session.execute(update(Draft).where(Draft.recording_id == recording.id).values(packed=packed))
    recording.draft_version += 1


def give(session: Session, project: Project, recording: Recording, draft: Transcript, packed: bytes) -> None:
    """Give words to a recording that came without. It moves to new slots, after all the others."""
    if recording.has_draft:
        retire_slots(session, project, recording)
        for derived in (ChangeRow, Adaptation):
            session.execute(delete(derived).where(derived.recording_id == recording.id))
    recording.first_slot, recording.words = project.slots, len(draft)
    recording.offset_seconds, recording.parts = 0.0, 0
    project.slots += 2 * len(draft) + 1
    store(session, recording, packed)
    withholding.take(session, project, recording, draft)


def is_handed_out(session: Session, recording: Recording) -> bool:
    return bool(session.scalar(select(Segment.id).where(Segment.recording_id == recording.id).limit(1)))


def retire_slots(session: Session, project: Project, recording: Recording) -> None:
    """Plans may still name them."""
    claims.take(session, project, [(recording.first_slot, recording.first_slot + 2 * recording.words + 1)])


@cached(
    LRUCache(CACHED_PROJECTS),
    key=lambda _, project: (project.id, project.slots, project.generation),
    lock=threading.Lock(),
)
def numbering(session: Session, project: Project) -> tuple[list[Block], NDArray[np.int64]]:
    """The project's blocks in order, and the slot at which each begins."""
    query = select(Recording.id, Recording.state, Recording.screened_in, Recording.withheld, Recording.skipped)
    query = query.add_columns(Recording.words, Recording.first_slot, Recording.first_part_slot, Recording.parts)
    blocks = sorted(
        Block(first, first + size, row.id, row.state == RecordingState.READY, row.screened_in, withholds)
        for row in session.execute(query.where(Recording.project_id == project.id))
        for first, size, withholds in (
            (row.first_slot, 2 * row.words + 1, False),
            (row.first_part_slot, row.parts, bool(row.withheld or row.skipped)),
        )
        if size
    )
    return blocks, np.array([block.first_slot for block in blocks], np.int64)


def _with_draft(session: Session, recording_id: str) -> Recording:
    recording = existing(session, Recording, recording_id)
    if not recording.has_draft:
        raise Conflict(f"{recording.name!r} has no draft yet")
    return recording


@cached(LRUCache(CACHED_WORDS, getsizeof=len), key=lambda _, *version: version, lock=threading.Lock())
def _unpacked(session: Session, recording_id: str, _version: int, offset_seconds: float) -> Transcript:
    return shifted(codec.unpack(existing(session, Draft, recording_id).packed), offset_seconds)
