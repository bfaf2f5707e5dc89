"""How common words are in a draft's language."""

import math
from collections import Counter
from contextlib import suppress
from functools import lru_cache

import langcodes
import wordfreq

from dispatcher.transcripts.transcript import Transcript

# Splitting these into words takes a dictionary that is not installed.
UNSUPPORTED = frozenset({"ja", "ko", "zh"})
TELLING_WORDS = 50
# In running text the commonest words have about this Zipf value, and in the wrong language far less.
LEAST_MEAN_ZIPF = 4.5
NUMBER_ZIPF = 4.0


def language_of(draft: Transcript) -> str | None:
    """The language that the recogniser named if the words fit it, else the best fit, else None."""
    common = [word for word, _ in Counter(draft.words).most_common(TELLING_WORDS)]
    known = set(wordfreq.available_languages()) - UNSUPPORTED
    named = "en"
    with suppress(ValueError):
        named = langcodes.Language.get(draft.language or "en").language or "en"
    if named in known and _fit(common, named) >= LEAST_MEAN_ZIPF + (named == "en" and not draft.language) / 2:
        return named
    fit, best = max((_fit(common, language), language) for language in known)
    return best if fit >= LEAST_MEAN_ZIPF else None


@lru_cache(200_000)
def zipf(word: str, language: str | None) -> float:
    """log10 of the word's frequency per billion: 7 for "the", 0 for no word at all, NaN if there is no list."""
    if language is None:
        return math.nan
    return NUMBER_ZIPF if any(map(str.isdigit, word)) else wordfreq.zipf_frequency(word, language)


def _fit(words: list[str], language: str) -> float:
    frequent = _frequent(language)
    return sum(frequent.get(word.casefold().strip(".,?!;:"), 0) for word in words) / len(words)


@lru_cache(64)
def _frequent(language: str) -> dict[str, float]:
    # Read past wordfreq's own cache, which would keep every language's whole list.
    bands = wordfreq.read_cBpack(wordfreq.available_languages("small")[language])
    return {word: 9 - centibels / 100 for centibels, band in enumerate(bands[:500]) for word in band}
