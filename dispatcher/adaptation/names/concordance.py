"""Where one transcript has the words that may be names, and which of them sound alike."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dispatcher.adaptation import matching, spelling
from dispatcher.adaptation.names.wording import Wording
from dispatcher.transcripts import tokens, vocabulary

RARE_BELOW_ZIPF, CAPITALISED_BELOW_ZIPF = 3.0, 4.5
SHORTEST_LETTERS = 3
DOUBTED_FROM = 0.4
LEAST_LIKENESS, LEAST_FOR_TWO_WORDS = 75, 84
ENDINGS = tuple(mark + ending for mark in "'’" for ending in ("s", "S", "d", "ll"))


class Parts(NamedTuple):
    before: str
    stem: str
    after: str
    """A possessive ending, and punctuation."""


@dataclass
class Occurrences:
    """Of one spelling in one transcript."""

    firsts: list[int] = field(default_factory=list)
    forms: Counter[str] = field(default_factory=Counter)
    doubt: float = 0.0
    sources: Counter[str] = field(default_factory=Counter)
    capitalised: bool = False
    """More often than not, where no sentence begins."""
    zipf: float = 0.0


@dataclass(frozen=True, eq=False)
class Concordance:
    """A spelling's key is its letters, with a space between two words."""

    wording: Wording
    spellings: dict[str, Occurrences]
    alike: list[tuple[str, str]]

    @classmethod
    def of(cls, wording: Wording, language: str | None) -> Self:
        parts = [parted(word) for word in wording.vocabulary]
        keys = [spelling.letters(part.stem) for part in parts]
        found = dict(_words(wording, parts, keys, language))
        names = list(found)
        pairs = _pairs(wording, parts, keys, found)
        alike = [*_alike(names, names, LEAST_LIKENESS), *_alike(list(pairs), names, LEAST_FOR_TWO_WORDS)]
        return cls(wording, found | pairs, alike)

    def places(self, key: str) -> NDArray[np.intp]:
        """The first word of each. A spelling that did not look like a name here is looked for all the same."""
        if key in self.spellings:
            return np.array(self.spellings[key].firsts)
        if " " in key:
            return np.empty(0, np.intp)
        codes = [code for code, word in enumerate(self.wording.vocabulary) if key_of(word) == key]
        return np.flatnonzero(np.isin(self.wording.codes, codes))


@lru_cache(200_000)
def parted(text: str) -> Parts:
    before, within, after = spelling.parted(text)
    ending = next((ending for ending in ENDINGS if within.endswith(ending)), "")
    return Parts(before, within.removesuffix(ending), ending + after)


@lru_cache(200_000)
def key_of(text: str) -> str:
    return " ".join(map(spelling.letters, parted(text).stem.split()))


def sound_of(key: str) -> str:
    return spelling.sounds(key.split())


def _words(
    wording: Wording, parts: list[Parts], keys: list[str], language: str | None
) -> Iterator[tuple[str, Occurrences]]:
    codes, size = wording.codes, len(parts)
    opens = np.roll(np.array([tokens.ends_sentence(word) for word in wording.vocabulary], bool)[codes], 1)
    opens[:1] = True
    capitals: Counter[str] = Counter()
    for key, part, count in zip(keys, parts, np.bincount(codes[~opens], minlength=size).tolist(), strict=True):
        capitals[key] += count * (1 if part.stem[:1].isupper() else -1) * (not part.before)
    # In a transcript that is all in capitals they say nothing.
    cased = any(count < 0 for count in capitals.values()) and capitals.total() < 0
    found: dict[str, Occurrences] = {}
    for key, part in zip(keys, parts, strict=True):
        zipf, capitalised = vocabulary.zipf(part.stem, language), cased and capitals[key] > 0
        rare = not zipf >= CAPITALISED_BELOW_ZIPF if capitalised else zipf < RARE_BELOW_ZIPF
        if rare and len(key) >= SHORTEST_LETTERS and key not in spelling.FILLERS and part.before not in ("<", "["):
            found.setdefault(key, Occurrences(capitalised=capitalised, zipf=float(np.nan_to_num(zipf))))
    firsts = np.flatnonzero(np.array([key in found for key in keys], bool)[codes])
    for first, code in zip(firsts.tolist(), codes[firsts].tolist(), strict=True):
        _count(found[keys[code]], wording, first, parts[code].stem)
    yield from found.items()


def _pairs(
    wording: Wording, parts: list[Parts], keys: list[str], names: dict[str, Occurrences]
) -> dict[str, Occurrences]:
    """Two words may be one name if either is odd or doubted, or if their letters are a name's."""
    codes = wording.codes
    halves = {half for key in names for cut in range(2, len(key) - 1) for half in (key[:cut], key[cut:])}
    named, half, ends, begins = (
        np.array(flags, bool)[codes]
        for flags in (
            [key in names for key in keys],
            [key in halves for key in keys],
            [bool(part.after or not part.stem) for part in parts],
            [bool(part.before or not part.stem) for part in parts],
        )
    )
    odd = named | (wording.doubt >= DOUBTED_FROM)
    odd = odd[:-1] | odd[1:]
    firsts = np.flatnonzero((odd | (half[:-1] & half[1:])) & ~ends[:-1] & ~begins[1:] & ~wording.joined[1:])
    found: dict[str, Occurrences] = defaultdict(Occurrences)
    for first, left, right, is_odd in np.c_[firsts, codes[firsts], codes[firsts + 1], odd[firsts]].tolist():
        if is_odd or keys[left] + keys[right] in names:
            _count(found[f"{keys[left]} {keys[right]}"], wording, first, f"{parts[left].stem} {parts[right].stem}")
    return dict(found)


def _count(occurrences: Occurrences, wording: Wording, first: int, form: str) -> None:
    occurrences.firsts.append(first)
    occurrences.forms[form] += 1
    occurrences.doubt += float(wording.doubt[first])
    if source := wording.sources.get(first):
        occurrences.sources[source] += 1


def _alike(keys: list[str], names: list[str], least: int) -> Iterator[tuple[str, str]]:
    by_sound = defaultdict(list)
    for key in keys:
        by_sound[sound_of(key)].append(key)
    for sound, name, _ in matching.alike(list(by_sound), names, least) if names else ():
        yield from ((key, name) for key in by_sound[sound] if key != name)
