"""The language model: general text, the materials and confirmed text, interpolated with weights fitted by EM.

p(w | h) = Σ λ_i p_i(w | h)        (transLectures D3.1.1, equation 3)
"""

import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, Self

import numpy as np
import pocketsphinx
from numpy.typing import NDArray

from dispatcher.adaptation import ngrams, spelling
from dispatcher.adaptation.ngrams import Grams, Ngrams
from dispatcher.transcripts import tokens, vocabulary

PARTS = ("general text", "the recording's materials", "the project's materials", "confirmed text")
FIXED_WEIGHTS = (0.5, 0.1, 0.1, 0.3)
FREQUENCY_SHARE = 0.1
"""Of the general model, the part that goes by word frequencies, which know far more words than its trigrams."""
PRIOR_WORDS = 50
"""Weights are drawn towards where they started, as if by so many words. So a short text moves them little."""
ROUNDS = 15
COST_OF_A_WORD = 5.0
"""About what any word more takes off a text's log probability."""
UNLISTED_ZIPF, NO_LIST_ZIPF = 0.5, 4.0
_NOTHING = np.zeros((0, ngrams.ORDER), np.uint64)
_LOG_BASE = math.log(1.0001)

Floats = NDArray[np.float64]


class Passage(NamedTuple):
    words: Sequence[str]
    history: int = 0
    """So many of its first words only lead up to it, and are neither counted nor scored."""


class Swap(NamedTuple):
    before: Sequence[str]
    old: Sequence[str]
    new: Sequence[str]
    after: Sequence[str]

    @classmethod
    def of(cls, words: Sequence[str], first: int, end: int, text: str) -> Self:
        reach = ngrams.ORDER - 1
        return cls(words[max(first - reach, 0) : first], words[first:end], tokens.split(text), words[end : end + reach])


class Text(NamedTuple):
    """Passages, with a row for each of their own words."""

    grams: Grams
    general: Floats
    """Its probability by the general model."""
    passage: NDArray[np.intp]

    def where(self, which: NDArray[np.bool_]) -> "Text":
        return Text(self.grams[which], self.general[which], self.passage[which])


class Texts(NamedTuple):
    """What there is for one recording."""

    language: str | None
    materials: Sequence[Ngrams]
    confirmed: Text


@dataclass(frozen=True, eq=False)
class Model:
    language: str | None
    counts: Sequence[Ngrams]
    """For each of PARTS but the first."""
    weights: Sequence[float] = FIXED_WEIGHTS

    def log_probabilities(self, text: Text) -> Floats:
        return np.log(parts(text, self.counts) @ np.asarray(self.weights))

    def fluency(self, swaps: Sequence[Swap]) -> Floats:
        """For each swap, how much likelier the new words make the text, as a log, apart from their number."""
        text = both_ways(swaps, self.language)
        totals = np.bincount(text.passage, self.log_probabilities(text), 2 * len(swaps))
        return totals[1::2] - totals[::2] + COST_OF_A_WORD * added(swaps)


def added(swaps: Sequence[Swap]) -> Floats:
    return np.array([len(swap.new) - len(swap.old) for swap in swaps], np.float64)


def coherence(swaps: Sequence[Swap], language: str | None) -> Floats:
    """For each swap, how much better the new words go with their neighbours, as a log, however common they are.

    It is by the general model alone, which no worker has taught, and is 0 where that has only word frequencies.
    """
    text = both_ways(swaps, language)
    alone = [_entry(word, language)[2] for s in swaps for middle in (s.old, s.new) for word in (*middle, *s.after)]
    totals = np.bincount(text.passage, np.log(text.general / alone), 2 * len(swaps)).astype(np.float64)
    return totals[1::2] - totals[::2]


def both_ways(swaps: Sequence[Swap], language: str | None) -> Text:
    """Two passages for each swap: with its old words, and with its new."""
    ways = (Passage([*s.before, *middle, *s.after], len(s.before)) for s in swaps for middle in (s.old, s.new))
    return read(ways, language)


def read(passages: Iterable[Passage], language: str | None) -> Text:
    trigrams = _english().prob if language == "en" else None
    grams, general, sizes = [], [], []
    for words, history in passages:
        last = before = ("", 0, 0.0)
        for index, word in enumerate(words):
            entry = _entry(word, language)
            if index >= history:
                grams.append((entry[1], last[1], before[1]))
                in_context = math.exp(_LOG_BASE * trigrams([entry[0], last[0], before[0]])) if trigrams else entry[2]
                general.append(in_context + FREQUENCY_SHARE * (entry[2] - in_context))
            last, before = entry, last
        sizes.append(max(len(words) - history, 0))
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return Text(np.array(grams, np.uint64).reshape(-1, 3), np.array(general), owner)


def count(text: Text) -> Ngrams:
    return ngrams.count(text.grams)


def count_lines(texts: Iterable[str], language: str | None) -> Ngrams:
    return count(read((Passage(tokens.split(line)) for text in texts for line in text.splitlines()), language))


def parts(text: Text, counts: Sequence[Ngrams]) -> Floats:
    """Each word's probability by each of PARTS."""
    own = [ngrams.probabilities(model, text.grams, text.general) for model in counts]
    return np.column_stack((text.general, *own))


def fit_weights(by_part: Floats, start: Sequence[float] = FIXED_WEIGHTS) -> list[float]:
    """EM for the weights under which these words are likeliest. No part may have been counted on the same words."""
    weights = prior = np.asarray(start)
    for _ in range(ROUNDS):
        shares = by_part * weights
        weights = (shares / shares.sum(axis=1, keepdims=True)).sum(axis=0) + PRIOR_WORDS * prior
        weights /= weights.sum()
    return weights.tolist()


def adapted(recordings: Mapping[str, Texts]) -> dict[str, Model]:
    """A model for each recording. Its weights are fitted to its confirmed text, starting from those fitted to all."""
    grams = np.concatenate([_NOTHING, *(own.confirmed.grams for own in recordings.values())])
    # Each half of the passages is scored by a model of the other half.
    odd = np.concatenate([np.zeros(0, bool), *(own.confirmed.passage % 2 == 1 for own in recordings.values())])
    halves, whole = (ngrams.count(grams[odd]), ngrams.count(grams[~odd])), ngrams.count(grams)
    unseen = {
        key: np.concatenate(
            [parts(text.where(text.passage % 2 == half), [*materials, halves[half]]) for half in (0, 1)]
        )
        for key, (_, materials, text) in recordings.items()
    }
    shared = fit_weights(np.concatenate([np.zeros((0, len(PARTS))), *unseen.values()]))
    return {
        key: Model(own.language, [*own.materials, whole], fit_weights(unseen[key], shared))
        for key, own in recordings.items()
    }


@lru_cache(200_000)
def _entry(word: str, language: str | None) -> tuple[str, int, float]:
    """A word as the general model spells it, its number, and its frequency."""
    form = spelling.bare(word).casefold().replace("’", "'")
    zipf = vocabulary.zipf(form, language)
    frequency = 10 ** ((NO_LIST_ZIPF if math.isnan(zipf) else max(zipf, UNLISTED_ZIPF)) - 9)
    return form, zlib.crc32(form.encode()) + 1, frequency


@cache
def _english() -> pocketsphinx.NGramModel:
    """CMU's trigram model of US English, which comes with PocketSphinx. It gives 0 for a word it does not have."""
    return pocketsphinx.NGramModel.readfile(pocketsphinx.get_model_path("en-us/en-us.lm.bin"))
