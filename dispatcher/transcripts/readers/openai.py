"""The OpenAI API's verbose JSON with word times, and any other top-level list of timed words."""

from typing import Any

from dispatcher.transcripts.punctuating import as_written
from dispatcher.transcripts.raw import Passage, RawDraft, first_of, number, ticks_of, timeline
from dispatcher.transcripts.readers import whisper

NAME = "OpenAI"


def recognises(document: dict[str, Any]) -> bool:
    word, segments = first_of(_words(document)), document.get("segments")
    in_segments = isinstance(segments, list) and any(
        isinstance(segment, dict) and segment.get("words") for segment in segments
    )
    # WhisperX may begin with a numeral, which has no times.
    timed = "start" in word or "word_segments" in document
    return timed and ("word" in word or "text" in word) and not in_segments


def read(document: dict[str, Any]) -> list[RawDraft]:
    items = whisper.items_of(_words(document))
    segments = document.get("segments") or []
    text = document.get("text") or " ".join(segment.get("text", "") for segment in segments)
    if text:
        items = as_written(items, text, restore=True)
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
    language, ticks = document.get("language"), ticks_of(passages)
    return [RawDraft(passages, language=language, ticks_per_second=ticks, words_cross_passages=True)]


def _words(document: dict[str, Any]) -> Any:
    return document.get("words") or document.get("word_segments")
