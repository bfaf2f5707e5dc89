"""The OpenAI API's verbose JSON with word times, and any other top-level list of timed words."""

from typing import Any

from dispatcher.transcripts.punctuating import as_written
from dispatcher.transcripts.raw import Passage, RawDraft, first_of, number, timeline
from dispatcher.transcripts.readers import whisper

NAME = "OpenAI"


def recognises(document: dict[str, Any]) -> bool:
    word = first_of(_words(document))
    return (
        "start" in word
        and ("word" in word or "text" in word)
        and not first_of(document.get("segments")).get("words")
    )


def read(document: dict[str, Any]) -> list[RawDraft]:
    items = whisper.items_of(_words(document))
    segments = document.get("segments") or []
    text = document.get("text") or " ".join(segment.get("text", "") for segment in segments)
    if text:
        items = as_written(items, text)
    # The segments add only their scores and speakers; the words keep the order of their own list.
    segment_at = timeline((segment["start"], segment) for segment in segments)
    passages: list[Passage] = []
    current = None
    for item in items:
        segment = segment_at((number(item[1]) + number(item[2])) / 2) if item[1] is not None else current
        if not passages or segment is not current:
            about = whisper.segment_of(segment or {}, [])
            passages.append(Passage(score=about.score, speaker=about.speaker, pieces=bool(text)))
            current = segment
        passages[-1].items.append(item)
    return [RawDraft(passages, language=document.get("language"), words_cross_passages=True)]


def _words(document: dict[str, Any]) -> Any:
    return document.get("words") or document.get("word_segments")
