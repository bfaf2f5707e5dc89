"""Writing SRT and WebVTT, with the draft's own cues or with new ones."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np
from pysubs2.time import ms_to_times

from dispatcher.transcripts import layout, markup, timing, tokens
from dispatcher.transcripts.alignment import align
from dispatcher.transcripts.transcript import Cue, Transcript

_MIN_SHOWN_MS = 1000
_IN_BOTH_DIALECTS = re.compile(r"</?[ibu]>|[^<{].*|\n")


@dataclass
class _Block:
    start_ms: int
    end_ms: int
    lines: str
    settings: str = ""
    lead: str = ""
    kept: bool = False


def write(t: Transcript, dialect: str, *, reflow: bool) -> str:
    blocks = sorted(_blocks(t, dialect, reflow), key=lambda block: block.start_ms)
    _keep_apart(blocks)
    header = next((cue.header for cue in t.cues if cue.header and not reflow), "WEBVTT")
    parts = [f"{header}\n\n"] if dialect == "vtt" else []
    for number, block in enumerate(blocks, 1):
        times = f"{_stamp(block.start_ms, dialect)} --> {_stamp(block.end_ms, dialect)} {block.settings}".rstrip()
        lead = f"{number}\n" if dialect == "srt" else block.lead
        parts.append(f"{lead}{times}\n{block.lines}\n\n")
    return "".join(parts)


def current_cues(t: Transcript) -> list[Cue]:
    """The draft's cues with the words that they have now, so that none tells what was replaced or withheld."""
    named, cues = markup.names_speakers(t.cues), [replace(cue, markup="", lead="") for cue in t.cues]
    for own in timing.groups(t.cue) if t.cues else ():
        if (index := t.cue[own[0]]) >= 0:
            cues[index] = cue = t.cues[index]
            words = [t.words[word] for word in own.tolist()]
            if words != tokens.split(markup.parse(cue, named=named)[0]):
                cues[index] = replace(cue, markup=_corrected(cue, words, t.joined[own].tolist(), cue.dialect, named))
    return cues


def _stamp(ms: int, dialect: str) -> str:
    time = ms_to_times(ms)
    return f"{time.h:02}:{time.m:02}:{time.s:02}{'.' if dialect == 'vtt' else ','}{time.ms:03}"


def _blocks(t: Transcript, dialect: str, reflow: bool) -> Iterator[_Block]:
    named = markup.names_speakers(t.cues)
    voices = dialect == "vtt" and len(t.speakers) > 1
    labelled = _with_labels(t) if dialect == "srt" and t.cues else t
    for first, end in timing.runs(np.full(len(t), -1) if reflow else t.cue):
        if not reflow and t.cue[first] >= 0:
            cue = t.cues[t.cue[first]]
            # SRT has no voice tags, so labels take their place.
            words = (labelled if "<v" in cue.markup and cue.dialect == "vtt" else t).words[first:end]
            lines = _corrected(cue, words, t.joined[first:end].tolist(), dialect, named)
            stop = cue.end if cue.end > cue.start else max(t.end[end - 1], cue.start + timing.MIN_WORD_SECONDS)
            settings = cue.settings if cue.dialect == dialect else ""
            yield _Block(round(cue.start * 1000), round(stop * 1000), lines, settings, cue.lead, kept=True)
            continue
        for a, b, second_line in layout.new_cues(labelled, first, end):
            lines = _typeset(labelled.words[a:b], t.joined[a:b].tolist(), dialect, {second_line}, {}, {})
            if voices and (name := t.speaker_name(a)):
                lines = f"<v {markup.escape(name, dialect)}>{lines}"
            yield _Block(round(t.start[a] * 1000), round(t.end[b - 1] * 1000), lines)


def _with_labels(t: Transcript) -> Transcript:
    """The first word of each turn with its speaker's label, which so counts towards the width of a line."""
    words = list(t.words)
    for first, _ in timing.runs(t.speaker) if len(t.speakers) > 1 else ():
        if name := t.speaker_name(first):
            words[first] = markup.label(name) + words[first]
    return replace(t, words=words)


def _keep_apart(blocks: list[_Block]) -> None:
    """New cues take turns where people talk at once, and stay long enough to be read where there is room."""
    for index, block in enumerate(blocks):
        following = blocks[index + 1] if index + 1 < len(blocks) else None
        spoken_ms = max(block.end_ms - block.start_ms, 2)
        if following and not following.kept:
            earliest = (
                block.end_ms
                if block.kept
                else block.start_ms + max(spoken_ms // 2, 100 * (block.end_ms > following.start_ms))
            )
            following.start_ms = max(following.start_ms, earliest)
        if not block.kept:
            block.end_ms = max(block.end_ms, block.start_ms + _MIN_SHOWN_MS)
            if following:
                block.end_ms = max(min(block.end_ms, following.start_ms), block.start_ms + 1)


def _corrected(cue: Cue, words: list[str], joined: list[bool], dialect: str, named: bool) -> str:
    """A cue's lines with its present words, and its tags, labels and line breaks where they were."""
    text, marks = markup.parse(cue, named=named)
    old = tokens.split(text)
    if old == words and cue.dialect == dialect and not any(mark.time is not None for mark in marks):
        return cue.markup

    # Marks stand between letters, so each is tied to the word that it touches.
    word_at = [index for index, word in enumerate(old) for _ in word] + [len(old)]
    letters_before = list(accumulate((not letter.isspace() for letter in text), initial=0))
    new_index = {len(old): len(words)}
    for first, end, new_first, new_end in align(old, [word.rpartition(" ")[2] for word in words]):
        new_index.update((i, min(new_first + i - first, new_end)) for i in range(first, end))
    new_index[0] = 0

    breaks: set[int | None] = set()
    opening: dict[int, str] = defaultdict(str)
    closing: dict[int, str] = defaultdict(str)
    for mark in marks:
        # Word times are left out: a corrected word would make them wrong.
        if mark.time is not None or not (cue.dialect == dialect or _IN_BOTH_DIALECTS.fullmatch(mark.source)):
            continue
        letter = min(letters_before[mark.position], len(word_at) - 1)
        if mark.source == "\n":
            breaks.add(new_index[word_at[letter]])
        elif mark.source.startswith(("</", "<rt>")) and letter:
            closing[max(new_index[word_at[letter - 1] + 1] - 1, 0)] += mark.source
        else:
            opening[min(new_index[word_at[letter]], len(words) - 1)] += mark.source

    cuts = sorted({0, len(words), *filter(None, breaks)})
    widest = max(layout.width(tokens.join(words[a:b], joined[a:b])) for a, b in pairwise(cuts))
    if widest > layout.LINE_WIDTH >= _widest_line(text, marks) and not any(m.speaker for m in marks[1:]):
        breaks = {layout.line_break(words, joined)}
    return _typeset(words, joined, dialect, breaks, opening, closing)


def _widest_line(text: str, marks: list[markup.Mark]) -> int:
    cuts = [0, *(mark.position for mark in marks if mark.source == "\n"), len(text)]
    return max(layout.width(text[a:b].strip()) for a, b in pairwise(cuts))


def _typeset(
    words: list[str],
    joined: list[bool],
    dialect: str,
    breaks: set[int | None],
    opening: dict[int, str],
    closing: dict[int, str],
) -> str:
    """Escaped words, with a line break, an opening mark and a closing mark at the given indices."""
    return "".join(
        ("\n" if i in breaks else "" if joined[i] else " ") * (i > 0)
        + opening.get(i, "")
        + markup.escape(word, dialect)
        + closing.get(i, "")
        for i, word in enumerate(words)
    )
