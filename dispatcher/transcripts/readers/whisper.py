"""Whisper and its kin: faster-whisper, WhisperX, whisper-timestamped, stable-ts and Transformers."""

from typing import Any

from dispatcher.transcripts import tokens
from dispatcher.transcripts.punctuating import as_written
from dispatcher.transcripts.raw import Item, Passage, RawDraft, first_of

NAME = "Whisper"

_DISFLUENCY = "[*]"


def recognises(document: dict[str, Any]) -> bool:
    segments = document.get("segments")
    return (
        segments == []
        or not first_of(segments).keys().isdisjoint(("text", "words"))
        or "timestamp" in first_of(document.get("chunks"))
    )


def read(document: dict[str, Any]) -> list[RawDraft]:
    if "segments" not in document:
        passages = [Passage([], chunk["text"], *chunk["timestamp"][:2]) for chunk in document["chunks"]]
    else:
        passages = [
            segment_of(segment, items_of(segment.get("words") or ())) for segment in document["segments"]
        ]
        _find_spacing(passages)
    return [RawDraft(passages, language=document.get("language"))]


def segment_of(segment: dict[str, Any], items: list[Item]) -> Passage:
    score = segment.get("avg_logprob", segment.get("confidence"))
    return Passage(
        items, segment.get("text"), segment.get("start"), segment.get("end"), score, segment.get("speaker")
    )


def items_of(words: Any) -> list[Item]:
    return [
        (
            text,
            word.get("start"),
            word.get("end"),
            word["probability"] if "probability" in word else word.get("score", word.get("confidence")),
            word.get("speaker"),
        )
        for word in words
        if (text := word.get("word", word.get("text"))) != _DISFLUENCY
    ]


def _find_spacing(passages: list[Passage]) -> None:
    """Whisper's own words begin with their space. Where that is stripped, the text shows the spacing."""
    sample = [str(item[0]) for passage in passages[:200] for item in passage.items[:200]]
    pieces = sum(text.startswith(" ") for text in sample) > 0.3 * len(sample)
    for passage in passages:
        passage.pieces = pieces
        if not pieces and passage.items and tokens.has_unspaced(passage.text or ""):
            passage.items, passage.pieces = as_written(passage.items, passage.text), True
