"""Telling another form of a word from another word. Slides say how a word is spelled, but not which form was said."""

from rapidfuzz.distance import Prefix

from dispatcher.adaptation import spelling
from dispatcher.transcripts import tokens, vocabulary

SHORTEST_STEM, LONGEST_ENDING = 3, 3
PLURALS = [{"", "s"}, {"", "es"}]
ENGLISH = [
    {"", "s", "es", "ed", "ing", "ly", "al", "ian"},
    {"e", "es", "ed", "ing", "ion", "ions", "al"},
    {"e", "es", "ic"},
    {"y", "ies", "ied", "ic", "ily"},
    {"a", "um", "on", "al"},
    {"a", "ae"},
    {"us", "i"},
    {"is", "es"},
]
"""Each is the endings that one stem can take."""
PREFIXES = "anti", "co", "de", "dis", "im", "in", "multi", "non", "post", "pre", "re", "semi", "sub", "un"


def is_built_on(written: str, other: str) -> bool:
    """As "unsaturated" is on "saturated", and "T-lymphocyte" on "lymphocyte"."""
    key, parts = spelling.letters(other), [spelling.letters(part) for part in spelling.bare(written).split("-")]
    if len(key) <= SHORTEST_STEM:
        return False
    if len(parts) > 1:
        return any(part == key or are_forms(part, key, "en") for part in parts)
    return any(parts[0] == prefix + key for prefix in PREFIXES)


def are_forms(written: str, other: str, language: str | None) -> bool:
    """Whether a draft's word differs from another in its ending alone."""
    keys = spelling.letters(written), spelling.letters(other)
    shared = Prefix.similarity(*keys)
    if keys[0] == keys[1] or tokens.has_unspaced(written):
        return False
    if language != "en":
        # Its endings are not known, so any last few letters may be one.
        return shared > SHORTEST_STEM and max(map(len, keys)) - shared <= LONGEST_ENDING
    # What is no word at all is likelier a misspelled name.
    families = ENGLISH if vocabulary.zipf(spelling.bare(written), language) else PLURALS
    stems = range(SHORTEST_STEM, shared + 1)
    return any({key[stem:] for key in keys} <= family for stem in stems for family in families)
