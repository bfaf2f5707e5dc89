"""What the requester has said about names."""

from sqlalchemy.orm import Mapped

from dispatcher.store.columns import Count, Id, Items, child_of
from dispatcher.store.tables.base import Base


class Name(Base):
    """One answer. Its changes are the requester's, and carry its id."""

    __tablename__ = "names"
    id: Mapped[Id]
    project_id: Mapped[str] = child_of("projects")
    text: Mapped[str | None]
    """Null if the spellings were left as they are."""
    spellings: Mapped[Items]
    apart: Mapped[Items]
    """Spellings that sound like it, and are something else."""
    places: Mapped[Count]
    """How many it changed."""
    recordings: Mapped[Items]
    """The ids of those in which workers may hear it."""
    slots: Mapped[Count]
    """How many the project had. A recording that begins past them came later."""
    created_at: Mapped[float]
