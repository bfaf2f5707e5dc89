"""What is planned, leased and answered."""

from enum import StrEnum
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Figure, Flag, Floats, Id, Items, Serial, child_of
from dispatcher.store.tables.base import Base


class Plan(Base):
    """Derived data: a worker's best segments, or the project's deep plan."""

    __tablename__ = "plans"
    owner_id: Mapped[str] = mapped_column(primary_key=True)
    """The worker's id, or the project's."""
    project_id: Mapped[str] = child_of("projects")
    version: Mapped[int]
    generation: Mapped[int]
    claims_version: Mapped[int]
    answers: Mapped[Count]
    curve: Mapped[list[Any]] = mapped_column(default=list, deferred=True)
    arrays: Mapped[bytes] = mapped_column(deferred=True)


class Claim(Base):
    """An append-only log of slots being taken (+1) and given back (-1). A slot is open while its sum is 0."""

    __tablename__ = "claims"
    project_id: Mapped[str] = child_of("projects", primary_key=True, index=False)
    version: Mapped[int] = mapped_column(primary_key=True)
    step: Mapped[int]
    spans: Mapped[list[Any]]
    """[first, end] pairs in the project's numbering."""


class BatchState(StrEnum):
    OPEN = "open"
    RETURNED = "returned"
    EXPIRED = "expired"


class Batch(Base):
    __tablename__ = "batches"
    __table_args__ = (Index(None, "worker_id", "state"), Index(None, "state", "expires_at"))
    id: Mapped[Id]
    project_id: Mapped[str] = child_of("projects")
    worker_id: Mapped[str] = child_of("workers", index=False)
    state: Mapped[str] = mapped_column(default=BatchState.OPEN)
    seconds: Mapped[float]
    reservation_ms: Mapped[int]
    reported_ms: Mapped[Count]
    paid_ms: Mapped[Count]
    created_at: Mapped[float]
    expires_at: Mapped[float]

    @property
    def reserved_seconds(self) -> float:
        return self.reservation_ms / 1000

    @property
    def paid_seconds(self) -> float:
        return self.paid_ms / 1000


class Segment(Base):
    """Slots and words are numbered within the recording."""

    __tablename__ = "segments"
    __table_args__ = (Index(None, "recording_id", "first_slot", "end_slot"),)
    id: Mapped[Id]
    batch_id: Mapped[str] = child_of("batches")
    recording_id: Mapped[str] = child_of("recordings", index=False)
    position: Mapped[int]
    reason: Mapped[str]
    """Why it was asked: the label of a planning Purpose."""
    first_slot: Mapped[int]
    end_slot: Mapped[int]
    part_slot: Mapped[int | None]
    """For a part of a gap, the project's slot that it is leased under."""
    audio_version: Mapped[Count]
    offset_seconds: Mapped[Figure]
    """The recording's, when it was leased."""
    context_first_word: Mapped[int]
    context_end_word: Mapped[int]
    start: Mapped[float]
    end: Mapped[float]
    clip_start: Mapped[float]
    clip_end: Mapped[float]
    text: Mapped[str]
    """The asked words, as they were shown."""
    expected_errors: Mapped[float]
    predicted_seconds: Mapped[float]
    doubt: Mapped[Floats]
    """The errors expected in each slot when it was leased."""
    prior_doubt: Mapped[Floats]
    """The same, by the error model before it had learned anything."""
    applied: Mapped[Items]
    own: Mapped[Items]
    suggested: Mapped[Items]
    """The changes in its line, the worker's own there, and those that are offered, as `lines.stored` reads them."""
    terms: Mapped[Items]
    planted_word: Mapped[int | None]
    planted_text: Mapped[str | None]
    reopened: Mapped[Flag]
    """Answered, but its slots are open to somebody else."""

    @property
    def first_word(self) -> int:
        return self.first_slot // 2

    @property
    def end_word(self) -> int:
        return self.end_slot // 2

    @property
    def word_slots(self) -> slice:
        """Picks the words out of an array that has a value for each of the segment's slots."""
        return slice(1 - self.first_slot % 2, None, 2)


class Answer(Base):
    """Never deleted: one that the worker revises is marked as replaced."""

    __tablename__ = "answers"
    __table_args__ = (Index(None, "worker_id", "id"),)
    id: Mapped[Serial]
    segment_id: Mapped[str] = child_of("segments")
    worker_id: Mapped[str] = child_of("workers", index=False)
    text: Mapped[str]
    before: Mapped[str | None]
    after: Mapped[str | None]
    line: Mapped[str | None]
    shown: Mapped[str | None]
    """As they were sent. If only a line was, `text` is what it made of the asked words."""
    unclear: Mapped[Flag]
    implausible: Mapped[Flag]
    """Its clip cannot have held it."""
    falls_short: Mapped[Flag]
    """It is about a gross error, and has far fewer words than there is speech."""
    coherence: Mapped[Figure]
    """Above 0 if the language model bears out its changes to words that looked right."""
    slot_errors: Mapped[Floats]
    """What it says is wrong in each of the segment's slots."""
    evidence: Mapped[Floats]
    verdicts: Mapped[Items]
    """A `quality.answers.Verdict` for each change that was in its line."""
    reported_ms: Mapped[int]
    replaced: Mapped[Flag]
    created_at: Mapped[float]

    @property
    def seconds(self) -> float:
        return self.reported_ms / 1000
