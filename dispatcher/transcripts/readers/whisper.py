"""Whisper and its kin: faster-whisper, WhisperX, whisper-timestamped, stable-ts and Transformers."""

from typing import Any

from dispatcher.transcripts.punctuating import follow_texts
from dispatcher.transcripts.raw import Item, Passage, RawDraft, first_of, number, ticks_of

NAME = "Whisper"

_DISFLUENCY = "[*]"
_SHORTEST_WINDOW_SECONDS = 5


def recognises(document: dict[str, Any]) -> bool:
    segments = document.get("segments")
    return (
        segments == []
        or not first_of(segments).keys().isdisjoint(("text", "words"))
        or "timestamp" in first_of(document.get("chunks"))
    )


def read(document: dict[str, Any]) -> list[RawDraft]:
    if "segments" not in document:
        # insanely-fast-whisper gives the chunks again with their speakers.
        turns = document.get("speakers")
        chunks = turns if "timestamp" in first_of(turns) else document["chunks"]
        return [RawDraft(_chunks(chunks), language=document.get("language"))]
    segments = document["segments"]
    passages = [segment_of(segment, items_of(words_of(segment))) for segment in segments]
    # Whisper's own words begin with their space. Where that is stripped, the text shows the spacing.
    sample = [str(item[0]) for passage in passages[:200] for item in passage.items[:200]]
    # The "words" of whisper.cpp's server are tokens, and its segments can end inside a word.
    of_tokens = any("t_dtw" in first_of(segment.get("words")) for segment in segments[:200])
    if of_tokens or sum(text.startswith(" ") for text in sample) > 0.3 * len(sample):
        for passage in passages:
            passage.pieces = True
    else:
        follow_texts(passages)
    language, ticks = document.get("language"), ticks_of(passages)
    return [RawDraft(passages, language=language, ticks_per_second=ticks, words_cross_passages=of_tokens)]


def words_of(segment: dict[str, Any]) -> Any:
    if "start" in first_of(segment.get("whole_word_timestamps")):
        return segment["whole_word_timestamps"]
    words = segment.get("words") or ()
    if words and isinstance(words[0], list):
        # Older faster-whisper has named tuples, which are saved as lists.
        return [dict(zip(("start", "end", "word", "probability"), word, strict=True)) for word in words]
    return words


def segment_of(segment: dict[str, Any], items: list[Item]) -> Passage:
    score = segment.get("avg_logprob", segment.get("confidence"))
    return Passage(items, segment.get("text"), segment.get("start"), segment.get("end"), score, segment.get("speaker"))


def items_of(words: Any) -> list[Item]:
    return [
        (
            text,
            word.get("start"),
            word.get("end"),
            word["probability"] if "probability" in word else word.get("score", word.get("confidence")),
            word.get("speaker"),
        )
        for word in words
        if (text := word.get("word", word.get("text"))) != _DISFLUENCY
    ]


def _chunks(chunks: Any) -> list[Passage]:
    """Some versions of Transformers count from zero again in each window, which begins at the last end."""
    passages = []
    offset = reached = 0.0
    for chunk in chunks:
        start, end = map(number, chunk["timestamp"][:2])
        if start == 0 and reached > offset + _SHORTEST_WINDOW_SECONDS:
            offset = reached
        reached = max(reached, offset + start, offset + end)
        passages.append(Passage([], chunk["text"], offset + start, offset + end, speaker=chunk.get("speaker")))
    return passages
