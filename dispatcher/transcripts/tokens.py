"""Text to words and back, including scripts that are written without spaces."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import regex

_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WIDE_MARKS = r"\u3001-\u303f\u30fb\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65"
_OPENING = r"\p{Ps}“‘¿¡"
# A plain range is searched faster than a set of scripts, and rules out most texts.
_FROM_THAI_ON = re.compile("[\u0e00-\u1fff\u2e80-\U0003ffff]")
_UNSPACED = regex.compile(f"[{_SCRIPTS}{_WIDE_MARKS}]")

# With no dictionary, a word of an unspaced script is one character with all that cannot stand without it:
# a Thai or Lao vowel written before it, and marks, trailing vowels, small kana and punctuation after it.
_LEADING = r"เ-ไເ-ໄ"
_TRAILING = r"\p{M}ะาำๅๆະາຳーぁぃぅぇぉゃゅょァィゥェォャュョ々"
_UNIT = regex.compile(
    rf"""(?V1) [^\p{{L}}\p{{N}}{_SCRIPTS}]*+
    (?: [{_LEADING}]*[{_SCRIPTS}] (?:\u17d2.|[{_TRAILING}])* | [^{_SCRIPTS}{_WIDE_MARKS}]+ )?
    [^\p{{L}}\p{{N}}{_SCRIPTS}{_OPENING}]*""",
    regex.VERBOSE,
)
_CONTROLS = regex.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ufeff\ufffe\uffff]")
_SURROGATES = regex.compile(r"[\ud800-\udfff]")
_NOT_SPOKEN = regex.compile(r"[^\p{L}\p{N}\p{M}]+")
_CLOSERS = "\"'”’»)]}」』）】》"
_SENTENCE_MARKS = ".?!…。？！؟।۔"
_CLAUSE_MARKS = ",;:—–，、；：،؛"
_TITLES = frozenset({"mr.", "mrs.", "ms.", "dr.", "prof.", "st.", "vs.", "e.g.", "i.e."})

CLOSING_MARKS = _SENTENCE_MARKS + ",;:，、；：،؛%”)]}」』）】》"
OPENING_MARKS = "¿¡“([{「『（【《"


def clean(text: str) -> str:
    """Text that any database and file can hold: without colour codes, controls or halves of characters."""
    if text.isprintable():
        return text
    return _SURROGATES.sub("\ufffd", _CONTROLS.sub("", text))


def has_unspaced(text: str) -> bool:
    """Whether any of the text is in a script such as Chinese, Japanese or Thai."""
    candidate = None if text.isascii() else _FROM_THAI_ON.search(text)
    return candidate is not None and _UNSPACED.search(text, candidate.start()) is not None


def unspaced_sides(left: str, right: str) -> int:
    """How many of two neighbouring words (0, 1 or 2) are in an unspaced script where they meet."""
    return has_unspaced(left[-2:]) + has_unspaced(right[:2])


def usual_joins(words: Sequence[str]) -> list[bool]:
    """Which words take no space before them, where the source does not say."""
    if not has_unspaced("".join(words)):
        return [False] * len(words)
    # A Latin name in Chinese text takes no spaces; a Chinese name in English text does.
    needed = 1 if 2 * sum(map(has_unspaced, words)) >= len(words) else 2
    return [False, *(unspaced_sides(left, right) >= needed for left, right in pairwise(words))]


def split_with_joins(text: str) -> tuple[list[str], list[bool]]:
    """The words of a text, and for each whether it followed the one before without a space."""
    chunks = clean(text).split()
    if not has_unspaced(text):
        return chunks, [False] * len(chunks)
    words: list[str] = []
    joined: list[bool] = []
    for chunk in chunks:
        units = list(filter(None, _UNIT.findall(chunk))) if has_unspaced(chunk) else [chunk]
        words += units
        joined += [False] + [True] * (len(units) - 1)
    return words, joined


def split(text: str) -> list[str]:
    """The words of a text. Punctuation stays on its word."""
    return split_with_joins(text)[0]


def pieces(text: str) -> list[str]:
    """The words of a text, each with the space before it unless it is joined to the last."""
    return [word if tight else " " + word for word, tight in zip(*split_with_joins(text), strict=True)]


def join(words: Sequence[str], joined: Sequence[bool]) -> str:
    """The inverse of `split_with_joins`."""
    if not any(joined):
        return " ".join(words)
    return "".join(word if tight else " " + word for word, tight in zip(words, joined, strict=True)).lstrip()


def comparable(words: list[str]) -> list[str]:
    """A key per word with case and punctuation folded away: "" for a word that is only punctuation."""
    keys = {word: _NOT_SPOKEN.sub("", unicodedata.normalize("NFKC", word).casefold()) for word in set(words)}
    return [keys[word] for word in words]


def is_title(word: str) -> bool:
    return word.lower() in _TITLES


@lru_cache(50_000)
def ends_sentence(word: str) -> bool:
    return word.rstrip(_CLOSERS).endswith(tuple(_SENTENCE_MARKS)) and not is_title(word)


@lru_cache(50_000)
def ends_clause(word: str) -> bool:
    return word.rstrip(_CLOSERS).endswith(tuple(_CLAUSE_MARKS))
