"""Speechmatics v2: a batch transcript, or one message of a stream."""

from typing import Any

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
    passages = by_channel(
        (result.get("channel", document.get("channel")), _item(result)) for result in results
    )
    language = first_of(first_of(results).get("alternatives")).get("language")
    # In a stream, a full stop may come in the message after its word.
    return [RawDraft(passages, language=language, words_cross_passages=True)]


def _item(result: dict[str, Any]) -> Item:
    best = result["alternatives"][0]
    speaker = None if best.get("speaker") == _UNKNOWN_SPEAKER else best.get("speaker")
    return best["content"], result.get("start_time"), result.get("end_time"), best.get("confidence"), speaker
