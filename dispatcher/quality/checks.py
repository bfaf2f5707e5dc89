"""Planted checks: a plausible wrong word in place of one that is almost surely right."""

from collections.abc import Collection, Sequence

import numpy as np
from jellyfish import metaphone
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from dispatcher.quality.trust import Record
from dispatcher.transcripts import tokens

# The surest word is taken first. Some drafts have none that looks very sure.
MOST_DOUBT = 0.45
SHORTEST_SEGMENT_WORDS = 3
NEWCOMER_CHECKS, USUAL_CHECKS = 3, 2
NEWCOMER_UNTIL_CHECKS, KNOWN_AFTER_CHECKS = 3, 12
KNOWN_CHECKS, TRUSTED_CHECKS = 0.5, 0.15
"""Per batch of the usual length."""
USUAL_BATCH_SECONDS = 150
LOOKALIKES = 12


def how_many(record: Record, checks_so_far: float, batch_seconds: float, random: np.random.Generator) -> int:
    if checks_so_far < NEWCOMER_UNTIL_CHECKS:
        return NEWCOMER_CHECKS if batch_seconds >= USUAL_BATCH_SECONDS / 3 else USUAL_CHECKS
    rate = TRUSTED_CHECKS if record.trusted else USUAL_CHECKS if checks_so_far < KNOWN_AFTER_CHECKS else KNOWN_CHECKS
    return int(rate * batch_seconds / USUAL_BATCH_SECONDS + random.random())


def plant(
    words: Sequence[str],
    doubt: NDArray[np.floating],
    vocabulary: Collection[str],
    nearby: Collection[str],
    random: np.random.Generator,
) -> tuple[int, str] | None:
    """Which of a segment's words to replace, and by what. The new word is none of the `nearby` keys."""
    if len(words) < SHORTEST_SEGMENT_WORDS:
        return None
    # Away from the edges and from real errors, where a good answer could be taken for a bad one.
    risk = np.convolve(np.pad(doubt, 1, constant_values=0.3), (0.3, 1, 0.3), "valid")
    order = np.argsort(risk * random.uniform(1, 2.5, len(words)))
    for index in order[doubt[order] < MOST_DOUBT].tolist():
        [key] = tokens.comparable([words[index]])
        at = words[index].casefold().find(key)
        if not is_plantable(key) or at < 0:
            continue
        similar = process.extract(key, vocabulary, scorer=Levenshtein.normalized_similarity, limit=LOOKALIKES)
        options = [other for other, _, _ in similar if other not in nearby and _can_be_told_apart(key, other)][:3]
        if options:
            word, other = words[index], options[random.integers(len(options))]
            other = other.upper() if word.isupper() else other.capitalize() if word[at].isupper() else other
            return index, word[:at] + other + word[at + len(key) :]
    return None


def is_plantable(key: str) -> bool:
    return key.isalpha() and (len(key) >= 3 or tokens.has_unspaced(key))


def _can_be_told_apart(one: str, other: str) -> bool:
    """By ear: not a homophone, and not the same word with another ending."""
    if one.startswith(other) or other.startswith(one) or one[:4] == other[:4]:
        return False
    return not one.isascii() or metaphone(one) != metaphone(other)
