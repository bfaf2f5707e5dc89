"""What hints at an error. Row i describes word i and the gap before it; a last row has the final gap."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

Floats = NDArray[np.float64]

USUAL_ZIPF = 5.5
LONGEST_LOOP_WORDS = 12


@dataclass(frozen=True, eq=False)
class Words:
    """One recording's draft as numbers. NaN is "not known"."""

    confidence: Floats
    segment_confidence: Floats
    speaker: NDArray[np.int32]
    key: NDArray[np.int64]
    """A hash of the word without case and punctuation."""
    letters: Floats
    zipf: Floats
    """log10 of its frequency per billion words of the language."""
    punctuated: NDArray[np.bool_]
    """It ends a clause or a sentence."""
    filler: NDArray[np.bool_]
    """A hesitation, or a marker such as <unk>."""
    voiced: Floats
    """Per slot, the seconds of it that are speech."""
    slot_seconds: Floats


def table(words: Words) -> dict[str, Floats]:
    """Each feature by name, scaled so that a weight of 1 is a strong effect."""
    return _doubt(words) | _wording(words) | _timing(words)


def _here(values: NDArray) -> Floats:
    return np.append(values, 0.0)


def _previous(values: NDArray) -> Floats:
    return np.append(0.0, values)


def _next(values: NDArray) -> Floats:
    return np.append(values[1:], (0.0, 0.0))


def _around(values: NDArray, words: int) -> Floats:
    mean = uniform_filter1d(values.astype(np.float64), words, mode="reflect")
    return np.maximum(np.append(mean, mean[-1]), 0)


def _doubt(words: Words) -> dict[str, Floats]:
    doubt = np.nan_to_num(1 - words.confidence)
    log_doubt = np.log1p(doubt * 100) / 4
    return {
        "doubt": _here(doubt),
        "log doubt": _here(log_doubt),
        "any doubt": _here(doubt > 0.005),
        "previous doubt": _previous(doubt),
        "previous log doubt": _previous(log_doubt),
        "next doubt": _next(doubt),
        "doubt over 5 words": _around(log_doubt, 5),
        "doubt over 201 words": 4 * _around(log_doubt, 201),
        "segment doubt": 2 * _here(np.nan_to_num(1 - words.segment_confidence)),
        "doubt of a rare word": _here(log_doubt * _rarity(words)),
    }


def _rarity(words: Words) -> Floats:
    return np.nan_to_num(np.maximum(USUAL_ZIPF - words.zipf, 0)) / 3


def _wording(words: Words) -> dict[str, Floats]:
    key, rarity = words.key, _rarity(words)
    repeats = np.append(False, key[1:] == key[:-1])
    echoes = np.append((False, False), key[2:] == key[:-2])[: len(key)]
    pair = key * 1_000_003 + np.roll(key, 1)
    seen, pair_seen = _times_seen(key), _times_seen(pair)
    phrase = pair * 1_000_003 + np.roll(pair, 2)
    looping = np.zeros(len(key), bool)
    for lag in range(1, LONGEST_LOOP_WORDS + 1):
        again = phrase[lag:] == phrase[:-lag]
        looping[2 * lag :] |= again[lag:] & again[:-lag]
    return {
        "rarity": _here(rarity),
        "very rare": _here(words.zipf < 2.5),
        "unknown word": _here(words.zipf == 0),
        "very common": _here(words.zipf > 6.5),
        "next rarity": _next(rarity),
        "rarity over 21 words": 3 * _around(rarity, 21),
        "letters": _here(np.log(np.maximum(words.letters, 1) / 4)),
        "one letter": _here(words.letters <= 1),
        "said once": _here(seen == 1),
        "rare and said once": _here(rarity * (seen == 1)),
        "rare and said often": _here(rarity * np.log(seen) / 2),
        "pair said again": _here(np.log(pair_seen) / 2),
        "next pair said again": _next(np.log(pair_seen) / 2),
        "repeats": _here(repeats),
        "repeats across a mark": _here(repeats) * _previous(words.punctuated),
        "is repeated": _next(repeats),
        "is echoed": _next(echoes),
        "in a loop": _here(looping),
        "filler": _here(words.filler),
        "previous filler": _previous(words.filler),
        "next filler": _next(words.filler),
        "stumbles over 21 words": np.sqrt(8 * _around(words.filler | repeats | echoes, 21)),
        "stumbles over 201 words": np.sqrt(16 * _around(words.filler | repeats | echoes, 201)),
        "common words over 201": 8 * (_around(np.nan_to_num(words.zipf, nan=USUAL_ZIPF) > 6, 201) - 0.5),
        "after a mark": _previous(words.punctuated),
        "before a mark": _here(words.punctuated),
    }


def _times_seen(key: NDArray[np.int64]) -> NDArray[np.int64]:
    _, kind, count = np.unique(key, return_inverse=True, return_counts=True)
    return count[kind]


def _timing(words: Words) -> dict[str, Floats]:
    seconds = np.maximum(words.slot_seconds[1::2], 0.01)
    gap = words.slot_seconds[::2]
    log_gap = np.log1p(np.minimum(gap, 5) * 10) / 2
    pace = np.log(seconds / (words.letters + 2))
    pace -= np.median(pace)
    _, kind, count = np.unique(words.key, return_inverse=True, return_counts=True)
    # Against the same word elsewhere in the recording.
    own_pace = np.clip(pace - (np.bincount(kind, pace) / (count + 1))[kind], -2, 2)
    gap_voiced, word_voiced = words.voiced[::2], words.voiced[1::2]
    return {
        "slow": _here(np.clip(pace, 0, 2)),
        "quick": _here(np.clip(-pace, 0, 2)),
        "slow for this word": _here(np.maximum(own_pace, 0)),
        "quick for this word": _here(np.maximum(-own_pace, 0)),
        "previous slow": _previous(np.maximum(own_pace, 0)),
        "previous quick": _previous(np.maximum(-own_pace, 0)),
        "next slow": _next(np.maximum(own_pace, 0)),
        "next quick": _next(np.maximum(-own_pace, 0)),
        "overlong": _here(np.clip(seconds - 0.5 - 0.08 * words.letters, 0, 2)),
        "no length": _here(seconds < 0.04),
        "uneven pace over 201 words": 8 * (_around(np.abs(own_pace), 201) - 0.15),
        "any gap": 1.0 * (gap > 0.015),
        "gap": log_gap,
        "pause": 1.0 * (gap >= 0.25),
        "long pause": np.log(np.clip(gap, 1, 8)),
        "any gap after": _here(gap[1:] > 0.015),
        "gap after": _here(log_gap[1:]),
        "gap before previous": _previous(log_gap[:-1]),
        "gaps over 21 words": 3 * _around(log_gap[:-1], 21),
        "pause at a mark": log_gap * _previous(words.punctuated),
        "heard gap": log_gap * ~np.isnan(gap_voiced),
        "heard speech in the gap": np.log1p(10 * np.nan_to_num(np.minimum(gap_voiced, 3))),
        "heard speech beyond the word": _here(np.nan_to_num(word_voiced - 0.2 - 0.08 * words.letters).clip(0, 2)),
        "heard no word": _here(np.nan_to_num(1 - word_voiced / seconds).clip(0, 1)),
    }
