"""ElevenLabs Scribe."""

from typing import Any

from dispatcher.transcripts import tokens
from dispatcher.transcripts.raw import Item, RawDraft, by_channel, first_of

NAME = "ElevenLabs"


def recognises(document: dict[str, Any]) -> bool:
    word = first_of((first_of(document.get("transcripts")) or document).get("words"))
    return "channel_index" in first_of(document.get("transcripts")) or (
        "text" in word and word.get("type") in ("word", "spacing", "audio_event")
    )


def read(document: dict[str, Any]) -> list[RawDraft]:
    parts = document.get("transcripts") or [document]
    items = [
        (word.get("channel_index", part.get("channel_index")), _item(word)) for part in parts for word in part["words"]
    ]
    # Unspaced scripts come letter by letter, and only the `spacing` items tell where a Latin word ends.
    pieces = any(tokens.has_unspaced(item[0]) for _, item in items)
    return [RawDraft(by_channel(items, pieces=pieces), language=parts[0].get("language_code"))]


def _item(word: dict[str, Any]) -> Item:
    if word.get("type") in ("spacing", "audio_event"):
        return " " if word["type"] == "spacing" else "", None, None, None, None
    speaker = word.get("speaker_id", word.get("speakerId"))
    return word["text"], word.get("start"), word.get("end"), word.get("logprob"), speaker
