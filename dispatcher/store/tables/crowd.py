"""A project's workers."""

from enum import StrEnum

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Flag, Id, Items, Money, Serial, child_of
from dispatcher.store.tables.base import Base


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
    """All their time that earns pay: in batches, on the instructions, practising and waiting."""
    standing: Mapped[str] = mapped_column(default=Standing.CHECKED)
    evidence: Mapped[Items]
    """The sum of their answers' evidence."""
    reviews: Mapped[Items]
    """Derived: the evidence from what others made of their changes."""

    stint_id: Mapped[str | None]
    """Their latest stint."""
    arrived_at: Mapped[float | None]
    started_at: Mapped[float | None]
    """When they first asked for a batch."""
    waiting: Mapped[Flag]
    """They were told to wait when they were last seen."""
    waited_ms: Mapped[Count]
    extra_reported_ms: Mapped[Items]
    extra_paid_ms: Mapped[Items]
    """For each kind of time outside batches."""

    has_margin: Mapped[Flag]
    earned: Mapped[Money]
    base_earned: Mapped[Money]
    paid: Mapped[Money]
    base_paid: Mapped[Money]
    fees: Mapped[Money]
    fees_paid: Mapped[Money]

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


class Problem(Base):
    """Something that a worker has reported."""

    __tablename__ = "problems"
    id: Mapped[Serial]
    worker_id: Mapped[str] = child_of("workers")
    segment_id: Mapped[str | None]
    text: Mapped[str]
    created_at: Mapped[float]
