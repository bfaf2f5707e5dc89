"""What is proposed in place of the draft."""

from enum import StrEnum

from sqlalchemy.orm import Mapped

from dispatcher.store.columns import Figure, Flag, Serial, child_of
from dispatcher.store.tables.base import Base


class Source(StrEnum):
    WORKER = "worker"
    REQUESTER = "requester"
    GLOSSARY = "glossary"
    DRAFTS = "drafts"
    CARRIED = "carried"
    AUDIO = "audio"
    """Removes words that the audio does not hold."""


MACHINES = frozenset({Source.GLOSSARY, Source.DRAFTS, Source.CARRIED, Source.AUDIO})


class Change(Base):
    """New text proposed for some slots of a recording."""

    __tablename__ = "changes"
    id: Mapped[Serial]
    recording_id: Mapped[str] = child_of("recordings")
    first_slot: Mapped[int]
    end_slot: Mapped[int]
    text: Mapped[str]
    start: Mapped[float | None]
    end: Mapped[float | None]
    """If it fills only a part of its gap: which, on the draft's clock."""
    leads: Mapped[bool | None]
    """Whether words that it adds go with the word after them. Null leaves that to their punctuation."""
    source: Mapped[str]
    answer_id: Mapped[int | None] = child_of("answers")
    name_id: Mapped[str | None]
    """The requester's answer on a name that it is part of. If also `withdrawn`, it says that the name is not here."""
    in_context: Mapped[Flag]
    """Made in the grey words, outside the segment that was asked about."""
    kind: Mapped[int | None]
    """For a worker's change, the number of its Kind."""
    errors: Mapped[Figure]
    """How many errors it says that the draft has here: 0 for case, punctuation and style."""
    doubt: Mapped[Figure]
    plausibility: Mapped[Figure]
    """In log odds. A machine's judge has taken the doubt into account, so there it is the whole odds."""
    fluency: Mapped[float | None]
    """What the language model makes of a worker's change, once it has been asked."""
    both_wrong: Mapped[Figure]
    """For a machine's change, the chance that neither it nor the draft is right."""
    withdrawn: Mapped[Flag]
    """Its machine no longer proposes it. It stays only if a person has confirmed it."""
    approved: Mapped[Flag]
    undone: Mapped[Flag]
    created_at: Mapped[float]
