"""AssemblyAI."""

from typing import Any

from dispatcher.transcripts.raw import RawDraft, by_channel, first_of

NAME = "AssemblyAI"


def recognises(document: dict[str, Any]) -> bool:
    if "words" in document and not document.keys().isdisjoint(("audio_url", "audio_duration", "acoustic_model")):
        return True
    # People remove the address before they share a file. No word lasts ten whole seconds.
    word = first_of(document.get("words"))
    start, end = word.get("start"), word.get("end")
    timed = "text" in word and isinstance(start, int) and isinstance(end, int)
    return timed and ("utterances" in document or word["end"] - word["start"] >= 10)


def read(document: dict[str, Any]) -> list[RawDraft]:
    # Older files name speakers and channels only in the utterances.
    turns = document.get("utterances") or ()
    spoken = [(turn, word) for turn in turns for word in turn.get("words") or ()]
    words = document["words"] or ()
    if len(spoken) < len(words):
        spoken = [({}, word) for word in words]
    passages = by_channel(
        (
            w.get("channel", turn.get("channel")),
            (w["text"], w.get("start"), w.get("end"), w.get("confidence"), w.get("speaker") or turn.get("speaker")),
        )
        for turn, w in spoken
    )
    return [RawDraft(passages, language=document.get("language_code"), ticks_per_second=1000)]
