"""SRT and WebVTT."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pysubs2 import SSAFile
from pysubs2.formats.subrip import SubripFormat

from dispatcher.errors import Invalid
from dispatcher.transcripts import markup, rolling, tokens
from dispatcher.transcripts.raw import Item, Passage, RawDraft, check_word_count, quoted
from dispatcher.transcripts.transcript import Cue

_STAMP = r"(?:\d{1,4}:\d\d?(?::\d\d?)?(?:[.,:]\d{1,9})?|\d{1,7}\.\d{3})"
_TIMING = re.compile(rf"({_STAMP}) *-- ?> *({_STAMP})(?: +(.*))?$", re.MULTILINE)
# A cue's identifier is the line between a blank one and its times, or a number just before them.
# A number that ends one cue's text, with a blank line after it, is speech.
_HEAD = re.compile(rf"^(?:(?<=\n\n)(?!.*-- ?>).+\n|\d+\n|(?:\A|(?<=\n\n))\d+\n+)?{_TIMING.pattern}", re.MULTILINE)
_LIKE_TIMING = re.compile(
    r"^(?:\S{0,9}?\d:\d\S{0,20} *-- ?>|\S++ --> \d+:\d|[\d:]++[.,]\d{3} *[-–—]+>).*", re.MULTILINE
)
_CUT_SHORT = re.compile(r"\n\n(?:\d+\n)?(\d+:[\d:.,]*+[ -]*|\d+)\Z")
_VTT_BLOCK = re.compile(r"\n\n(?:NOTE|STYLE|REGION)(?: .*)?$(?:\n(?!.*-->).+)*", re.MULTILINE)
_VTT_HEADER = re.compile(r"^ *WEBVTT", re.MULTILINE | re.IGNORECASE)
_VTT_TITLE = re.compile(r"^WEBVTT((?: .*)?(?:\n.+)*)", re.MULTILINE)
# What Whisper and whisper.cpp print as they work, among their other messages.
_PRINTED = re.compile(rf"^\[({_STAMP} --> {_STAMP})\] *(.*)", re.MULTILINE)
_LANGUAGE = re.compile(r"^Language: *(\S+)", re.MULTILINE)


class _LooseTimes(SubripFormat):
    """pysubs2's parser, for times without hours or fractions too, and only on either side of an arrow."""

    TIMESTAMP = re.compile(rf"^{_STAMP}(?= --> {_STAMP}$)|(?<=\d --> ){_STAMP}$")

    @staticmethod
    def timestamp_to_ms(groups: Sequence[str]) -> int:
        return round(markup.seconds(str(groups)) * 1000)


def recognises(text: str) -> bool:
    head = text[: 2**20]
    return bool(_VTT_HEADER.search(head, 0, 1000) or re.search(r"\d:\d\d[\d.,]{0,10}+[ \t\xa0]*[-–—]{1,3} ?>", head))


