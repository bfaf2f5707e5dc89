"""What a recording is adapted with, and what comes of it besides changes."""

from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Id, Items, child_of
from dispatcher.store.tables.base import Base


class FurtherDraft(Base):
    """Another recogniser's words for a recording. They vote, and never change."""

    __tablename__ = "further_drafts"
    id: Mapped[Id]
    recording_id: Mapped[str] = child_of("recordings")
    name: Mapped[str]
    words: Mapped[int]
    agreement: Mapped[float]
    """The share of words that it has in common with the first draft."""
    has_vote: Mapped[bool | None]
    """None until the recording has been adapted with it."""
    packed: Mapped[bytes] = mapped_column(deferred=True)
    created_at: Mapped[float]


class Adaptation(Base):
    __tablename__ = "adaptations"
    recording_id: Mapped[str] = child_of("recordings", primary_key=True, index=False)
    heard: Mapped[Items]
    """[first word, end word, term] where the recogniser heard a term once it was told of it."""
    # The rest is derived.
    basis: Mapped[str | None]
    """A digest of all that it was computed from."""
    answers: Mapped[Count]
    """How many the project had when corrections were last carried."""
    arrays: Mapped[bytes | None] = mapped_column(deferred=True)
    """`hints` for the error model, and the `terms` that may be said at `term_words`."""
