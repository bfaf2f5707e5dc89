"""Recordings and their drafts."""

from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Figure, Flag, Id, Items, Serial, child_of
from dispatcher.store.tables.base import Base


class RecordingState(StrEnum):
    IMPORTING = "importing"
    WAITING_FOR_AUDIO = "waiting_for_audio"
    TRANSCRIBING = "transcribing"
    READY = "ready"
    MISMATCHED = "mismatched"
    """Its draft does not fit its audio, so it is set aside."""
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
    draft_folder: Mapped[str] = mapped_column(default="", server_default="")
    audio_folder: Mapped[str] = mapped_column(default="", server_default="")
    """Where the requester had each file, or empty if it came by itself. They tell equal names apart."""
    draft_version: Mapped[int] = mapped_column(default=0, server_default="0")
    """Rises whenever its draft is stored or screened anew. Whatever is derived from one is cached under this too."""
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
    replacement: Mapped[str | None]
    """If that is to replace its audio: the requester's path for it, which becomes the audio's once it is accepted."""
    priority: Mapped[float] = mapped_column(default=1.0)
    check_all: Mapped[Flag]
    withheld: Mapped[Items]
    """[start, end] pairs, in seconds, that no worker may hear or read, and that downloads leave out."""
    skipped: Mapped[Items]
    """Such pairs on which nothing is spent. They are no secret."""

    audio_version: Mapped[Count]
    """Rises when audio that was not its draft's is replaced."""
    offset_seconds: Mapped[Figure]
    """Added to the draft's times, it gives the audio's."""
    offset_given: Mapped[Flag]
    """The requester has set it, so the recording is never set aside."""
    lines_up: Mapped[Flag]
    """The detected speech can be held against the draft."""
    lacks_audio: Mapped[Flag]
    """For some of its words."""
    screened_in: Mapped[Count]
    """The project's generation from which on plans have it as it is now."""
    first_part_slot: Mapped[Count]
    parts: Mapped[Count]
    """Speech with no words lies in one gap but is leased in parts, each under a further slot of the project's."""
    notes: Mapped[Items]
    """Sentences on what screening found and did."""

    # The project's job derives these.
    error_rate: Mapped[float | None]
    error_rate_low: Mapped[float | None]
    error_rate_high: Mapped[float | None]
    checked_share: Mapped[Figure]
    hidden_error_rate: Mapped[Figure]
    """The share of its words that are wrong although they look right, if workers have shown that to be large."""
    incomplete: Mapped[Flag]
    """Some of its speech still has no words, or nobody could make out any of it."""
    concerns: Mapped[Items]
    """Sentences that sum up `unresolved`."""
    unresolved: Mapped[list[Any]] = mapped_column(default=list, deferred=True)
    """[kind, start, end, count] for what is unchecked, unclear or held."""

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

    @property
    def wants_audio(self) -> bool:
        """It has none, or what it has may not be its draft's. Only then is it given audio for its name alone."""
        is_in_doubt = self.state in (RecordingState.MISMATCHED, RecordingState.FAILED)
        return not self.has_audio or (self.has_draft and (is_in_doubt or self.offset_given or self.lacks_audio))

    @property
    def warnings(self) -> list[str]:
        is_set_aside = self.state == RecordingState.MISMATCHED
        return [self.failure] if is_set_aside and self.failure else [*self.notes, *self.concerns]

    @property
    def unasked(self) -> list[list[float]]:
        """The ranges that no worker is asked about."""
        return [*self.withheld, *self.skipped]

    def withholds(self, start: float, end: float) -> bool:
        return any(start < until and end > since for since, until in self.withheld)


class Draft(Base):
    __tablename__ = "drafts"
    recording_id: Mapped[str] = child_of("recordings", primary_key=True, index=False)
    packed: Mapped[bytes]
    """On its own clock, whatever the recording's offset."""
    speech: Mapped[bytes | None] = mapped_column(deferred=True)
    """What the detector made of each frame of the audio."""
    gross_errors: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    """Null until it has been screened."""


class ListeningSteps(Base):
    """Some steps of the recogniser's task under way, so that a restart loses only seconds of it."""

    __tablename__ = "listening_steps"
    id: Mapped[Serial]
    recording_id: Mapped[str] = child_of("recordings")
    steps: Mapped[Items]
