"""Putting new words into a draft, with times, speakers and cues that suit their place."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dispatcher.transcripts import timing, tokens
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.transcript import Transcript, arrays_at

_SLOW_WORD_SECONDS = 0.5
_FAST_WORD_SECONDS = 0.1
_CUE_WORDS = 4
_CUE_SECONDS = 1.0
_SOUND = re.compile(r"(?:[\[(（【][^\[\]()]*[\])）】]\W*)+")


class _Place(NamedTuple):
    source: int
    """The draft word whose speaker, cue and segment the new word takes."""
    start: float
    end: float
    audible_start: float
    audible_end: float
    in_cue: bool = True


def splice(draft: Transcript, edits: list[Change], within: range) -> Transcript:
    """A range of the draft's words with each edit put in. They are in order and do not overlap."""
    if (not edits and len(within) == len(draft)) or not len(draft):
        return draft
    if not edits:
        return replace(
            draft, words=draft.words[within.start : within.stop], **arrays_at(draft, np.array(within, np.intp))
        )
    words: list[str] = []
    sources: list[int] = []
    places: dict[int, _Place] = {}
    joins: dict[int, bool] = {}
    seams: dict[int, int | None] = {}
    kept = within.start
    for edit in [*edits, Change(2 * within.stop, 2 * within.stop, "")]:
        first, end, text = edit.first_word, edit.end_word, edit.text
        words += draft.words[kept:first]
        sources += range(kept, first)
        kept = end
        new, joined = tokens.split_with_joins(text)
        seams.setdefault(len(words), first if first < end or not new else None)
        if new:
            found = list(_replacing(draft, first, end, new) if first < end else _inserting(draft, edit, new))
            places.update(enumerate(found, len(words)))
            joins.update(enumerate(joined, len(words)))
            sources += [place.source for place in found]
            words += new
            seams[len(words)] = end
    arrays = arrays_at(draft, np.array(sources, dtype=np.intp))

    arrays["joined"][list(joins)] = list(joins.values())
    for index, boundary in seams.items():
        if index < len(words):
            arrays["joined"][index] = index > 0 and _joins(draft, boundary, words[index - 1], words[index])

    added = list(places)
    arrays["cue"][[index for index, place in places.items() if not place.in_cue]] = -1
    arrays["confidence"][added] = np.nan
    for name in ("start", "end", "audible_start", "audible_end"):
        arrays[name][added] = [getattr(place, name) for place in places.values()]
    timed = (arrays["audible_start"] == arrays["start"]) & (arrays["audible_end"] == arrays["end"])
    spans = [np.where(timed, np.nan, arrays[name]) for name in ("audible_start", "audible_end")]
    times = arrays["start"], arrays["end"] = timing.separate(arrays["start"], arrays["end"], arrays["speaker"])
    arrays["audible_start"], arrays["audible_end"] = timing.audible(spans[0], spans[1], *times)
    return replace(draft, words=words, **arrays)


def _joins(draft: Transcript, boundary: int | None, left: str, right: str) -> bool:
    """Whether two words that an edit brought together take no space, going by the draft at that boundary."""
    sides = tokens.unspaced_sides(left, right)
    if not sides:
        return False
    if boundary and boundary < len(draft) and tokens.unspaced_sides(*draft.words[boundary - 1 : boundary + 1]):
        return bool(draft.joined[boundary])
    mostly_unspaced = draft.joined[:200].mean() > 0.3
    return bool(sides == 2 or mostly_unspaced)


