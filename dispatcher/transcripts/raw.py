"""What a reader hands to the repair step: a file's own values under common names, still unchecked."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from statistics import median
from typing import Any

from dispatcher.errors import Invalid, TooLarge
from dispatcher.transcripts.transcript import Cue

MAX_WORDS = 2_000_000
MAX_HOURS = 1000
NO_TIMES = "its words have no times; ask the recogniser for timestamps"
NO_VALUE = ("", "NA", "<NA>", "N/A", "NULL", "NONE", "-", "*")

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
    pieces: bool = False
    """The items carry their own spaces, so one that has none before it continues a word."""


@dataclass
class RawDraft:
    passages: list[Passage]
    name: Any = None
    language: Any = None
    ticks_per_second: float = 1
    words_cross_passages: bool = False
    whole_words: bool = False
    """No item continues another, not even punctuation."""
    channels_may_echo: bool = True
    """The recogniser heard each channel of the audio, and they may have held the same sound."""
    audible: list[tuple[Any, Any]] | None = None
    """For each item, the span in which its times were estimated, if the file says."""


def first_of(values: Any) -> dict[str, Any]:
    """The object that begins a list, such as the best of some alternatives. Empty if there is none."""
    return values[0] if isinstance(values, list) and values and isinstance(values[0], dict) else {}


def by_channel(items: Iterable[tuple[Any, Item]], *, pieces: bool = False) -> list[Passage]:
    """One passage per channel, from items that each name theirs."""
    channels = defaultdict(list)
    for channel, item in items:
        channels[channel].append(item)
    return [Passage(own, channel=channel, pieces=pieces) for channel, own in channels.items()]


def timeline(entries: Iterable[tuple[Any, Any]]) -> Callable[[Any], Any]:
    """From (start, value) pairs, a look-up of the value in force at a time."""
    ordered = sorted(((number(start), value) for start, value in entries), key=itemgetter(0))
    starts = [start for start, _ in ordered]

    def at(time: Any) -> Any:
        if time is None or not ordered:
            return None
        return ordered[max(bisect_right(starts, number(time)) - 1, 0)][1]

    return at


def ticks_of(passages: list[Passage]) -> int:
    """1000 where words seem to last over 30 s each: their times are milliseconds, as AssemblyAI's are."""
    items = islice((item for passage in passages for item in passage.items), 200)
    lengths = [
        end - start
        for _, start, end, _, _ in items
        if isinstance(start, int | float) and isinstance(end, int | float) and end > start >= 0
    ]
    return 1000 if lengths and median(lengths) > 30 else 1


def number(value: Any) -> float:
    """A number however it was written, or NaN for a missing one."""
    if value is None or (isinstance(value, str) and value.strip().upper() in NO_VALUE):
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
