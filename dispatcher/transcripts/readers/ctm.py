"""NIST CTM: recording, channel, start, duration, word and perhaps confidence, one word to a line."""

import re
from collections import defaultdict
from operator import itemgetter

from dispatcher.errors import Invalid
from dispatcher.transcripts.raw import MAX_HOURS, Item, Passage, RawDraft, check_word_count, number, quoted

NAME = "CTM"

_NUMBER = r"[-+]?[\d.,]++(?:e[-+]?\d+)?"
_ROW = re.compile(rf"^[^\S\n]*+(?!;;)\S++[^\S\n]++\S++(?:[^\S\n]++{_NUMBER}){{2}}[^\S\n]++\S", re.M | re.I)
_COLUMNS = "recording, channel, start, duration, word"


def recognises(text: str) -> bool:
    return _ROW.search(text) is not None


def read(text: str) -> list[RawDraft]:
    check_word_count(text.count("\n") // 2)
    channels: dict[tuple[str, str], list[Item]] = defaultdict(list)
    in_other_branch = False
    for line_number, line in enumerate(text.split("\n"), 1):
        fields = line.split()
        if not fields or fields[0].startswith(";;"):
            continue
        if len(fields) >= 5 and fields[4].upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            in_other_branch = fields[4].upper() == "<ALT>"
            continue
        try:
            item = _item(fields)
        except Invalid as error:
            if fields[0].startswith("#") or (not channels and _is_heading(fields)):
                continue
            raise Invalid(f"line {line_number}: {error}") from None
        # "@" is the empty branch of an alternation.
        if not in_other_branch and item[0] != "@":
            channels[fields[0], fields[1]].append(item)

    recordings: dict[str, list[Passage]] = defaultdict(list)
    for (name, channel), items in channels.items():
        recordings[name].append(Passage(sorted(items, key=itemgetter(1)), speaker=channel, channel=channel))
    return [RawDraft(passages, name) for name, passages in recordings.items()]


def _item(fields: list[str]) -> Item:
    if len(fields) < 5:
        raise Invalid(f"{len(fields)} of the 5 columns ({_COLUMNS}); the file may be cut short")
    try:
        start, duration = float(fields[2]), float(fields[3])
    except ValueError:
        start, duration = number(fields[2]), number(fields[3])
    if not (start >= 0 and duration >= 0 and start + duration <= MAX_HOURS * 3600):
        times = f"start {quoted(fields[2])} and duration {quoted(fields[3])}"
        raise Invalid(f"{times} must be seconds, from 0 to {MAX_HOURS:,} hours")
    confidence = None
    if len(fields) > 5:
        try:
            confidence = float(fields[5])
        except ValueError:
            confidence = None if fields[5].upper() in ("NA", "<NA>", "N/A", "-", "*") else number(fields[5])
    return fields[4].replace("\\;", ";"), start, start + duration, confidence, None


def _is_heading(fields: list[str]) -> bool:
    """A title or a row of column names, as opposed to a first row that is damaged."""
    return len(fields) < 4 or not any(re.fullmatch(r"-?\d*[.,]\d+", field) for field in fields[2:4])
