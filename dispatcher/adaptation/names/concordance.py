"""Where one transcript has the words that may be names, and which of them sound alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dispatcher.adaptation import matching, spelling
from dispatcher.adaptation.names.wording import Wording
from dispatcher.transcripts import tokens, vocabulary

RARE_BELOW_ZIPF, CAPITALISED_BELOW_ZIPF = 3.0, 4.5
SHORTEST_LETTERS = 3
DOUBTED_FROM = 0.4
LEAST_LIKENESS, LEAST_FOR_TWO_WORDS = 75, 84


class Parts(NamedTuple):
    before: str
    stem: str
    after: str
    """A possessive ending, and punctuation."""


class Occurrences(NamedTuple):
    """Of one spelling in one transcript."""

    firsts: tuple[int, ...]
    capitalised: bool = False
    """More often than not, where no sentence begins."""
    zipf: float = 0.0


class _Word(NamedTuple):
    key: str
    zipf: float
    """NaN with no word list, and infinite for what can be no name."""
    capital: int
    """1 with a capital, -1 without, and 0 where a mark before it could explain one."""
    ends_sentence: bool
    marked_before: bool
    marked_after: bool


@dataclass(frozen=True, eq=False)
class Concordance:
    """A spelling's key is its letters, with a space between two words."""

    wording: Wording
    language: str | None

    def places(self, written: str) -> list[int]:
        """The first word of each. A word that does not look like a name here is found all the same."""
        key = key_of(written)
        if not key or not all(word in self._numbers for word in key.split()):
            return []
        if " " in key:
            return list(self._pairs[key].firsts) if key in self._pairs else []
        firsts = np.flatnonzero(self._keys == self._numbers[key]).tolist()
        return self._unless_ordinary(firsts) if written[0].isupper() else firsts

    def _unless_ordinary(self, firsts: list[int]) -> list[int]:
        """The colour gray is not Mrs. Gray."""
        words = (self._words[code] for code in self.wording.codes[firsts].tolist())
        return [at for at, word in zip(firsts, words, strict=True) if word.capital >= 0 or word.zipf < RARE_BELOW_ZIPF]

    @cached_property
    def spellings(self) -> dict[str, Occurrences]:
        return self._singles | self._pairs

    @cached_property
    def alike(self) -> list[tuple[str, str]]:
        names = list(self._singles)
        return [*_alike(names, names, LEAST_LIKENESS), *_alike(self._pairs, names, LEAST_FOR_TWO_WORDS)]

    @cached_property
    def _words(self) -> list[_Word]:
        return [_word(word, self.language) for word in self.wording.vocabulary]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word.key: number for number, word in enumerate(self._words)}

    @cached_property
    def _keys(self) -> NDArray[np.int32]:
        """For each word of the transcript, its key's number."""
        return np.array([self._numbers[word.key] for word in self._words], np.int32)[self.wording.codes]

    def _each(self, values: Iterable[float]) -> NDArray[np.float32]:
        """From a value for each word of the vocabulary, one for each word of the transcript."""
        return np.fromiter(values, np.float32, len(self._words))[self.wording.codes]

    @cached_property
    def _singles(self) -> dict[str, Occurrences]:
        words, keys = self._words, self._keys
        within = np.r_[False, self._each(word.ends_sentence for word in words) == 0][:-1]
        capitals = np.bincount(keys, within * self._each(word.capital for word in words), len(words))
        # In a transcript that is all in capitals they say nothing.
        capitalised = (capitals > 0) & (capitals.sum() < 0)
        zipf = np.array([word.zipf for word in words])
        rare = np.where(capitalised, ~(zipf >= CAPITALISED_BELOW_ZIPF), zipf < RARE_BELOW_ZIPF)
        firsts, found = np.flatnonzero(rare[keys]), defaultdict(list)
        for first, number in zip(firsts.tolist(), keys[firsts].tolist(), strict=True):
            found[number].append(first)
        zipf = np.nan_to_num(zipf)
        return {
            words[n].key: Occurrences(tuple(self._unless_ordinary(own)), bool(capitalised[n]), float(zipf[n]))
            for n, own in found.items()
        }

    @cached_property
    def _pairs(self) -> dict[str, Occurrences]:
        """Two words may be one name if either is odd or doubted, or if their letters are a name's."""
        words, keys, names = self._words, self._keys, self._singles
        halves = {half for key in names for cut in range(2, len(key) - 1) for half in (key[:cut], key[cut:])}
        half = self._each(word.key in halves for word in words) > 0
        odd = (self._each(word.key in names for word in words) > 0) | (self.wording.doubt >= DOUBTED_FROM)
        odd = odd[:-1] | odd[1:]
        marks = self._each(w.marked_after for w in words)[:-1] + self._each(w.marked_before for w in words)[1:]
        firsts = np.flatnonzero((odd | (half[:-1] & half[1:])) & (marks == 0) & ~self.wording.joined[1:])
        found = defaultdict(list)
        for first, left, right, is_odd in np.c_[firsts, keys[firsts], keys[firsts + 1], odd[firsts]].tolist():
            if is_odd or words[left].key + words[right].key in names:
                found[f"{words[left].key} {words[right].key}"].append(first)
        return {key: Occurrences(tuple(own)) for key, own in found.items()}


@lru_cache(200_000)
def parted(text: str) -> Parts:
    before, within, after = spelling.parted(text)
    ending = spelling.possessive(within)
    return Parts(before, within.removesuffix(ending), ending + after)


@lru_cache(200_000)
def key_of(text: str) -> str:
    return " ".join(map(spelling.letters, parted(text).stem.split()))


@lru_cache(500_000)
def sound_of(key: str) -> str:
    return spelling.sounds(key.split())


@lru_cache(200_000)
def _word(text: str, language: str | None) -> _Word:
    (before, stem, after), key = parted(text), key_of(text)
    no_name = len(key) < SHORTEST_LETTERS or key in spelling.FILLERS or before in ("<", "[")
    zipf = np.inf if no_name else vocabulary.zipf(stem, language)
    capital = int(not before) if stem[:1].isupper() else -1
    return _Word(key, zipf, capital, tokens.ends_sentence(text), bool(before or not key), bool(after or not key))


def _alike(keys: Iterable[str], names: list[str], least: int) -> Iterator[tuple[str, str]]:
    by_sound = defaultdict(list)
    for key in keys:
        by_sound[sound_of(key)].append(key)
    for sound, name, _ in matching.alike(list(by_sound), names, least) if names else ():
        yield from ((key, name) for key in by_sound[sound] if key != name)
