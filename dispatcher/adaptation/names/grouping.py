"""Which spellings across a project are likely to be one name, and what it is worth to ask how that is written."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix

from dispatcher.adaptation import matching, spelling
from dispatcher.adaptation.names import concordance
from dispatcher.adaptation.names.concordance import Concordance, parted, sound_of
from dispatcher.adaptation.names.wording import Wording

ANSWERED, REQUESTER, MATERIALS, WORKER, COMMONEST = BACKERS = "name", "requester", "materials", "worker", "transcripts"
"""What may speak for a spelling, weightiest first."""
LEAST_PLACES, TELLING_PLACES = 2, 15
CLOSE = 84
"""The likeness that it takes with no recording in common, and to a term."""
SHORTEST_SOUNDS_OF_TWO_WORDS = 5
ORDINARY_FROM_ZIPF = 1.5
INFLECTIONS = frozenset({"", "s", "es", "d", "ed", "e", "ing", "ly", "y", "ies", "er", "n", "an", "ian"})
# The chance that a place is wrong.
IF_DIFFERENT, IF_BACKED, IF_UNKNOWN, IF_CAPITALISED, IF_ORDINARY, PER_DOUBT = 0.8, 0.01, 0.4, 0.1, 0.02, 0.5


@dataclass(eq=False)
class Spelling:
    key: str
    wordings: Mapping[str, Wording]
    found: dict[str, concordance.Occurrences] = field(default_factory=dict)
    """By recording."""
    count: int = 0
    backer: str = COMMONEST

    @cached_property
    def text(self) -> str:
        """As it is most often written, going by some of its places."""
        places = ((self.wordings[key], first) for key, own in self.found.items() for first in own.firsts)
        length = len(self.key.split())
        forms = (parted(wording.text(first, first + length)).stem for wording, first in islice(places, TELLING_PLACES))
        return Counter(forms).most_common(1)[0][0]

    @property
    def is_ordinary(self) -> bool:
        """A word of the language, written as no name is."""
        return all(own.zipf >= ORDINARY_FROM_ZIPF and not own.capitalised for own in self.found.values())


class Group(NamedTuple):
    spellings: list[Spelling]
    proposal: str
    backer: str
    errors: float
    """Roughly how many an answer would remove, weighted by the recordings' priorities."""


class Known(NamedTuple):
    """The terms and the names by their keys."""

    terms: Mapping[str, str]
    names: Mapping[str, str]
    settled: Collection[str]
    apart: Collection[tuple[str, str]]
    """A spelling, and a name that it is not."""


def groups(concordances: Mapping[str, Concordance], priorities: Mapping[str, float], known: Known) -> list[Group]:
    """Most valuable first. Each spelling is like its group's leader, so that no chain joins two names."""
    spellings, near = _spellings(concordances, known)
    singles = [found for key, found in spellings.items() if " " not in key]
    gathered, placed = [], set[str]()
    for leader in sorted(singles, key=lambda s: (BACKERS.index(s.backer), -s.count, s.key)):
        if leader.key not in placed:
            others = [spellings[key] for key in near[leader.key] - placed if _may_be(spellings[key], leader, known)]
            halves = {word: other.count for other in others if " " in other.key for word in other.key.split()}
            others = [other for other in others if other.count > halves.get(other.key, 0)]
            members = [leader, *sorted(others, key=lambda s: (-s.count, s.key))]
            if sum(member.count for member in members) >= LEAST_PLACES:
                placed.update(member.key for member in members)
                gathered.append(members)
    written = dict(_written_elsewhere([members[0] for members in gathered], known))
    found = [_group(members, written.get(members[0].key), priorities, known) for members in gathered]
    return sorted(found, key=lambda group: (-group.errors, group.spellings[0].key))


