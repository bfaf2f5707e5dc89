"""Writing transcripts in the formats that people take away."""

import math
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from dispatcher.errors import Invalid
from dispatcher.transcripts import phrases, subtitles, timing, tokens
from dispatcher.transcripts.transcript import Transcript

FORMATS = {
    "json": "application/json",
    "txt": "text/plain",
    "srt": "application/x-subrip",
    "vtt": "text/vtt",
    "ctm": "text/plain",
}

_PARAGRAPH_PAUSE_SECONDS = 2.0
_PARAGRAPH_WORDS = 120


def write(t: Transcript, format: str, *, reflow: bool = False) -> str:
    """One transcript. `reflow` makes new subtitle cues even if the draft came with its own."""
    match format:
        case "json":
            return _json(_document(t))
        case "txt":
            return "\n".join(_paragraphs(t))
        case "srt" | "vtt":
            return subtitles.write(t, format, reflow=reflow)
        case "ctm":
            return "".join(_ctm_rows(t))
    raise Invalid(f"unknown format {format!r}; choose one of {', '.join(FORMATS)}", "format")


def write_many(ts: list[Transcript], format: str, *, reflow: bool = False) -> str:
    """All the recordings of a file as one document."""
    if format == "json":
        return _json({"recordings": [_document(t) for t in ts]})
    if len(ts) > 1 and format in ("srt", "vtt"):
        names = ", ".join(t.name for t in ts[:5]) + (", ..." if len(ts) > 5 else "")
        raise Invalid(f"{format} holds one recording, not {len(ts)}; pick one with --recording ({names})")
    if len(ts) > 1 and format == "txt":
        return "\n".join(f"# {t.name}\n\n{write(t, format)}" for t in ts)
    return "".join(write(t, format, reflow=reflow) for t in ts)


def _json(document: dict[str, Any]) -> str:
    # msgspec writes NaN as null.
    return msgspec.json.encode(document).decode() + "\n"


def _document(t: Transcript) -> dict[str, Any]:
    labels = [*t.speakers, None]
    speakers = [labels[index] for index in t.speaker.tolist()]
    columns = t.words, t.start.tolist(), t.end.tolist(), t.confidence.tolist(), speakers
    words = [
        {"text": text, "start": start, "end": end, "confidence": confidence, "speaker": speaker}
        for text, start, end, confidence, speaker in zip(*columns, strict=True)
    ]
    estimated = (t.audible_start != t.start) | (t.audible_end != t.end)
    for key, present in {
        "joined": t.joined | np.array(tokens.usual_joins(t.words), dtype=bool),
        "audible_start": estimated,
        "audible_end": estimated,
        "segment_confidence": t.segment_confidence >= 0,
        "cue": t.cue >= 0,
    }.items():
        for index, value in zip(present.nonzero()[0].tolist(), getattr(t, key)[present].tolist(), strict=True):
            words[index][key] = value
    extras = {"language": t.language, "cues": subtitles.current_cues(t)}
    return {"name": t.name, "words": words} | {key: value for key, value in extras.items() if value}


def _paragraphs(t: Transcript) -> Iterator[str]:
    """A paragraph ends with a turn, at a long pause, or once it is long at the next natural break."""
    turns = timing.runs(t.speaker)
    pauses, breaks = phrases.pauses(t).tolist(), phrases.natural_breaks(t).tolist()
    sentence_ends = phrases.sentence_ends(t.words)
    finished = (sentence_ends | (not sentence_ends.any())).tolist()
    for first, turn_end in turns:
        name = t.speaker_name(first)
        label = f"{name}: " if name and len(turns) > 1 else ""
        for end in range(first + 1, turn_end + 1):
            length = end - first
            if (
                end == turn_end
                or (finished[end - 1] and pauses[end - 1] >= _PARAGRAPH_PAUSE_SECONDS)
                or (breaks[end - 1] and length >= _PARAGRAPH_WORDS * (1 if finished[end - 1] else 2))
            ):
                yield f"{label}{t.text(first, end)}\n"
                first, label = end, ""


def _ctm_rows(t: Transcript) -> Iterator[str]:
    """Sorted by channel and then by time, as sclite wants. Each speaker is a channel."""
    name = "_".join(t.name.split()).lstrip(";") or "recording"
    channels = ["_".join(speaker.split()) for speaker in t.speakers]
    channels.append("unknown" if channels else "A")
    start, end, confidence = t.start.tolist(), t.end.tolist(), t.confidence.tolist()
    for own in sorted(timing.groups(t.speaker), key=lambda own: channels[t.speaker[own[0]]]):
        prefix = f"{name} {channels[t.speaker[own[0]]]}"
        for i in own.tolist():
            score = "" if math.isnan(confidence[i]) else f" {confidence[i]:.4g}"
            yield f"{prefix} {start[i]:.3f} {end[i] - start[i]:.3f} {t.words[i].replace(' ', '_')}{score}\n"
