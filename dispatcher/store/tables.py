"""The store of record. Times of day are Unix seconds; paid time is whole milliseconds, so sums are exact."""

from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, Index, MetaData, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from dispatcher.store.columns import Count, Figure, Flag, Floats, Id, Items, Serial, child_of, new_id


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {int: BigInteger, float: Double, str: Text, list[Any]: JSON}


class Secret(Base):
    """A random value that every process of one installation shares."""

    __tablename__ = "secrets"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Requester(Base):
    __tablename__ = "requesters"
    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    token_hash: Mapped[str | None] = mapped_column(unique=True)


class ProjectState(StrEnum):
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Project(Base):
    """Its row is the lock for every write to the project, so budget and slots change one at a time."""

    __tablename__ = "projects"
    id: Mapped[Id]
    requester_id: Mapped[str] = child_of("requesters")
    name: Mapped[str]
    state: Mapped[str] = mapped_column(default=ProjectState.OPEN)
    created_at: Mapped[float]
    join_code: Mapped[str] = mapped_column(unique=True, default=new_id)
    invitation_only: Mapped[Flag]

    budget_ms: Mapped[int]
    spent_ms: Mapped[Count]
    reserved_ms: Mapped[Count]
    hourly_rate: Mapped[str] = mapped_column(default="12.00")
    currency: Mapped[str] = mapped_column(default="USD")

    batch_seconds: Mapped[float] = mapped_column(default=150.0)
    trust_reported_time: Mapped[Flag]
    external_audio: Mapped[Flag]
    quality_checks: Mapped[bool] = mapped_column(default=True)
    style_guide: Mapped[str | None]
    consent: Mapped[str | None]
    contact: Mapped[str | None]

    slots: Mapped[Count]
    """How many slots have been numbered. Recordings lie end to end in this numbering."""
    generation: Mapped[Count]
    """Rises with every event that outdates all plans."""
    claims_version: Mapped[Count]
    answers: Mapped[Count]
    learn_at: Mapped[int] = mapped_column(default=1)
    """The number of answers at which its models are next fitted."""

    target_error_rate: Mapped[float | None]
    error_rate: Mapped[float | None]
    """The errors per word that are estimated to remain, between the two bounds below."""
    error_rate_low: Mapped[float | None]
    error_rate_high: Mapped[float | None]
    samples: Mapped[Count]
    """How many random segments that estimate rests on."""

    trust_settings: Mapped[Items]
    """Derived: the chance of each of the trust model's settings."""
    least_worth: Mapped[Figure]
    """Derived: a worker who is clearly worth less is far behind this crowd."""
    poor_crowd: Mapped[Flag]

    @property
    def free_ms(self) -> int:
        return max(0, self.budget_ms - self.spent_ms - self.reserved_ms)

    @property
    def budget_seconds(self) -> float:
        """A cut cannot take back what is spent or promised; it takes full effect as open batches end."""
        return max(self.budget_ms, self.spent_ms + self.reserved_ms) / 1000

    @property
    def spent_seconds(self) -> float:
        return self.spent_ms / 1000

    @property
    def reserved_seconds(self) -> float:
        return self.reserved_ms / 1000


class RecordingState(StrEnum):
    IMPORTING = "importing"
    WAITING_FOR_AUDIO = "waiting_for_audio"
    READY = "ready"
    FAILED = "failed"


class Recording(Base):
    __tablename__ = "recordings"
    __table_args__ = (UniqueConstraint("project_id", "name"), UniqueConstraint("project_id", "first_slot"))
    id: Mapped[Id]
    project_id: Mapped[str] = child_of("projects", index=False)
    name: Mapped[str]
    state: Mapped[str]
    failure: Mapped[str | None]
    created_at: Mapped[float]
    first_slot: Mapped[int]
    """Where its slots begin in the project's numbering."""
    words: Mapped[int]
    seconds: Mapped[float]
    draft_name: Mapped[str]
    """What the requester called the draft file."""
    language: Mapped[str | None]
    """Null unless there is a word list for it."""
    has_audio: Mapped[Flag]
    audio_name: Mapped[str | None]
    """What the requester called the audio file."""
    upload: Mapped[str | None]
    """The stored file that is still to be decoded."""
    priority: Mapped[float] = mapped_column(default=1.0)
    check_all: Mapped[Flag]
    withheld: Mapped[Items]
    """[start, end] pairs, in seconds, that no worker may hear or read."""

    def withholds(self, start: float, end: float) -> bool:
        return any(start < until and end > since for since, until in self.withheld)


class Draft(Base):
    __tablename__ = "drafts"
    recording_id: Mapped[str] = child_of("recordings", primary_key=True, index=False)
    packed: Mapped[bytes]
    voiced: Mapped[bytes | None] = mapped_column(deferred=True)
    """A bit per frame of its audio, set where that is as loud as speech."""


class Standing(StrEnum):
    CHECKED = "checked"
    DISMISSED = "dismissed"
    # The rest are the requester's to give.
    TRUSTED = "trusted"
    STOPPED = "stopped"
    REINSTATED = "reinstated"
    """Checked and weighed as usual, but never dismissed."""


