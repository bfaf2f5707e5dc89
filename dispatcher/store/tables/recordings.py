"""Recordings and their drafts."""

from enum import StrEnum

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Flag, Id, Items, child_of
from dispatcher.store.tables.base import Base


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
