"""From the errors that changes mend to errors per slot."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


def per_slot(
    mended: Iterable[tuple[int, int, float]], first_slot: int, slot_seconds: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For the slots from `first_slot` on, given each change's first slot, end slot and errors.

    A word is at most one error. Any more are missing words, which go to the longest gap beside the change.
    """
    errors = np.zeros(len(slot_seconds))
    is_word = (first_slot + np.arange(len(errors))) % 2 == 1
    for first, end, count in mended:
        first, end = first - first_slot, end - first_slot
        # A word added at a segment's edge lands in the gap outside it, and still counts.
        at_the_edge = (first_slot + first) % 2 == 0 and first in (-1, len(errors))
        if (end <= 0 or first >= len(errors)) and not at_the_edge:
            continue
        words = max(first, 0) + np.flatnonzero(is_word[max(first, 0) : end])
        errors[words] += min(1.0, count / max(len(words), 1))
        beside = max(first - 2, 0) + np.flatnonzero(~is_word[max(first - 2, 0) : end + 1])
        if count > len(words) and len(beside):
            own = not len(words) and 0 <= first < len(errors)
            errors[first if own else beside[slot_seconds[beside].argmax()]] += count - len(words)
    return errors
