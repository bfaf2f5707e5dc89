"""Whether a clip can have held an answer at all."""

import unicodedata

from rapidfuzz.distance import Indel

from dispatcher.transcripts import normalising

# About 300 words a minute, which is faster than anybody keeps up.
CHARACTERS_PER_SECOND, SPARE_CHARACTERS = 25, 20
WIDE_CHARACTER = 2.0
"""A Chinese, Japanese or Korean character is a whole syllable."""
COPY_WORDS, COPY_LIKENESS, COPIES_ALLOWED = 3, 0.4, 2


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


def may_be_a_copy(shown: str, text: str) -> bool:
    """A phrase that sounds nothing like the draft. Given for clip after clip, it was not heard in any of them."""
    old, new = normalising.spoken(shown)[1], normalising.spoken(text)[1]
    kept = f" {' '.join(old)} " in f" {' '.join(new)} "
    return (
        len(new) >= COPY_WORDS and not kept and Indel.normalized_similarity("".join(old), "".join(new)) < COPY_LIKENESS
    )
