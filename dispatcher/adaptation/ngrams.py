"""A trigram model of a small text, with Witten-Bell smoothing. Words are numbers here, and 0 is "no word"."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ORDER = 3
_MIX = np.uint64(0x9E3779B97F4A7C15)

Grams = NDArray[np.uint64]
"""A row per word: the word, the one before it, and the one before that."""


class Ngrams(NamedTuple):
    keys: NDArray[np.uint64]
    """Sorted hashes of n-grams and of histories."""
    counts: NDArray[np.int32]
    """For each key: how often it was seen, and, for a history, before how many different words."""


def count(grams: Grams) -> Ngrams:
    keys, counts = [], []
    for history, gram, known in _hashes(grams):
        distinct, first, seen = np.unique(gram[known], return_index=True, return_counts=True)
        histories, owner = np.unique(history[known][first], return_inverse=True)
        keys += [distinct, histories]
        counts += [np.c_[seen, seen], np.c_[np.bincount(owner, seen), np.bincount(owner)]]
    order = np.argsort(joined := np.concatenate(keys))
    return Ngrams(joined[order], np.concatenate(counts).astype(np.int32)[order])


def probabilities(model: Ngrams, grams: Grams, base: NDArray[np.float64]) -> NDArray[np.float64]:
    """p(w | h) = (c(h w) + T(h) p(w | shorter h)) / (c(h) + T(h)), where T counts the different words after h.

    `base` is each word's probability below the shortest history, so a model of no text returns just that.
    """
    found = base
    for history, gram, _ in _hashes(grams) if len(model.keys) else ():
        (total, kinds), seen = _look_up(model, history).T, _look_up(model, gram)[:, 0]
        found = np.where(total > 0, (seen + kinds * found) / np.maximum(total + kinds, 1), found)
    return found


def times_seen(model: Ngrams, grams: Grams) -> NDArray[np.int32]:
    """A row per word: the counts of the unigram, bigram and trigram that end in it."""
    return np.column_stack([_look_up(model, gram)[:, 0] for _, gram, _ in _hashes(grams)])


def _hashes(grams: Grams) -> list[tuple[NDArray[np.uint64], NDArray[np.uint64], NDArray[np.bool_]]]:
    """For each order: the history, the n-gram, and whether there are that many words."""
    history, found = np.ones(len(grams), np.uint64), []
    for length in range(ORDER):
        if length:
            history = (history + grams[:, length]) * _MIX
            history ^= history >> np.uint64(29)
        found.append((history, (history ^ _MIX) * _MIX + grams[:, 0], np.asarray(grams[:, : length + 1].all(axis=1))))
    return found


def _look_up(model: Ngrams, keys: NDArray[np.uint64]) -> NDArray[np.int32]:
    at = np.minimum(np.searchsorted(model.keys, keys), len(model.keys) - 1)
    return model.counts[at] * (model.keys[at] == keys)[:, None]
