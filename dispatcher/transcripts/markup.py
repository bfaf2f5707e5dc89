"""The inside of a cue: telling speech from tags and labels, and keeping it from being read as them."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from dispatcher.errors import Invalid
from dispatcher.transcripts import tokens
from dispatcher.transcripts.raw import MAX_HOURS
from dispatcher.transcripts.transcript import Cue

# SRT has no escapes that players agree on. This invisible character breaks up what would be read as markup.
_JOINER = "\u2060"
_SRT_MARKUP = re.compile(r"[<{\\]|-(?=>)|&(?=#?\w+;)|(?<=\d):(?=\d\d[.,]\d{3})")

_TAG = r"""
    <v(?:\.[\w.-]+)?[ ](?P<voice>[^<>\n]+)>
  | <(?P<time>\d{1,4}:\d\d(?::\d\d)?\.\d{1,3})>
  | <rt>[^<]*(?:</rt>)?
  | </?(?i:[ibusvc]|font|span|ruby|lang|em|strong)(?:[. ][^<>\n]*)?>
  | \{\\[^{}\n]*\}
  | (?P<line>\n|<(?i:br)[ ]?/?>)
"""
_LABEL = r"""
    \[(?P<bracketed>[^\[\]\n]{1,40})\]:
  | [\[(](?P<enclosed>(?i:speaker)[ _]?\w{1,3})[\])]
  | (?P<bare>(?i:speaker)[ _]?(?:\d{1,3}|[A-Z])):
"""
_NAME = r"(?P<name>[^\W\d][\w.'-]*+(?:[ ][\w.'()-]++){0,3}):(?=\s)"
_MARKS = {
    named: re.compile(rf"(?m)^(?:{_LABEL}{'|' + _NAME if named else ''})[ ]*|{_TAG}", re.VERBOSE)
    for named in (False, True)
}
_NOTE = r"NOTE(?: .*+)?(?:\n.++)*+"
_HEADER = re.compile(rf"WEBVTT(?: .*+)?(?:\n.++)*+(?:\n\n{_NOTE})*+")
_LEAD = re.compile(rf"(?:{_NOTE}\n\n)*+(?:.++\n)?")
_ENTITY = re.compile(r"&#?\w{1,8};")


class Mark(NamedTuple):
    """Something in a cue that is not speech."""

    position: int
    """Where it stands in the cue's plain text."""
    source: str
    """As it was written, or a newline for any line break."""
    speaker: str | None = None
    time: float | None = None


def cue(start: float, end: float, lines: str, dialect: str, settings: str, lead: str = "") -> Cue:
    """A cue that can be written out again without breaking the file around it."""
    if not (0 <= start <= MAX_HOURS * 3600 and 0 <= end <= MAX_HOURS * 3600):
        raise Invalid(f"the cue from {start:g} to {end:g} s is not between 0 and {MAX_HOURS:,} hours")
    kept = "\n".join(filter(None, map(str.strip, tokens.clean(lines).splitlines())))
    lead = re.sub(r"(?m)^(\d+)\n+\Z", r"\1\n", tokens.clean(lead))
    return Cue(
        start,
        end,
        kept,
        "vtt" if dialect == "vtt" else "srt",
        " ".join(tokens.clean(settings).split()),
        lead if _LEAD.fullmatch(lead) and "-->" not in lead else "",
    )


def header(text: str) -> str:
    """A WebVTT header that can be written out again, or "" if it says nothing or is not one."""
    text = tokens.clean(text).strip()
    return text if text != "WEBVTT" and _HEADER.fullmatch(text) and "-->" not in text else ""


def seconds(stamp: str) -> float:
    """A time such as 01:02:03,400, with or without its hours, minutes or fraction."""
    fields = stamp.replace(",", ".").split(":")
    if len(fields) == 4:
        fields[2:] = [f"{fields[2]}.{fields[3]}"]
    return sum(float(field) * 60**power for power, field in enumerate(reversed(fields)))


def names_speakers(cues: Sequence[Cue]) -> bool:
    """Whether cues begin with "Name:" so regularly that it is a label, as in a meeting's captions."""
    names = [match["name"] for cue in cues if (match := re.match(_NAME, cue.markup))]
    return len(names) >= 0.8 * len(cues) and len(set(names)) < len(names)


def parse(cue: Cue, *, named: bool = False) -> tuple[str, list[Mark]]:
    """A cue's speech on one line, and its marks. `named` is what `names_speakers` says of the file."""
    text, marks, position = "", [], 0
    for match in _MARKS[named].finditer(cue.markup):
        text += _unescaped(cue.markup[position : match.start()])
        position = match.end()
        groups = match.groupdict()
        speaker = next(filter(None, map(groups.get, ("voice", "bracketed", "enclosed", "bare", "name"))), None)
        time = seconds(match["time"]) if match["time"] else None
        marks.append(Mark(len(text), "\n" if match["line"] else match[0], speaker and _unescaped(speaker), time))
        if match["line"] and tokens.unspaced_sides(text, cue.markup[position : position + 2]) < 2:
            text += " "
    return text + _unescaped(cue.markup[position:]), marks


def escape(text: str, dialect: str) -> str:
    """Text that a player shows as it is, even if it holds `<b>` or `-->`."""
    if text.isalnum():
        return text
    if dialect == "vtt":
        return html.escape(text, quote=False).replace("{\\", "{" + _JOINER + "\\")
    return _SRT_MARKUP.sub(rf"\g<0>{_JOINER}", text)


def label(name: str) -> str:
    """How SRT names a speaker, in a form that `parse` knows."""
    return "[" + name.replace("[", "(").replace("]", ")")[:40] + "]: "


def _unescaped(text: str) -> str:
    plain = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return tokens.clean(plain).replace(_JOINER, "").replace("\xa0", " ")
