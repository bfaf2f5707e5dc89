"""A project's workers."""

from enum import StrEnum

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Flag, Id, Items, child_of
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
