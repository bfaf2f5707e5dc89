"""Vosk: an utterance as the library returns it, or the monologues that its command line writes."""

import re
from typing import Any

from dispatcher.transcripts.raw import Passage, RawDraft, first_of

NAME = "Vosk"

_DECIMAL_COMMA = re.compile(r'("(?:conf|confidence|start|end)" : -?\d+),(?=\d{6})')


def with_decimal_points(text: str) -> str:
    """Vosk prints numbers in the computer's locale, even where that is no longer JSON."""
    return _DECIMAL_COMMA.sub(r"\1.", text) if '"end" : ' in text else text


def recognises(document: dict[str, Any]) -> bool:
    best = first_of(document.get("alternatives")) or document
    return (
        "word" in first_of(best.get("result"))
        or "conf" in first_of(document.get("words"))
        or "terms" in first_of(document.get("monologues"))
    )


def read(document: dict[str, Any]) -> list[RawDraft]:
    if "monologues" in document:
        return [RawDraft([_monologue(monologue) for monologue in document["monologues"]])]
    # The confidence of an N-best alternative is a lattice score, and no probability.
    best = first_of(document.get("alternatives")) or document
    words = best.get("result") or best.get("words") or ()
    items = [(word["word"], word.get("start"), word.get("end"), word.get("conf"), None) for word in words]
    return [RawDraft([Passage(items, best.get("text"))])]


def _monologue(monologue: dict[str, Any]) -> Passage:
    speaker = (monologue.get("speaker") or {}).get("id")
    items = [(t["text"], t.get("start"), t.get("end"), t.get("confidence"), None) for t in monologue["terms"]]
    return Passage(items, speaker=None if speaker == "unknown" else speaker)
