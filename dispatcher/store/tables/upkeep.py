"""What keeps the files in step with the rows."""

from sqlalchemy.orm import Mapped

from dispatcher.store.columns import Flag, Id
from dispatcher.store.tables.base import Base


class Erasure(Base):
    """A file or folder of the media store that is still to be deleted. It outlives its project."""

    __tablename__ = "erasures"
    id: Mapped[Id]
    name: Mapped[str]
    due_at: Mapped[float]
    overdue: Mapped[Flag]


class BackupHold(Base):
    """While a backup runs no file is erased, since its copy of the rows may name it."""

    __tablename__ = "backup_holds"
    id: Mapped[Id]
    until: Mapped[float]
