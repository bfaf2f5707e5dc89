"""The JSON that ElevenLabs' web editor exports."""

from typing import Any

from dispatcher.transcripts.punctuating import follow_texts
from dispatcher.transcripts.raw import Item, Passage, RawDraft, first_of

NAME = "ElevenLabs"


def recognises(document: dict[str, Any]) -> bool:
    return first_of(document.get("segments")).keys() >= {"text", "start_time", "end_time"}


def read(document: dict[str, Any]) -> list[RawDraft]:
    passages = [_passage(segment) for segment in document["segments"]]
    follow_texts(passages)
    return [RawDraft(passages, language=document.get("language_code"))]


def _passage(segment: dict[str, Any]) -> Passage:
    words = segment.get("words") or ()
    items: list[Item] = [(w["text"], w.get("start_time"), w.get("end_time"), None, None) for w in words]
    speaker = segment.get("speaker")
    if isinstance(speaker, dict):
        speaker = speaker.get("name") or speaker.get("id")
    return Passage(items, segment["text"], segment["start_time"], segment["end_time"], speaker=speaker)
