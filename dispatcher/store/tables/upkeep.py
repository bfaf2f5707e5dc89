"""What is left of things that have been deleted, and what keeps the files in step with the rows."""

from sqlalchemy.orm import Mapped

from dispatcher.store.columns import Count, Flag, Id, child_of
from dispatcher.store.tables.base import Base


class Erasure(Base):
    """A file or folder of the media store, or SQLite's old rows, still to be deleted. It outlives its project."""

    __tablename__ = "erasures"
    id: Mapped[Id]
    name: Mapped[str]
    due_at: Mapped[float]
    overdue: Mapped[Flag]


class DeletedSegment(Base):
    """A segment of a deleted recording. A worker may still have it on screen, and their time on it is paid."""

    __tablename__ = "deleted_segments"
    id: Mapped[Id]
    batch_id: Mapped[str] = child_of("batches")
    reported_ms: Mapped[Count]


class BackupHold(Base):
    """While a backup runs no file is erased, since its copy of the rows may name it."""

    __tablename__ = "backup_holds"
    id: Mapped[Id]
    until: Mapped[float]
