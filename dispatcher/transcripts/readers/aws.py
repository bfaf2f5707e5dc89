"""Amazon Transcribe."""

from typing import Any

from dispatcher.transcripts.raw import RawDraft, by_channel, timeline

NAME = "AWS Transcribe"


def recognises(document: dict[str, Any]) -> bool:
    results = document.get("results")
    return isinstance(results, dict) and ("items" in results or "transcripts" in results)


def read(document: dict[str, Any]) -> list[RawDraft]:
    results = document["results"]
    turns = (results.get("speaker_labels") or {}).get("segments") or ()
    speaker_at = timeline(
        (part["start_time"], turn["speaker_label"]) for turn in turns for part in turn.get("items") or [turn]
    )
    channels = (results.get("channel_labels") or {}).get("channels") or [results]
    items = []
    for channel in channels:
        for item in channel["items"]:
            best, start = item["alternatives"][0], item.get("start_time")
            spoken = item.get("type") != "punctuation"
            speaker = (item.get("speaker_label") or speaker_at(start)) if spoken else None
            confidence = best.get("confidence") if spoken else None
            label = channel.get("channel_label") or item.get("channel_label")
            items.append((label, (best["content"], start, item.get("end_time"), confidence, speaker)))
    return [RawDraft(by_channel(items), language=results.get("language_code"))]
