"""Words as they are written, and roughly as they sound."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

from dispatcher.transcripts import tokens

FILLERS = frozenset({"ah", "eh", "ehm", "er", "erm", "euh", "hmm", "mm", "uh", "uhm", "um", "unk", "äh", "ähm"})

_ENDINGS = tuple(mark + ending for mark in "'’" for ending in ("s", "S", "d", "ll"))
_MARKS = regex.compile(r"^([^\p{L}\p{N}]*)(.*?)([^\p{L}\p{N}\p{M}%]*)$", regex.DOTALL)
_CODE = regex.compile(r"[@_=\\]|\w\.\p{Ll}{2}")
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")
# Spellings that sound alike in English, in the order in which they are merged. Other scripts pass through.
_ALIKE = [
    (regex.compile(spelling), sound)
    for spelling, sound in (
        (r"^[kgp]n", "n"),
        (r"^wr", "r"),
        (r"^ps", "s"),
        (r"mb$", "m"),
        (
            r"(?<=[aeiou][^aeiouy]{1,2})e$|(?<=[aeiou][^aeiouyscxzgh]{1,2})e(?=s$)|(?<=[aeiou][^aeiouytd]{1,2})e(?=d$)",
            "",
        ),
        (r"ph", "f"),
        (r"(?<=[aeiou])gh(?![aeiou])", ""),
        (r"[stc]i(?=[oa])|s?sh|s(?=ur(?:e|$))|sch(?=[^aeiou])", "S"),
        (r"ch(?=[rl])", "k"),
        (r"t?ch", "C"),
        (r"th", "T"),
        (r"s?c(?=[eiy])|z", "s"),
        (r"qu", "kw"),
        (r"[cq]", "k"),
        (r"x", "ks"),
        (r"d?g(?=[eiy])", "j"),
        (r"(?<=.)h", ""),
        (r"e[ea]|ie|e?y(?![aeiou])", "i"),
        (r"o[ou]|[eu]w|eu", "u"),
        (r"a[uw]|o[aw]", "o"),
        (r"[ae]i", "a"),
        (r"(.)\1+", r"\1"),
    )
]
_NEAR = str.maketrans("bdgvjSCm", "ptkfsssn", "aeiouhwy")


def parted(text: str) -> tuple[str, str, str]:
    """The punctuation before, the text within, and the punctuation after."""
    return _MARKS.match(text).groups()


def bare(word: str) -> str:
    return parted(word)[1]


def is_code(text: str) -> bool:
    """Whether it has an address or an identifier, such as "jo@uni.edu" or "np.argmax"."""
    return bool(_CODE.search(text))


def possessive(word: str) -> str:
    """Its ending, if it is a possessive or a contraction that a name can take."""
    return next((ending for ending in _ENDINGS if bare(word).endswith(ending)), "")


@lru_cache(200_000)
def letters(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", tokens.comparable([text])[0]))


@lru_cache(200_000)
def sound(word: str) -> str:
    key = letters(word.replace("&", "n"))
    for spelling, merged in _ALIKE:
        key = spelling.sub(merged, key)
    return key


def sounds(words: Sequence[str]) -> str:
    return "".join(map(sound, words))


def skeleton(sounded: str) -> str:
    """The consonants alone, with those that are easily mistaken for each other merged."""
    return sounded.translate(_NEAR)
