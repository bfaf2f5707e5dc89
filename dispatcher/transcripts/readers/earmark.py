"""Earmark's own JSON: one transcript, or the several that `earmark convert` writes."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from dispatcher.transcripts import markup
from dispatcher.transcripts.raw import Passage, RawDraft, first_of, number
from dispatcher.transcripts.transcript import Cue

NAME = "Earmark"


def recognises(document: dict[str, Any]) -> bool:
    recording = first_of(document.get("recordings")) or document
    return "name" in recording and (recording.get("words") == [] or "text" in first_of(recording.get("words")))


def read(document: dict[str, Any]) -> list[RawDraft]:
    return [_draft(recording) for recording in document.get("recordings") or [document]]


def _draft(recording: dict[str, Any]) -> RawDraft:
    words = recording["words"]
    cues = [_cue(cue) for cue in recording.get("cues") or ()]
    # Only a transcript in an unspaced script says where its spaces go.
    pieces = any("joined" in word for word in words)
    passages = []
    for (cue, score, speaker), own in groupby(words, _passage_key):
        items = [
            (
                " " + w["text"] if pieces and not w.get("joined") else w["text"],
                w.get("start"),
                w.get("end"),
                w.get("confidence"),
                None,
            )
            for w in own
        ]
        passages.append(
            Passage(items, score=score, speaker=speaker, cue=None if cue is None else cues[cue], pieces=pieces)
        )
    audible = [(word.get("audible_start"), word.get("audible_end")) for word in words]
    return RawDraft(passages, recording["name"], recording.get("language"), whole_words=True, audible=audible)


def _cue(cue: dict[str, Any]) -> Cue:
    times = number(cue["start"]), number(cue["end"])
    checked = markup.cue(*times, cue["markup"], cue["dialect"], cue.get("settings", ""), cue.get("lead", ""))
    return replace(checked, header=markup.header(cue.get("header", "")))


def _passage_key(word: dict[str, Any]) -> tuple[Any, Any, Any]:
    return word.get("cue"), word.get("segment_confidence"), word.get("speaker")
