"""Where a recogniser got stuck, and wrote the same words again and again."""

import numpy as np
from numpy.typing import NDArray

from dispatcher.transcripts import tokens

LONGEST_PHRASE_WORDS = 40
# People do repeat a few words. A loop has its whole phrase at least twice, and so many words after the first time.
FEWEST_REPEATED_WORDS = 8


def looped_words(words: list[str]) -> NDArray[np.bool_]:
    numbers: dict[str, int] = {}
    key = np.array([numbers.setdefault(word, len(numbers)) for word in tokens.comparable(words)])
    looped = np.zeros(len(words), bool)
    for period in range(1, min(LONGEST_PHRASE_WORDS, len(words) // 2) + 1):
        repeats = true_runs(key[period:] == key[:-period])
        for first, end in repeats[repeats[:, 1] - repeats[:, 0] >= max(period, FEWEST_REPEATED_WORDS)].tolist():
            looped[first : end + period] = True
    return looped


def true_runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """A row for each run of set flags: its first index and its end."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
