"""Deepgram: a recorded file's results, or one message of a stream."""

from typing import Any

from dispatcher.transcripts.raw import Passage, RawDraft, first_of

NAME = "Deepgram"


def recognises(document: dict[str, Any]) -> bool:
    results, channel = document.get("results"), document.get("channel")
    return (isinstance(results, dict) and "channels" in results) or (
        isinstance(channel, dict) and "alternatives" in channel
    )


def read(document: dict[str, Any]) -> list[RawDraft]:
    if "results" not in document:
        index = (document.get("channel_index") or [0])[0]
        return [RawDraft([_passage(document["channel"], index)] if document.get("is_final", True) else [])]
    channels = document["results"]["channels"]
    passages = [_passage(channel, index) for index, channel in enumerate(channels)]
    return [RawDraft(passages, language=first_of(channels).get("detected_language"))]


def _passage(channel: dict[str, Any], index: int) -> Passage:
    best = first_of(channel["alternatives"])
    items = [
        (w.get("punctuated_word") or w["word"], w.get("start"), w.get("end"), w.get("confidence"), w.get("speaker"))
        for w in best.get("words") or ()
    ]
    return Passage(items, best.get("transcript"), channel=index)
