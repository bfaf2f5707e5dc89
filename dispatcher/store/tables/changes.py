"""What is proposed in place of the draft."""

from sqlalchemy import Index
from sqlalchemy.orm import Mapped

from dispatcher.store.columns import Figure, Flag, Serial, child_of
from dispatcher.store.tables.base import Base


class ChangeRow(Base):
    """A stored `transcripts.changes.Change`, which describes the columns."""

    __tablename__ = "changes"
    __table_args__ = (Index(None, "recording_id", "first_slot", "end_slot"),)
    id: Mapped[Serial]
    recording_id: Mapped[str] = child_of("recordings", index=False)
    first_slot: Mapped[int]
    end_slot: Mapped[int]
    text: Mapped[str]
    start: Mapped[float | None]
    end: Mapped[float | None]
    leads: Mapped[bool | None]
    source: Mapped[str]
    answer_id: Mapped[int | None] = child_of("answers")
    name_id: Mapped[str | None]
    in_context: Mapped[Flag]
    kind: Mapped[int | None]
    errors: Mapped[Figure]
    doubt: Mapped[Figure]
    plausibility: Mapped[Figure]
    fluency: Mapped[float | None]
    both_wrong: Mapped[Figure]
    withdrawn: Mapped[Flag]
    decision: Mapped[int | None]
    approved: Mapped[Flag]
    undone: Mapped[Flag]
    created_at: Mapped[float]
