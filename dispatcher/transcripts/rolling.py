"""Captions that show the same words in several cues: YouTube's rolling lines, and word highlighting."""

import re
from dataclasses import replace
from itertools import pairwise

from dispatcher.transcripts import markup
from dispatcher.transcripts.transcript import Cue

_CONTIGUOUS_SECONDS = 0.05
_INLINE_TIME = re.compile(r"<\d+:\d\d")
_CLASS_TAG = re.compile(r"</?c(?:\.[^<>]*)?>")
_HIGHLIGHT = re.compile(r"</?u>|</?font[^<>]*>")


def shown_once(cues: list[Cue]) -> list[Cue]:
    """The cues with every word in just one. Words that were really said twice stay."""
    return _unrolled(_without_highlights(cues))


def _follows(previous: Cue, cue: Cue) -> bool:
    return abs(cue.start - previous.end) <= _CONTIGUOUS_SECONDS


def _without_highlights(cues: list[Cue]) -> list[Cue]:
    """Whisper's --highlight_words repeats a cue for each of its words, with that word underlined."""
    merged = cues[:1]
    for previous, cue in pairwise(cues):
        plain = _HIGHLIGHT.sub("", cue.markup)
        if cue.markup != previous.markup and plain == _HIGHLIGHT.sub("", previous.markup) and _follows(previous, cue):
            merged[-1] = replace(merged[-1], end=cue.end, markup=plain)
        else:
            merged.append(cue)
    return merged


def _unrolled(cues: list[Cue]) -> list[Cue]:
    if len(cues) < 2:
        return cues
    lines = [_lines(cue) for cue in cues]
    carried = [0] + [
        _carried(lines[i - 1], lines[i]) if _follows(cues[i - 1], cues[i]) else 0 for i in range(1, len(cues))
    ]
    scrolled = sum(0 < count < len(own) for count, own in zip(carried, lines, strict=True))
    flashed = any(
        count and cue.end - cue.start <= _CONTIGUOUS_SECONDS for count, cue in zip(carried, cues, strict=True)
    )
    timed = any(_INLINE_TIME.search(cue.markup) and "<c" in cue.markup for cue in cues)
    if not (timed or flashed or scrolled >= max(2, len(cues) / 2)) or not any(carried):
        return cues
    unrolled: list[Cue] = []
    for cue, own, count in zip(cues, lines, carried, strict=True):
        if own[count:]:
            unrolled.append(replace(cue, markup="\n".join(source for source, _ in own[count:]), settings=""))
        elif count:
            unrolled[-1] = replace(unrolled[-1], end=cue.end)
    return unrolled


def _lines(cue: Cue) -> list[tuple[str, str]]:
    """The markup and the speech of each line that has any."""
    sources = [_CLASS_TAG.sub("", line).strip() for line in cue.markup.split("\n")]
    return [(line, " ".join(markup.parse(replace(cue, markup=line))[0].split())) for line in sources if line]


def _carried(previous: list[tuple[str, str]], lines: list[tuple[str, str]]) -> int:
    """How many first lines of a cue were the last of the one before. A line with word times is new."""
    for count in range(min(len(previous), max(len(lines) - 1, 1), len(lines), 3), 0, -1):
        same = [speech for _, speech in previous[-count:]] == [speech for _, speech in lines[:count]]
        if same and not any(_INLINE_TIME.search(source) for source, _ in lines[:count]):
            return count
    return 0
