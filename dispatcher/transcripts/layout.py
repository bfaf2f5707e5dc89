"""Where new subtitles and their lines break."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

import regex

from dispatcher.transcripts import tokens
from dispatcher.transcripts.transcript import Transcript

LINE_WIDTH = 42

_MAX_CUE_SECONDS = 7.0
_SHORT_CUE_SECONDS = 1.0
_BREAKING_PAUSE_SECONDS = 0.8
# Two full lines leave no choice of where to break, so long sentences are divided into less.
_EASY_CUE_WIDTH = 72
# What two neighbouring letters tell without a dictionary. Japanese phrases end in hiragana; some Thai and Lao
# vowels begin a syllable and others end one.
_WORD_EDGE = regex.compile(r"\p{Hiragana}\P{Hiragana}|.[เ-ไເ-ໄ]|[ะำๆະຳ].")
_INSIDE_WORD = regex.compile(r"[\p{Katakana}ー]{2}|.\p{Hiragana}|[\p{Thai}\p{Lao}]{2}")


def width(text: str) -> int:
    """Columns on the screen: two for a Chinese or Japanese character, none for a combining mark."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.category(letter) == "Mn" else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )


def line_break(words: Sequence[str], joined: Sequence[bool]) -> int | None:
    """The word that begins a second line, if one is needed: near the middle, at punctuation if it can."""
    edges = _edges(words, joined)
    if edges[-1] - 1 <= LINE_WIDTH or len(words) < 2:
        return None

    lines = {cut: (edges[cut] - 1, edges[-1] - edges[cut] - (not joined[cut])) for cut in range(1, len(words))}
    widest = max(min(map(max, lines.values())), LINE_WIDTH)
    costs = {
        cut: abs(top - bottom) - 25 * _fitness(words, joined, cut)
        for cut, (top, bottom) in lines.items()
        if max(top, bottom) <= widest
    }
    return min(costs, key=costs.__getitem__)


# SRT and WebVTT are often written one after the other, and this is most of the work of each.
@lru_cache(1)
def new_cues(t: Transcript, first: int, end: int) -> list[tuple[int, int, int | None]]:
    """Each cue's range of words, and its `line_break`."""
    joined = t.joined[first:end].tolist()
    return [(a, b, line_break(t.words[a:b], joined[a - first : b - first])) for a, b in _cue_ranges(t, first, end)]


def _cue_ranges(t: Transcript, first: int, end: int) -> Iterator[tuple[int, int]]:
    """A range of words cut into cues of one voice, two lines and a few seconds."""
    start, stop, speaker = (array[first:end].tolist() for array in (t.start, t.end, t.speaker))
    words, joined = t.words[first:end], t.joined[first:end].tolist()
    opening = 0
    for i in range(1, len(words) + 1):
        if (
            i == len(words)
            or speaker[i] != speaker[i - 1]
            or (start[i] - stop[i - 1] >= _BREAKING_PAUSE_SECONDS and _fitness(words, joined, i) > -1)
            or (tokens.ends_sentence(words[i - 1]) and start[i] - start[opening] >= _SHORT_CUE_SECONDS)
        ):
            own = slice(opening, i)
            for a, b in _divided(words[own], joined[own], start[own], stop[own]):
                yield first + opening + a, first + opening + b
            opening = i


def _divided(words: list[str], joined: list[bool], start: list[float], end: list[float]) -> Iterator[tuple[int, int]]:
    """Speech without a firm break, in cues of about equal size."""
    edges = _edges(words, joined)
    first = 0
    while first < len(words):
        most = _two_lines_on(edges, joined, first)
        while most > first + 1 and end[most - 1] - start[first] > _MAX_CUE_SECONDS:
            most -= 1
        if most < len(words):
            left = edges[-1] - edges[first]
            needed = max(2, left / _EASY_CUE_WIDTH, (end[-1] - start[first]) / _MAX_CUE_SECONDS)
            target = edges[first] + left / math.ceil(needed)
            scores = {
                cut: _fitness(words, joined, cut) + 2 * (start[cut] - end[cut - 1]) - abs(edges[cut] - target) / 30
                for cut in range(first + 1, most + 1)
            }
            most = max(scores, key=scores.__getitem__)
        yield first, most
        first = most


def _edges(words: Sequence[str], joined: Sequence[bool]) -> list[int]:
    """The width up to each word, counting a space before the first."""
    widths = (width(word) + (not i or not joined[i]) for i, word in enumerate(words))
    return list(accumulate(widths, initial=0))


def _two_lines_on(edges: list[int], joined: list[bool], first: int) -> int:
    """The end of the most words from `first` that fit on two lines."""
    end = first
    for _ in range(2):
        if end < len(joined):
            limit = edges[end] + LINE_WIDTH + (not end or not joined[end])
            end += 1
            while end < len(joined) and edges[end + 1] <= limit:
                end += 1
    return end


def _fitness(words: Sequence[str], joined: Sequence[bool], cut: int) -> float:
    """How good a place to break lies before a word."""
    if not words[cut].strip(tokens.CLOSING_MARKS + "»"):
        return -2
    if tokens.ends_sentence(words[cut - 1]):
        return 1.5
    if tokens.ends_clause(words[cut - 1]):
        return 1
    if words[cut].isascii() or tokens.unspaced_sides(words[cut - 1], words[cut]) < 2:
        return 0
    if not joined[cut]:
        # In an unspaced script a space ends a phrase.
        return 0.7
    seam = words[cut - 1][-1] + words[cut][0]
    return 0.6 if _WORD_EDGE.match(seam) else -0.5 if _INSIDE_WORD.match(seam) else 0
