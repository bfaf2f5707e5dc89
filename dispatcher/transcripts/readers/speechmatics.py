"""Speechmatics v2: a batch transcript, or one message of a stream."""

from typing import Any

from dispatcher.transcripts import tokens
from dispatcher.transcripts.raw import Item, RawDraft, by_channel, first_of

NAME = "Speechmatics"

_UNKNOWN_SPEAKER = "UU"


def recognises(document: dict[str, Any]) -> bool:
    results = document.get("results")
    return "content" in first_of(first_of(results).get("alternatives")) or (
        "format" in document and isinstance(results, list)
    )


def read(document: dict[str, Any]) -> list[RawDraft]:
    if document.get("message") == "AddPartialTranscript":
        return [RawDraft([])]
    # A change of speaker is a result with no alternatives.
    results = [result for result in document["results"] if result.get("alternatives")]
    # In a script with spaces, punctuation says on which side it takes none.
    pieces = any("attaches_to" in result for result in results) and not any(
        tokens.has_unspaced(result["alternatives"][0]["content"]) for result in results
    )
    items = []
    before = None
    for result in results:
        attaches = result.get("attaches_to", "previous" if result.get("type") == "punctuation" else None)
        tight = attaches in ("previous", "both") or before in ("next", "both")
        items.append((result.get("channel", document.get("channel")), _item(result, pieces and not tight)))
        before = attaches
    passages = by_channel(items, pieces=pieces)
    language = first_of(first_of(results).get("alternatives")).get("language")
    # In a stream, a full stop may come in the message after its word.
    return [RawDraft(passages, language=language, words_cross_passages=True)]


def _item(result: dict[str, Any], spaced: bool) -> Item:
    best = result["alternatives"][0]
    speaker = None if best.get("speaker") == _UNKNOWN_SPEAKER else best.get("speaker")
    text = " " * spaced + best["content"]
    return text, result.get("start_time"), result.get("end_time"), best.get("confidence"), speaker