def _replacing(draft: Transcript, first: int, end: int, new: list[str]) -> Iterator[_Place]:
    if len(new) == end - first:
        for i in range(first, end):
            yield _Place(i, draft.start[i], draft.end[i], draft.audible_start[i], draft.audible_end[i])
        return
    # Each speaker and cue that the old words belonged to gets its share of the new ones.
    owners = draft.cue[first:end].astype(np.int64) * (len(draft.speakers) + 1) + draft.speaker[first:end]
    for a, b in timing.runs(owners):
        own = new[-(-a * len(new) // (end - first)) : -(-b * len(new) // (end - first))]
        head, last = first + a, first + b - 1
        start, stop = draft.start[head], draft.end[last]
        needed = len(own) * _FAST_WORD_SECONDS
        if len(own) > b - a and stop - start < needed:
            # Speech that the recogniser missed is in the pauses around the words that it heard.
            stop = max(stop, min(start + needed, _gap(draft, last + 1)[1]))
            start = min(start, max(stop - needed, _gap(draft, head)[0]))
        yield from _sharing(own, head, start, stop, draft.audible_start[head], draft.audible_end[last])


def goes_with(draft: Transcript, change: Change) -> int:
    """The draft word whose speaker, cue and paragraph a change begins in."""
    at, new = change.first_word, tokens.split(change.text)
    if at < change.end_word or at == 0:
        return at
    leads = at < len(draft) and (bool(new) and _leads(draft, at, new) if change.leads is None else change.leads)
    return at if leads else at - 1


def is_sound(text: str) -> bool:
    """Whether a text only describes a sound, as [laughs] does."""
    return bool(_SOUND.fullmatch(text))


def _inserting(draft: Transcript, edit: Change, new: list[str]) -> Iterator[_Place]:
    at, source = edit.first_word, goes_with(draft, edit)
    opens = source == at
    if edit.start is not None and edit.end is not None:
        places = _sharing(new, source, edit.start, edit.end, edit.start, edit.end)
        return (place._replace(in_cue=not _between_cues(draft, at)) for place in places)
    gap_start, gap_end = _gap(draft, at)
    seconds = min(max(gap_end - gap_start, 0), len(new) * _SLOW_WORD_SECONDS)
    stop = gap_end if opens else gap_start + seconds
    start = stop - max(seconds, len(new) * timing.MIN_WORD_SECONDS)
    if at and draft.speaker[at - 1] == draft.speaker[source]:
        start = max(start, draft.start[at - 1] + timing.MIN_WORD_SECONDS)
    audible_end = draft.audible_end[at] if at < len(draft) else stop
    places = _sharing(new, source, start, stop, draft.audible_start[at - 1] if at else 0, audible_end)
    alone = len(new) >= _CUE_WORDS and seconds >= _CUE_SECONDS and _between_cues(draft, at)
    return (place._replace(in_cue=not alone) for place in places)


def _between_cues(draft: Transcript, at: int) -> bool:
    """A whole phrase that was missed there needs a subtitle of its own."""
    return bool(not 0 < at < len(draft) or draft.cue[at - 1] != draft.cue[at])


def _leads(draft: Transcript, at: int, new: list[str]) -> bool:
    """Whether new words go with the word after their gap. Sentences decide, then clauses, then the cues' pace."""
    if is_sound(" ".join(new)):
        return False
    for ends in (tokens.ends_sentence, tokens.ends_clause):
        if ends(draft.words[at - 1]) != ends(new[-1]):
            return ends(draft.words[at - 1])
    # A cue that lacks words has more time for each letter than its neighbour.
    before, after = ((draft.end[word] - draft.start[word]) / (len(draft.words[word]) + 1) for word in (at - 1, at))
    return bool(draft.cue[at - 1] != draft.cue[at] and after > before)


def room(draft: Transcript, at: int) -> float:
    """The seconds between word `at` and the one before it. Past the last word, no length is known."""
    start, end = _gap(draft, at)
    return float(end - start) if at < len(draft) else 0.0


def _gap(draft: Transcript, at: int) -> tuple[float, float]:
    """The pause before word `at`. It ends before it starts where two speakers overlap."""
    return draft.end[at - 1] if at else 0, draft.start[at] if at < len(draft) else np.inf


def _sharing(
    words: list[str], source: int, start: float, end: float, audible_start: float, audible_end: float
) -> Iterator[_Place]:
    span = min(audible_start, max(start, 0)), max(audible_end, end)
    crowded = end - start < len(words) * _FAST_WORD_SECONDS
    edges = timing.share([""] * len(words) if crowded else words, start, end) if words else []
    return (_Place(source, edges[i], edges[i + 1], *span) for i in range(len(words)))
