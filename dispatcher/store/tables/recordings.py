"""Recordings and their drafts."""

from enum import StrEnum

from sqlalchemy import UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Flag, Id, Items, Serial, child_of
from dispatcher.store.tables.base import Base


class RecordingState(StrEnum):
    IMPORTING = "importing"
    WAITING_FOR_AUDIO = "waiting_for_audio"
    TRANSCRIBING = "transcribing"
    READY = "ready"
    FAILED = "failed"


class Listening(StrEnum):
    """The recogniser's tasks, the most urgent first."""

    TRANSCRIBING = "transcribing"
    SCORING = "scoring"
    SEEKING_TERMS = "seeking_terms"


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
    draft_version: Mapped[int] = mapped_column(default=0, server_default="0")
    """Rises whenever its draft is stored anew. Whatever is derived from a draft is cached under this too."""
    came_without_draft: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Any draft that it has is the recogniser's, and gives way to the requester's."""
    scored: Mapped[bool | None]
    """Whether its draft has been scored against the audio. Null unless it was found to need that."""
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

    listening: Mapped[str | None]
    """The task that the recogniser has yet to finish."""
    listened: Mapped[float] = mapped_column(default=0.0, server_default="0")
    """The share of that task that is done."""
    listening_run: Mapped[int] = mapped_column(default=0, server_default="0")
    """Rises when a task ends or starts afresh, so that a runner can tell that its work is no longer wanted."""
    listening_failure: Mapped[str | None]
    """What the recogniser could not do for a recording that is usable without it, and why."""

    @property
    def has_draft(self) -> bool:
        return self.words > 0

    def withholds(self, start: float, end: float) -> bool:
        return any(start < until and end > since for since, until in self.withheld)


class Draft(Base):
    __tablename__ = "drafts"
    recording_id: Mapped[str] = child_of("recordings", primary_key=True, index=False)
    packed: Mapped[bytes]
    voiced: Mapped[bytes | None] = mapped_column(deferred=True)
    """A bit per frame of its audio, set where that is as loud as speech."""


class ListeningSteps(Base):
    """Some steps of the recogniser's task under way, so that a restart loses only seconds of it."""

    __tablename__ = "listening_steps"
    id: Mapped[Serial]
    recording_id: Mapped[str] = child_of("recordings")
    steps: Mapped[Items]
