"""Azure Speech: batch and fast transcription."""

import re
from typing import Any

from dispatcher.errors import Invalid
from dispatcher.transcripts.punctuating import as_written
from dispatcher.transcripts.raw import Passage, RawDraft, first_of, number, quoted

NAME = "Azure"

_ISO_DURATION = re.compile(r"PT(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.,]+)S)?")


def recognises(document: dict[str, Any]) -> bool:
    fast = not first_of(document.get("phrases")).keys().isdisjoint(("offsetMilliseconds", "offset"))
    return fast or "recognizedPhrases" in document


def read(document: dict[str, Any]) -> list[RawDraft]:
    phrases = document["recognizedPhrases" if "recognizedPhrases" in document else "phrases"]
    return [RawDraft([_passage(phrase) for phrase in phrases], language=first_of(phrases).get("locale"))]


def _passage(phrase: dict[str, Any]) -> Passage:
    best = first_of(phrase.get("nBest")) or phrase
    text: Any = best.get("display") or best.get("text") or best.get("lexical")
    # Only the lexical words have confidences.
    words = best.get("words") or best.get("displayWords") or ()
    items = [
        (word.get("word", word.get("displayText", word.get("text"))), *_span(word), word.get("confidence"), None)
        for word in words
    ]
    pieces = bool(items and (best.get("display") or best.get("text")))
    return Passage(
        as_written(items, text) if pieces else items,
        text,
        *_span(phrase),
        score=best.get("confidence"),
        speaker=phrase.get("speaker"),
        channel=phrase.get("channel"),
        pieces=pieces,
    )


def _span(part: dict[str, Any]) -> tuple[float, float]:
    start = _seconds(part, "offset")
    return start, start + _seconds(part, "duration")


def _seconds(part: dict[str, Any], name: str) -> float:
    for unit, per_second in (("InTicks", 1e7), ("Milliseconds", 1e3)):
        if name + unit in part:
            return number(part[name + unit]) / per_second
    if name not in part:
        return number(None)
    if not isinstance(part[name], str):
        # The preview of fast transcription.
        return number(part[name]) / 1e3
    if not (match := _ISO_DURATION.fullmatch(part[name])):
        raise Invalid(f"{quoted(part[name])} is not a duration such as PT1.5S")
    hours, minutes, seconds = map(number, match.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