STOPPED = (Standing.DISMISSED, Standing.STOPPED)


class Worker(Base):
    __tablename__ = "workers"
    __table_args__ = (UniqueConstraint("project_id", "external_id"),)
    id: Mapped[Id]
    project_id: Mapped[str] = child_of("projects", index=False)
    external_id: Mapped[str]
    join_secret_hash: Mapped[str | None]
    link_hash: Mapped[str | None] = mapped_column(unique=True)
    """Of the code in their personal link."""
    revoked: Mapped[Flag]
    created_at: Mapped[float]
    consented_at: Mapped[float | None]
    seen_at: Mapped[float | None]
    answers: Mapped[Count]
    paid_ms: Mapped[Count]
    standing: Mapped[str] = mapped_column(default=Standing.CHECKED)
    evidence: Mapped[Items]
    """The sum of their answers' evidence."""
    reviews: Mapped[Items]
    """Derived: the evidence from what others made of their changes."""

    @property
    def stopped(self) -> bool:
        return self.standing in STOPPED

    @property
    def paid_seconds(self) -> float:
        return self.paid_ms / 1000


class WorkerToken(Base):
    __tablename__ = "worker_tokens"
    hash: Mapped[str] = mapped_column(primary_key=True)
    worker_id: Mapped[str] = child_of("workers")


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
    id: Mapped[Id]
    batch_id: Mapped[str] = child_of("batches")
    recording_id: Mapped[str] = child_of("recordings")
    position: Mapped[int]
    reason: Mapped[str]
    """Why it was asked: the label of a planning Purpose."""
    first_slot: Mapped[int]
    end_slot: Mapped[int]
    context_first_word: Mapped[int]
    context_end_word: Mapped[int]
    start: Mapped[float]
    end: Mapped[float]
    clip_start: Mapped[float]
    clip_end: Mapped[float]
    text: Mapped[str]
    """As it was shown."""
    expected_errors: Mapped[float]
    predicted_seconds: Mapped[float]
    doubt: Mapped[Floats]
    """The errors expected in each slot when it was leased."""
    prior_doubt: Mapped[Floats]
    """The same, by the error model before it had learned anything."""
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

    def as_shown(self, words: list[str], first: int, end: int) -> list[str]:
        """A range of the draft's words, with the planted one in its place."""
        return [self.planted_text or "" if i == self.planted_word else words[i] for i in range(first, end)]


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
    unclear: Mapped[Flag]
    slot_errors: Mapped[Floats]
    """What it says is wrong in each of the segment's slots."""
    evidence: Mapped[Floats]
    reported_ms: Mapped[int]
    replaced: Mapped[Flag]
    created_at: Mapped[float]

    @property
    def seconds(self) -> float:
        return self.reported_ms / 1000


class Source(StrEnum):
    WORKER = "worker"
    REQUESTER = "requester"


class Change(Base):
    """New text proposed for some slots of a recording."""

    __tablename__ = "changes"
    id: Mapped[Serial]
    recording_id: Mapped[str] = child_of("recordings")
    first_slot: Mapped[int]
    end_slot: Mapped[int]
    text: Mapped[str]
    source: Mapped[str]
    answer_id: Mapped[int | None] = child_of("answers")
    in_context: Mapped[Flag]
    """Made in the grey words, outside the segment that was asked about."""
    kind: Mapped[int | None]
    """For a worker's change, the number of its Kind."""
    errors: Mapped[Figure]
    """How many errors it says that the draft has here: 0 for case, punctuation and style."""
    doubt: Mapped[Figure]
    plausibility: Mapped[Figure]
    approved: Mapped[Flag]
    undone: Mapped[Flag]
    created_at: Mapped[float]


class EntryKind(StrEnum):
    WORK = "work"


class LedgerEntry(Base):
    """Append-only. A project's entries sum to what it has spent; a downward revision is a negative entry."""

    __tablename__ = "ledger"
    id: Mapped[Serial]
    project_id: Mapped[str] = child_of("projects")
    worker_id: Mapped[str | None] = child_of("workers")
    batch_id: Mapped[str | None] = child_of("batches")
    kind: Mapped[str]
    ms: Mapped[int]
    created_at: Mapped[float]


class JobKind(StrEnum):
    IMPORT = "import"
    PLAN_PROJECT = "plan_project"
    PLAN_WORKER = "plan_worker"


class Job(Base):
    """Background work, pending while `wanted` is ahead of `done`. The broker only carries nudges."""

    __tablename__ = "jobs"
    kind: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    project_id: Mapped[str] = child_of("projects")
    wanted: Mapped[Count]
    done: Mapped[Count]
    attempts: Mapped[Count]
    """Starts since it last finished. Counted at the start, so that a job that kills its runner counts too."""
    held_until: Mapped[Figure]
    """No runner may start it before this: another has it, or it is backing off."""
    due_at: Mapped[float | None] = mapped_column(index=True)
    """When the sweep should queue it again. Null once it is done."""
