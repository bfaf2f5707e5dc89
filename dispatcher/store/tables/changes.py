"""What is proposed in place of the draft."""

from enum import StrEnum

from sqlalchemy.orm import Mapped

from dispatcher.store.columns import Figure, Flag, Serial, child_of
from dispatcher.store.tables.base import Base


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
