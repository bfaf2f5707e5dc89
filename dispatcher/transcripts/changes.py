"""A change: new words for some slots of a draft, whoever proposes them and whatever becomes of them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, StrEnum, auto
from itertools import groupby
from statistics import fmean
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from dispatcher.transcripts import tokens

BUCKET_SLOTS = 64


class Source(StrEnum):
    WORKER = "worker"
    REQUESTER = "requester"
    GLOSSARY = "glossary"
    DRAFTS = "drafts"
    CARRIED = "carried"
    AUDIO = "audio"
    """Removes words that the audio does not hold."""


MACHINES = frozenset({Source.GLOSSARY, Source.DRAFTS, Source.CARRIED, Source.AUDIO})

APPLIED, HELD, OVERRULED, UNDONE = STATUSES = "applied", "held", "overruled", "undone"
"""In the transcript; not believed; beaten by another change to the same words; rejected by the requester."""


class Way(Enum):
    """How a worker came to their opinion."""

    TYPED = auto()
    """They had not seen the change."""
    GIVEN = auto()
    """The text that they were shown had the change in it."""
    BY_EAR = auto()
    """They spelled a term as it sounds. Strangers cannot know how a name is written."""


class Opinion(NamedTuple):
    """What another worker who heard the place made of a change."""

    worker_id: str
    agrees: bool | None
    """Whether they ended with the change's words, with the draft's, or (None) with neither."""
    way: Way = Way.TYPED


class Change(Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True):
    """New text for a half-open range of slots. An insertion covers one gap; an empty text deletes."""

    first_slot: int
    end_slot: int
    text: str
    start: float | None = None
    end: float | None = None
    """For an insertion that fills only a part of its gap: which, in the draft's seconds."""
    leads: bool | None = None
    """For an insertion: whether it goes with the word after it. None leaves that to the punctuation."""

    # Where it came from. Only a stored change has these.
    id: int = 0
    source: str = Source.WORKER
    created_at: float = 0.0
    answer_id: int | None = None
    worker_id: str | None = None
    name_id: str | None = None
    """The requester's answer on a name that it is part of. If also `withdrawn`, it says that the name is not here."""
    withdrawn: bool = False
    """Its machine no longer proposes it. It stays only if a person has confirmed it."""

    # What it is weighed by.
    in_context: bool = False
    """Made in the grey words, outside the segment that was asked about."""
    kind: int | None = None
    """For a worker's change, the number of its Kind."""
    errors: float = 0.0
    """How many errors it says that the draft has here: 0 for case, punctuation and style."""
    doubt: float = 0.0
    plausibility: float = 0.0
    """In log odds. A machine's judge has taken the doubt into account, so there it is the whole odds."""
    fluency: float | None = None
    """What the language model makes of a worker's change, once it has been asked."""
    both_wrong: float = 0.0
    """For a machine's change, the chance that neither it nor the draft is right."""
    implausible: bool = False
    """Its answer's clip cannot have held the answer."""
    misheard: bool = False
    """Its answer's clip was not the audio of these words."""

    # What the requester has said of it.
    decision: int | None = None
    """Numbers the recording's decisions, edits included, in the order in which they were made."""
    approved: bool = False
    undone: bool = False

    # What weighing has made of it.
    status: str = HELD
    log_odds: float = 0.0
    """That it is right and the draft wrong."""
    opinions: tuple[Opinion, ...] = ()

    @property
    def first_word(self) -> int:
        return self.first_slot // 2

    @property
    def end_word(self) -> int:
        return self.end_slot // 2

    @property
    def is_part(self) -> bool:
        """Whether it fills only a part of its gap."""
        return self.start is not None

    @property
    def is_accepted(self) -> bool:
        """Whether the requester has typed or approved it."""
        return (self.approved or self.source == Source.REQUESTER) and not self.undone

    @property
    def chance(self) -> float:
        return 1 / (1 + math.exp(-max(self.log_odds, -100)))

    def wording(self) -> dict[str, Any]:
        """Its words and their place, as the columns of a new row."""
        return {name: getattr(self, name) for name in ("first_slot", "end_slot", "text", "start", "end", "leads")}


class Placed(Protocol):
    """A change or an answer."""

    @property
    def first_slot(self) -> int: ...
    @property
    def end_slot(self) -> int: ...
    @property
    def start(self) -> float | None: ...
    @property
    def end(self) -> float | None: ...


P = TypeVar("P", bound=Placed)


class Nearby(Generic[P]):
    """An index of changes or answers by their place."""

    def __init__(self, items: Iterable[P] = ()) -> None:
        self._by_bucket: dict[int, list[P]] = defaultdict(list)
        for item in items:
            self.add(item)

    def add(self, item: P) -> None:
        for bucket in self._buckets(item):
            self._by_bucket[bucket].append(item)

    def over(self, place: Placed) -> Iterator[P]:
        """Those that overlap the place, each once."""
        for bucket in self._buckets(place):
            for item in self._by_bucket.get(bucket, ()):
                if overlap(item, place) and bucket == max(item.first_slot, place.first_slot, 0) // BUCKET_SLOTS:
                    yield item

    @staticmethod
    def _buckets(item: Placed) -> range:
        return range(max(item.first_slot, 0) // BUCKET_SLOTS, (item.end_slot - 1) // BUCKET_SLOTS + 1)


def over_words(first_word: int, end_word: int, text: str) -> Change:
    """New text for a half-open range of the draft's words. An empty range is an insertion."""
    return Change(2 * first_word + (first_word < end_word), 2 * end_word + (first_word == end_word), text)


def overlap(one: Placed, other: Placed) -> bool:
    """Parts of one gap overlap only if they are mostly the same stretch of it."""
    if one.first_slot >= other.end_slot or other.first_slot >= one.end_slot:
        return False
    if one.start is None or one.end is None or other.start is None or other.end is None:
        return True
    shared = min(one.end, other.end) - max(one.start, other.start)
    return bool(shared > min(one.end - one.start, other.end - other.start) / 2)


def in_order(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (change.first_slot, change.start or 0))


def applied(changes: Iterable[Change]) -> list[Change]:
    """Of weighed changes, those that are in the transcript, in order. No two of them overlap."""
    return in_order(change for change in changes if change.status == APPLIED)


def joined(changes: Sequence[Change]) -> Change:
    """One change in place of several that follow each other with no word of the draft between them."""
    first, last = changes[0], changes[-1]
    if len(changes) == 1:
        return first
    words = [word for change in changes for word in tokens.split(change.text)]
    text, errors = tokens.join(words, tokens.usual_joins(words)), sum(change.errors for change in changes)
    start, end = (first.start, last.end) if first.first_slot == last.first_slot else (None, None)
    weights = [change.errors if errors else 1 for change in changes]
    log_odds = fmean([change.log_odds for change in changes], weights)
    return replace(first, end_slot=last.end_slot, text=text, errors=errors, start=start, end=end, log_odds=log_odds)


def one_for_each_place(changes: Iterable[Change]) -> list[Change]:
    """Changes that do not overlap, in order, with the parts of each gap joined."""
    return [joined(list(parts)) for _, parts in groupby(in_order(changes), lambda change: change.first_slot)]
