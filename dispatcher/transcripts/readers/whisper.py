"""Whisper."""

from typing import Any

from dispatcher.transcripts.raw import Passage, RawDraft

NAME = "Whisper"


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and "segments" in document


def read(document: Any) -> list[RawDraft]:
    passages = [
        Passage(
            [
                (w["word"], w.get("start"), w.get("end"), w.get("probability"), None)
                for w in s.get("words") or ()
            ],
            s.get("text"),
            s.get("start"),
            s.get("end"),
            s.get("avg_logprob"),
            s.get("speaker"),
        )
        for s in document["segments"]
    ]
    return [RawDraft(passages, language=document.get("language"), pieces=True)]
