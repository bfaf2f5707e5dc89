"""whisper.cpp, with tokens (-ojf) or without (-oj)."""

import codecs
import re
from typing import Any

from dispatcher.transcripts import tokens
from dispatcher.transcripts.raw import Item, Passage, RawDraft, first_of

NAME = "whisper.cpp"

_MARKER = re.compile(rb'"systeminfo"\s*:|"transcription"\s*:\s*\[\s*\{\s*"(?:timestamps|offsets)"')
_SPECIAL = re.compile(r"\[_[A-Z]+_\w*\]|<\|[^|]*\|>| ?\[SPEAKER_TURN\]")
_SILENCE = "[BLANK_AUDIO]"
_MAX_TOKEN_CHARACTERS = 8


def escape_split_characters(data: bytes) -> bytes:
    """whisper.cpp cuts UTF-8 characters between tokens. Escaped, the halves survive until they are joined."""
    if not _MARKER.search(data, 0, 4096):
        return data
    return data.decode("utf-8", "surrogateescape").encode("utf-8", "backslashreplace")


def recognises(document: dict[str, Any]) -> bool:
    segments = document.get("transcription")
    return segments == [] or "offsets" in first_of(segments)


def read(document: dict[str, Any]) -> list[RawDraft]:
    segments = [own for own in document["transcription"] if own.get("text", "").strip() != _SILENCE]
    texts = [_SPECIAL.sub("", segment.get("text", "")) for segment in segments]
    # With -ml 1 every segment is one token.
    one_each = any(text[:1] == " " or tokens.has_unspaced(text) for text in texts) and all(map(_is_token, texts))
    passages = []
    unfinished: list[Item] = []
    for segment, text in zip(segments, texts, strict=True):
        items = _whole(segment.get("tokens") or ([segment] if one_each else []), unfinished)
        start, end = segment["offsets"]["from"], segment["offsets"]["to"]
        # With -di, "?" is a moment when neither channel is the louder.
        speaker = None if segment.get("speaker") == "?" else segment.get("speaker")
        text = "" if unfinished or one_each else _joined([text]).decode(errors="ignore")
        passages.append(Passage(items, text, start, end, speaker=speaker, pieces=True))
    language = (document.get("result") or {}).get("language")
    return [RawDraft(passages, language=language, ticks_per_second=1000, words_cross_passages=True)]


def _is_token(text: str) -> bool:
    return len(text.split()) <= 1 and (len(text) <= _MAX_TOKEN_CHARACTERS or not tokens.has_unspaced(text))


def _joined(texts: list[str]) -> bytes:
    return "".join(texts).encode("utf-8", "surrogateescape")


def _whole(pieces: Any, unfinished: list[Item]) -> list[Item]:
    """Tokens as items of whole characters. Those that end inside one wait in `unfinished`."""
    items: list[Item] = []
    for piece in pieces:
        offsets = piece.get("offsets") or {}
        if text := _SPECIAL.sub("", piece["text"]):
            unfinished.append((text, offsets.get("from"), offsets.get("to"), piece.get("p"), None))
            whole = codecs.getincrementaldecoder("utf-8")("ignore")
            text = whole.decode(_joined([item[0] for item in unfinished]))
            if not whole.getstate()[0] or len(unfinished) > _MAX_TOKEN_CHARACTERS:
                confidence = min((item[3] for item in unfinished if item[3] is not None), default=None)
                items.append((text, unfinished[0][1], unfinished[-1][2], confidence, None))
                unfinished.clear()
    return items
