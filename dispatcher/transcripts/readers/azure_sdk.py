"""Azure Speech: one result of the SDK, of the short-audio API or of a version 2 batch."""

from typing import Any

from dispatcher.transcripts.punctuating import as_written
from dispatcher.transcripts.raw import Item, Passage, RawDraft, first_of, number

NAME = "Azure"

_TICKS_PER_SECOND = 1e7


def recognises(document: dict[str, Any]) -> bool:
    return "Offset" in document and ("NBest" in document or "DisplayText" in document)


def read(document: dict[str, Any]) -> list[RawDraft]:
    best = first_of(document.get("NBest"))
    text = best.get("Display") or document.get("DisplayText") or ""
    items: list[Item] = [(w["Word"], *_span(w), w.get("Confidence"), None) for w in best.get("Words") or ()]
    passage = Passage(
        as_written(items, text) if items else [],
        text,
        *_span(document),
        score=best.get("Confidence"),
        speaker=document.get("SpeakerId"),
        channel=document.get("Channel", document.get("ChannelNumber")),
        pieces=True,
    )
    return [RawDraft([passage], language=(document.get("PrimaryLanguage") or {}).get("Language"))]


def _span(part: dict[str, Any]) -> tuple[float, float]:
    start = number(part.get("Offset")) / _TICKS_PER_SECOND
    return start, start + number(part.get("Duration")) / _TICKS_PER_SECOND