def _spellings(
    concordances: Mapping[str, Concordance], known: Known
) -> tuple[dict[str, Spelling], dict[str, set[str]]]:
    """Those that are open, and for each the ones that sound like it."""
    keys = {key for own in concordances.values() for key in own.spellings}.difference(known.settled)
    links = {pair for own in concordances.values() for pair in own.alike if keys.issuperset(pair)}
    wanted, by_skeleton = {key for key in keys if " " not in key}, defaultdict(list)
    for key in wanted:
        by_skeleton[_skeleton(key)].append(key)
    for key in keys:
        least = 100 if " " in key else CLOSE
        links.update(
            (key, name) for name in by_skeleton.get(_skeleton(key), ()) if name != key and _likeness(key, name) >= least
        )
    near = defaultdict(set)
    for one, other in links:
        near[one].add(other)
        near[other].add(one)
    wordings = {recording: own.wording for recording, own in concordances.items()}
    spellings = {key: Spelling(key, wordings) for key in wanted | near.keys()}
    for recording, own in concordances.items():
        for key in own.spellings.keys() & spellings.keys():
            spellings[key].found[recording] = own.spellings[key]
            spellings[key].count += len(own.spellings[key].firsts)
    for key, found in spellings.items():
        backers = {wordings[r].sources.get(first) for r, own in found.found.items() for first in own.firsts}
        backers |= {COMMONEST, MATERIALS} if key in known.terms else {COMMONEST}
        found.backer = next(backer for backer in BACKERS if backer in backers)
    return spellings, near


def _may_be(other: Spelling, leader: Spelling, known: Known) -> bool:
    likeness = _likeness(other.key, leader.key)
    if other.key in known.terms or _inflects(other.key, leader.key):
        return False
    if " " in other.key:
        if other.key.replace(" ", "") == leader.key:
            return True
        if other.count > leader.count or len(sound_of(other.key)) < SHORTEST_SOUNDS_OF_TWO_WORDS:
            return False
        # Not a name and the word beside it.
        words, most = other.key.split(), 100 if likeness == 100 else CLOSE
        return all(_likeness(word, leader.key) < most and word not in known.settled for word in words)
    if other.is_ordinary and leader.is_ordinary:
        return likeness == 100
    return likeness >= CLOSE or not (other.is_ordinary or leader.is_ordinary)


def _written_elsewhere(leaders: Sequence[Spelling], known: Known) -> Iterator[tuple[str, tuple[str, str]]]:
    """By key, a name or a term that sounds like it, and which of the two that is."""
    by_sound = defaultdict(list)
    for leader in leaders:
        if leader.backer in (WORKER, COMMONEST) and not leader.is_ordinary:
            by_sound[sound_of(leader.key)].append(leader.key)
    for backer, texts in ((MATERIALS, known.terms), (ANSWERED, known.names)):
        matches = matching.alike(list(by_sound), list(texts), CLOSE) if texts else ()
        for sound, term, _ in sorted(matches, key=lambda match: match[2]):
            for key in by_sound[sound]:
                if (key, term) not in known.apart and not _inflects(key, term):
                    yield key, (texts[term], backer)


def _group(
    members: list[Spelling], written: tuple[str, str] | None, priorities: Mapping[str, float], known: Known
) -> Group:
    leader = members[0]
    own = known.terms[leader.key] if leader.backer == MATERIALS else leader.text
    if leader.backer == COMMONEST:
        own = max(members, key=lambda member: member.count).text
    proposal, backer = written or (own, leader.backer)
    errors = 0.0
    for member in members:
        for recording, found in member.found.items():
            # Where a space goes is style.
            if member.key.replace(" ", "") != spelling.letters(proposal):
                wrong = IF_DIFFERENT * len(found.firsts)
            elif backer in (REQUESTER, MATERIALS) or " " in member.key:
                wrong = IF_BACKED * len(found.firsts)
            else:
                usual = IF_CAPITALISED if found.capitalised else IF_ORDINARY
                wrong = (usual if found.zipf >= ORDINARY_FROM_ZIPF else IF_UNKNOWN) * len(found.firsts)
                wrong += PER_DOUBT * sum(map(member.wordings[recording].doubt.item, found.firsts))
            errors += wrong * priorities[recording]
    return Group(members, proposal, backer, errors)


def _inflects(one: str, other: str) -> bool:
    shared = Prefix.similarity(one, other)
    endings = {one[shared:], other[shared:]}
    return endings <= INFLECTIONS and not endings <= {"", "e", "y"}


def _likeness(one: str, other: str) -> float:
    return fuzz.ratio(sound_of(one), sound_of(other))


@lru_cache(500_000)
def _skeleton(key: str) -> str:
    return spelling.skeleton(sound_of(key))
