"""Speechmatics v1."""

from typing import Any

from dispatcher.transcripts.raw import Passage, RawDraft, first_of, number, timeline

NAME = "Speechmatics v1"


def recognises(document: dict[str, Any]) -> bool:
    return first_of(document.get("words")).keys() >= {"name", "time"}


def read(document: dict[str, Any]) -> list[RawDraft]:
    speaker_at = timeline((turn["time"], turn["name"]) for turn in document.get("speakers") or ())
    items = []
    for word in document["words"]:
        text, start = word["name"], number(word["time"])
        # A full stop is timed at the end of its word, where the next speaker may already begin.
        speaker = speaker_at(start) if any(map(str.isalnum, text)) else None
        items.append((text, start, start + number(word.get("duration")), word.get("confidence"), speaker))
    return [RawDraft([Passage(items)], language=(document.get("job") or {}).get("lang"))]
