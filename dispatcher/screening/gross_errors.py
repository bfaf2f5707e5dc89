"""Stretches where a draft is wrong whatever its confidence says."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    # A listener can mend these.
    MISSING_WORDS = "missing_words"
    LOOP = "loop"
    TOO_FEW_WORDS = "too_few_words"
    """A cue or a run of words that lies over far more speech than it has words for."""
    TOO_MANY_WORDS = "too_many_words"
    """More than anybody can say in their time. Recognisers squeeze what they invent in beside real words."""
    NO_SPEECH = "no_speech"
    # These need no listener, or can have none.
    INVENTED = "invented"
    """An ending over silence or past the end of the audio, which a machine change removes."""
    NOT_IN_AUDIO = "not_in_audio"
    """Words that may well have been said, where the audio was cut."""
    BEFORE_DRAFT = "before_draft"
    """Speech before the draft's clock begins, for whose words an export would have no time."""


FOR_LISTENERS = frozenset({Kind.MISSING_WORDS, Kind.LOOP, Kind.TOO_FEW_WORDS, Kind.TOO_MANY_WORDS, Kind.NO_SPEECH})


class GrossError(NamedTuple):
    kind: Kind
    first_word: int
    end_word: int
    """Equal to `first_word` for speech in the gap before that word."""
    start: float
    end: float
    spoken_words: float
    """How many are expected to be said there."""

    @property
    def errors(self) -> float:
        return max(self.spoken_words, self.end_word - self.first_word)
