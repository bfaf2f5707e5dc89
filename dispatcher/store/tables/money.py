"""What is earned."""

from enum import StrEnum

from sqlalchemy.orm import Mapped

from dispatcher.store.columns import Serial, child_of
from dispatcher.store.tables.base import Base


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
