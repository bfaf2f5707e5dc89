"""What a reader hands to the repair step: a file's own values under common names, still unchecked."""

from dataclasses import dataclass, field
from typing import Any

from dispatcher.errors import Invalid, TooLarge
from dispatcher.transcripts.transcript import Cue

MAX_WORDS = 2_000_000
MAX_HOURS = 1000

Item = tuple[Any, Any, Any, Any, Any]
"""Text, start, end, confidence and speaker. All but the text may be None, and numbers may be strings."""


@dataclass(slots=True)
class Passage:
    """A segment, phrase, turn or cue. Its `text` is read only if it has no `items`."""

    items: list[Item] = field(default_factory=list)
    text: Any = None
    start: Any = None
    end: Any = None
    score: Any = None
    speaker: Any = None
    channel: Any = None
    cue: Cue | None = None


@dataclass
class RawDraft:
    passages: list[Passage]
    name: Any = None
    language: Any = None
    ticks_per_second: float = 1
    pieces: bool = False
    """The items carry their own spaces, so one that has none before it continues a word."""


def number(value: Any) -> float:
    """A number however it was written, or NaN for a missing one."""
    if value is None or value == "":
        return float("nan")
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        raise Invalid(f"{quoted(value)} is not a number") from None


def quoted(value: Any) -> str:
    """A value from a file, short and on one line, for a message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = repr(value)
    return text if len(text) <= 40 else text[:37] + "..."


def check_word_count(count: int) -> None:
    if count > MAX_WORDS:
        raise TooLarge(f"more than {MAX_WORDS:,} words; split the file")
