"""Whether a clip can have held an answer at all."""

import unicodedata
from collections.abc import Iterable

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from dispatcher.transcripts import normalising

# About 300 words a minute, which is faster than anybody keeps up.
CHARACTERS_PER_SECOND, SPARE_CHARACTERS = 25, 20
WIDE_CHARACTER = 2.0
"""A Chinese, Japanese or Korean character is a whole syllable."""
# A quarter of the usual pace. Less speech than this may be a cough or a laugh.
FEWEST_CHARACTERS_PER_SECOND, SURE_SPEECH_SECONDS = 3.5, 1.5
COPY_WORDS, COPY_LIKENESS, COPIES_ALLOWED, ANSWERS_COMPARED = 3, 0.4, 2, 8


def length(text: str) -> float:
    """In Latin letters' worth of speech. Vowel signs and accents take no time of their own."""
    letters = [letter for letter in "".join(text.split()) if not unicodedata.category(letter).startswith("M")]
    wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in letters)
    # Only so many marks can belong to a letter.
    return max(len(letters) + (WIDE_CHARACTER - 1) * wide, len(text.strip()) / 3)


def is_too_long(shown: str, typed: float, added: float, clip_seconds: float) -> bool:
    """`typed` is the length of the new words within the segment, and `added` that of all new words less the old.

    A draft can itself be too long for its clip, and then it is no fault to leave it so.
    """
    most = CHARACTERS_PER_SECOND * clip_seconds + SPARE_CHARACTERS
    return typed > most or (added > SPARE_CHARACTERS and length(shown) + added > most)


def is_too_short(text: str, speech_seconds: float) -> bool:
    return speech_seconds >= SURE_SPEECH_SECONDS and length(text) < FEWEST_CHARACTERS_PER_SECOND * speech_seconds


def foreign_phrases(shown: str, text: str, falls_short: bool) -> list[list[str]]:
    """The whole text, its beginning and its end, where they sound nothing like the draft."""
    old, new = normalising.spoken(shown)[1], normalising.spoken(text)[1]
    letters = "".join(old)
    # A word or two, such as "okay", can be all that is said in many clips.
    is_telling = bool(new) and (max(len(old), len(new)) >= COPY_WORDS or falls_short)
    whole = [new] if is_telling and Indel.normalized_similarity(letters, "".join(new)) < COPY_LIKENESS else []
    # With no draft to compare with, a refrain would look the same.
    edges = [new[:COPY_WORDS], new[-COPY_WORDS:]] if old and len(new) > COPY_WORDS else []
    return whole + [edge for edge in edges if fuzz.partial_ratio("".join(edge), letters) < 150 * COPY_LIKENESS]


def is_a_copy(phrases: Iterable[list[str]], earlier: Iterable[str]) -> bool:
    """A phrase that is given for clip after clip was not heard in any of them."""
    texts = [normalising.spoken(text)[1] for text in earlier]
    return any(
        sum(phrase in (words, words[:COPY_WORDS], words[-COPY_WORDS:]) for words in texts) >= COPIES_ALLOWED
        for phrase in phrases
    )
