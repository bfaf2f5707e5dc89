"""Where a recogniser got stuck, and wrote the same words again and again."""

import numpy as np
from numpy.typing import NDArray

from dispatcher.transcripts import tokens
from dispatcher.transcripts.timing import true_runs

LONGEST_PHRASE_WORDS = 40
# People do repeat a few words. A loop has its whole phrase at least twice, and so many words after the first time.
FEWEST_REPEATED_WORDS = 8
# One word may change each time, as when a recogniser counts, if the phrase is so long and is repeated so often.
VARYING_PHRASE_WORDS, VARYING_REPEATS = 4, 3


def looped_words(words: list[str]) -> NDArray[np.bool_]:
    numbers: dict[str, int] = {}
    key = np.array([numbers.setdefault(word, len(numbers)) for word in tokens.comparable(words)])
    looped = np.zeros(len(words), bool)
    for period in range(1, min(LONGEST_PHRASE_WORDS, len(words) // 2) + 1):
        same = key[period:] == key[:-period]
        found = _long_runs(same, max(period, FEWEST_REPEATED_WORDS))
        if period >= VARYING_PHRASE_WORDS and len(same) > 2:
            same[1:-1] |= same[:-2] & same[2:]
            found += _long_runs(same, VARYING_REPEATS * period)
        for first, end in found:
            looped[first : end + period] = True
    return looped


def _long_runs(flags: NDArray[np.bool_], least: int) -> list[list[int]]:
    runs = true_runs(flags)
    return list(runs[runs[:, 1] - runs[:, 0] >= least].tolist())
