"""Rev AI: a job's transcript, or one message of a stream."""

from typing import Any

from dispatcher.transcripts.raw import Passage, RawDraft, first_of

NAME = "Rev AI"


def recognises(document: dict[str, Any]) -> bool:
    monologues = document.get("monologues")
    streamed = "elements" in document and document.get("type") == "final"
    return streamed or monologues == [] or "elements" in first_of(monologues)


def read(document: dict[str, Any]) -> list[RawDraft]:
    return [RawDraft([_passage(monologue) for monologue in document.get("monologues", [document])])]


def _passage(monologue: dict[str, Any]) -> Passage:
    items = [
        (e["value"], e.get("ts"), e.get("end_ts"), e.get("confidence"), None) for e in monologue["elements"]
    ]
    name = (monologue.get("speaker_info") or {}).get("display_name") or monologue.get("speaker_name")
    return Passage(items, speaker=name or monologue.get("speaker", monologue.get("speaker_id")))