def read(text: str) -> list[RawDraft]:
    check_word_count(text.count("\n") // 2)
    text = "\n".join(_tidied(line) for line in tokens.clean(text).split("\n"))
    if printed := _PRINTED.findall(text):
        text = "".join(f"{times}\n{speech}\n\n" for times, speech in printed)
    _check_timings(text.rstrip())
    text = re.sub(r"\n{3,}", "\n\n", text)
    dialect = "vtt" if _VTT_HEADER.search(text, 0, 1000) else "srt"
    cues = rolling.shown_once(list(_cues(text, dialect)))
    if cues and dialect == "vtt":
        cues[0] = replace(cues[0], header=_header(text))
    named = markup.names_speakers(cues)
    language = _LANGUAGE.search(text, 0, 200)
    passages = []
    speaker = None
    for cue in cues:
        passages.append(_passage(cue, named, speaker))
        # A label holds until the next one, but a voice tag ends with its cue.
        if passages[-1].items:
            speaker = None if "<v" in cue.markup else passages[-1].items[-1][4]
    return [RawDraft(passages, language=language and language[1])]


def _tidied(line: str) -> str:
    """No-break spaces belong to a cue's text, but elsewhere they come from copying a web page."""
    line = line.replace("\t", " ").strip()
    return line.replace("\xa0", " ") if "-->" in line or line.startswith("NOTE") else line


def _check_timings(text: str) -> None:
    """The parser would take a damaged line of times for speech, and lose its cue."""
    for match in _LIKE_TIMING.finditer(text):
        if not _TIMING.fullmatch(match[0]):
            _refuse(text, match.start(), f"the times {quoted(match[0])} are damaged or cut short")
    tail = _CUT_SHORT.search(text, max(len(text) - 100, 0))
    if tail and (":" in tail[1] or tail[1] == str(text.count("-->") + 1)):
        _refuse(text, tail.start(1), "the file is cut short in its last cue")


def _refuse(text: str, position: int, cause: str) -> None:
    line_number = text.count("\n", 0, position) + 1
    raise Invalid(f"line {line_number}: {cause}")


def _header(text: str) -> str:
    opening = text[: head.start()] if (head := _HEAD.search(text)) else text
    title = _VTT_TITLE.search(opening)
    return markup.header("WEBVTT" + (title[1] if title else "") + "".join(_notes(opening)))


def _notes(text: str) -> list[str]:
    """Styles and regions are not kept: ffmpeg 5 finds no cues in a file that has them."""
    return [block for block in _VTT_BLOCK.findall(text) if block.startswith("\n\nNOTE")]


def _leads(text: str, heads: list[re.Match[str]]) -> Iterator[str]:
    """Each cue's identifier, after the comments since the cue before."""
    for previous, head in zip([None, *heads], heads, strict=False):
        notes = _notes(text[previous.end() : head.start()]) if previous else []
        yield "".join(note.strip() + "\n\n" for note in notes) + text[head.start() : head.start(1)]


def _cues(text: str, dialect: str) -> Iterator[Cue]:
    heads = list(_HEAD.finditer(text))
    leads = list(_leads(text, heads)) if dialect == "vtt" else [""] * len(heads)
    if dialect == "vtt":
        text = _VTT_BLOCK.sub("", text)
    # pysubs2 takes the last number of a cue for the next one's identifier, so every cue is given one.
    text = _HEAD.sub(r"\n0\n\1 --> \2", text) + "\n\n0"
    events = SSAFile()
    # It also writes line breaks as \N, so the file's own backslashes are hidden from it.
    _LooseTimes.from_file(events, io.StringIO(text.replace("\\", "\0")), "srt", keep_html_tags=True)
    for event, head, lead in zip(events, heads, leads, strict=True):
        lines = event.text.replace("\\N", "\n").replace("\0", "\\")
        yield markup.cue(event.start / 1000, event.end / 1000, lines, dialect, head[3] or "", lead)


def _passage(cue: Cue, named: bool, speaker: str | None) -> Passage:
    """One passage for a cue, with times and speakers on its words where its tags give them."""
    text, marks = markup.parse(cue, named=named)
    timed = any(mark.time is not None for mark in marks)
    items: list[Item] = []
    time, position = cue.start if timed else None, 0
    for mark in [*marks, markup.Mark(len(text), "")]:
        if mark.time is None and mark.speaker is None and mark.source:
            continue
        for index, piece in enumerate(tokens.pieces(text[position : mark.position])):
            continues = not index and position and " " not in text[position - 1 : position + 1]
            items.append((piece.lstrip() if continues else piece, time, None, None, speaker))
            time = None
        speaker, position = mark.speaker or speaker, mark.position
        time = time if mark.time is None else mark.time
    if items and tokens.has_unspaced(items[0][0][:3]):
        items[0] = (items[0][0].lstrip(), *items[0][1:])
    return Passage(items, None, cue.start, cue.end, cue=cue, pieces=True)
