"""Kinds of change, and a worker's habit of making far more of one kind than there are errors for.

Somebody can restore every check and still cut off each segment's last word, or add "thanks" to it.
"""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

UNLIKE_BELOW = 0.35
PLACEHOLDERS = frozenset({"inaudible", "indistinct", "unclear", "unintelligible"})
TOLERANCE, SLACK = 2.0, 2.5
DELETED_SHARE = 0.25
"""Of wrong words, those that were never said."""
EDGE_SLIPS, CONTEXT_CHANGES = 0.04, 0.2
"""Per answer: word times are loose, and mistakes run over the edges."""


class Kind(IntEnum):
    # Stored with each change, so the numbers must stay.
    INSERTION = 0
    DELETION = 1
    EDGE_INSERTION = 2
    EDGE_DELETION = 3
    CONTEXT = 4
    ALIKE = 5
    """Words for words that are spelled much the same, as most real fixes are."""
    UNLIKE = 6
    PLACEHOLDER = 7
    """Such as [inaudible]. It says nothing against the draft."""
    REWRITE = 8
    """All of the new words for a gross error."""


HABITS = 5
"""The first so many kinds are counted against what the draft's doubt explains."""


def of(old: list[str], new: list[str], typed: str, at_edge: bool, in_context: bool) -> Kind:
    """`old` and `new` are the words' keys."""
    if "??" in typed or (PLACEHOLDERS.intersection(new) and ("[" in typed or "(" in typed)):
        return Kind.PLACEHOLDER
    if in_context:
        return Kind.CONTEXT
    likeness = Indel.normalized_similarity("".join(old), "".join(new))
    if not old or (likeness < UNLIKE_BELOW and len(new) > 2 * len(old) + 1):
        return Kind.EDGE_INSERTION if at_edge else Kind.INSERTION
    if not new or len(old) > 2 * len(new) + 1:
        return Kind.EDGE_DELETION if at_edge else Kind.DELETION
    return Kind.ALIKE if likeness >= UNLIKE_BELOW else Kind.UNLIKE


def chances(gap_doubt: NDArray[np.floating], word_doubt: NDArray[np.floating]) -> tuple[list[float], list[float]]:
    """For each habit, a segment's occasions for it, and how many changes of the kind its doubt explains."""
    missing = np.minimum(gap_doubt, 1)
    edge_words = word_doubt[:1].sum() + word_doubt[1:][-1:].sum()
    occasions = [len(word_doubt), len(word_doubt), 1, 1, 1]
    explained = [
        missing.sum() + DELETED_SHARE * word_doubt.sum(),
        DELETED_SHARE * word_doubt.sum(),
        missing[:1].sum() + missing[1:][-1:].sum() + EDGE_SLIPS,
        DELETED_SHARE * edge_words + EDGE_SLIPS,
        CONTEXT_CHANGES,
    ]
    return list(map(float, occasions)), list(map(float, explained))


def excess_rates(
    made: NDArray[np.float64], occasions: NDArray[np.float64], explained: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Per occasion, the changes of each kind that no plausible number of errors accounts for."""
    return np.maximum(made - TOLERANCE * explained - SLACK, 0) / np.maximum(occasions, 1)


def ceiling(kind: int, doubt: float, excess_rate: float) -> float:
    """The most log odds that a change can have, from a worker who makes its kind so often without cause."""
    real = doubt * (DELETED_SHARE if kind in (Kind.DELETION, Kind.EDGE_DELETION) else 1)
    # The tolerance hides about as many again.
    return math.log(max(min(real, 1), 1e-3) / (2 * excess_rate + 0.1)) - 1 if excess_rate > 0 else math.inf
