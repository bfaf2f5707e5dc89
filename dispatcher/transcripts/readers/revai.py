"""Rev AI: a job's transcript, or one message of a stream."""

from typing import Any

from dispatcher.transcripts import tokens
from dispatcher.transcripts.raw import Passage, RawDraft, first_of

NAME = "Rev AI"


def recognises(document: dict[str, Any]) -> bool:
    monologues = document.get("monologues")
    streamed = "elements" in document and document.get("type") == "final"
    return streamed or monologues == [] or "elements" in first_of(monologues)


def read(document: dict[str, Any]) -> list[RawDraft]:
    return [RawDraft([_passage(monologue) for monologue in document.get("monologues", [document])])]


def _passage(monologue: dict[str, Any]) -> Passage:
    elements = monologue["elements"]
    pieces = any(element.get("value") == " " for element in elements)
    items = []
    tight = False
    for e in elements:
        # Speech that was not understood may have no value.
        text = e.get("value", "") if e.get("type") == "unknown" else e["value"]
        mark, closing = e.get("type") == "punct", text in tokens.CLOSING_MARKS
        space = " " * (pieces and not (mark or closing or tight))
        items.append((space + text, e.get("ts"), e.get("end_ts"), e.get("confidence"), None))
        tight = mark and not closing
    name = (monologue.get("speaker_info") or {}).get("display_name") or monologue.get("speaker_name")
    return Passage(items, speaker=name or monologue.get("speaker", monologue.get("speaker_id")), pieces=pieces)
