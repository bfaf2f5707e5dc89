"""NIST CTM: recording, channel, start, duration, word and perhaps confidence, one word to a line."""

import re
from collections import defaultdict
from operator import itemgetter

from dispatcher.errors import Invalid
from dispatcher.transcripts.raw import MAX_HOURS, NO_VALUE, Item, Passage, RawDraft, check_word_count, number, quoted

_NUMBER = re.compile(r"[-+]?(?:[.,]?\d[\d.,]*+(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_COLUMNS = "recording, channel, start, duration, word"
# The empty branch of an alternation, and Kaldi's silence.
_NO_WORD = ("@", "<eps>")


def recognises(text: str) -> bool:
    rows = (line.split(maxsplit=5) for line in text[: 2**20].split("\n") if not line.lstrip().startswith(";;"))
    return any(len(fields) >= 5 and _has_time(fields) for fields in rows)


def read(text: str) -> list[RawDraft]:
    # Leave room for a blank line after every row.
    check_word_count(text.count("\n") // 2)
    channels: dict[tuple[str, str], list[Item]] = defaultdict(list)
    in_other_branch = False
    for line_number, line in enumerate(text.split("\n"), 1):
        fields = line.split()
        if not fields or fields[0].startswith(";;"):
            continue
        if len(fields) >= 5 and fields[4][0] == "<" and fields[4].upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            in_other_branch = fields[4].upper() == "<ALT>"
            continue
        try:
            item = _item(fields)
        except Invalid as error:
            if fields[0].startswith("#") or not (channels or _has_time(fields)):
                continue
            raise Invalid(f"line {line_number}, read as CTM: {error}") from None
        if not in_other_branch and item[0] not in _NO_WORD:
            channels[fields[0], fields[1]].append(item)

    recordings: dict[str, list[Passage]] = defaultdict(list)
    for (name, channel), items in channels.items():
        recordings[name].append(Passage(sorted(items, key=itemgetter(1)), speaker=channel, channel=channel))
    return [RawDraft(passages, name, channels_may_echo=False) for name, passages in recordings.items()]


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
            confidence = None if fields[5].startswith(";;") else number(fields[5])
    # The long form goes on with a type and a speaker.
    speaker = fields[7] if len(fields) == 8 and fields[6] == "lex" and fields[7].upper() not in NO_VALUE else None
    return fields[4].replace("\\;", ";"), start, start + duration, confidence, speaker


def _has_time(fields: list[str]) -> bool:
    """Whether a line is a row, even a damaged one, and not a title or the names of the columns."""
    times = [field for field in fields[2:4] if _NUMBER.fullmatch(field)]
    return len(times) == 2 or any(not field.strip(".,").isdigit() for field in times)
