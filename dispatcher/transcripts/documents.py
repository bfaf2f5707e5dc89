"""JSON drafts: parsing within limits, and finding the recogniser's document inside whatever wraps it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np

from dispatcher.errors import Invalid, TooLarge
from dispatcher.transcripts import tracing
from dispatcher.transcripts.raw import RawDraft, quoted
from dispatcher.transcripts.readers import JSON_READERS, STREAMING_READERS

MAX_DEPTH = 100
MAX_CONTAINERS = 8_000_000

_MAX_WRAPPERS = 4
_MAX_SEARCHED = 2000
_START = re.compile(r'^[^\S\n]*+(\{\s*+(?:["\'}]|\Z)|\[\s*+(?:[\[\]{"]|\Z))|\A\s*+(\{)', re.MULTILINE)
# Backticks close a Markdown fence, whose opening is passed over like any title.
_BETWEEN = re.compile(r"[\s,`]*")
_ESCAPED = re.compile(rb'\\[\\"]')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
# Python's own parser, because recognisers written in Python put NaN in their JSON.
_DECODER = json.JSONDecoder(strict=False)


def start_of_json(text: str) -> int | None:
    """Where JSON begins, after any title or log lines."""
    match = _START.search(text, 0, 10_000)
    return match.start(match.lastindex or 0) if match else None


def read(text: str, start: int) -> list[RawDraft]:
    _check_nesting(text[start:])
    parsed = list(_values(text, start))
    root = parsed[0] if len(parsed) == 1 else parsed
    for candidate in _inside(root):
        if isinstance(candidate, dict) and (reader := _reader_of(candidate)):
            return _mapped(reader, candidate)
        if isinstance(candidate, list) and (drafts := _read_list(candidate)):
            return drafts
    found = (
        f"its keys are {', '.join(map(quoted, list(root)[:5]))}" if root and isinstance(root, dict) else ""
    )
    raise Invalid(f"unknown format: this JSON holds no words in a layout that is known; {found}".rstrip("; "))


def _check_nesting(text: str) -> None:
    """Refuse before parsing, which costs far more memory than the text."""
    data = _ESCAPED.sub(b"", text.encode(errors="replace"))
    marks = np.frombuffer(data.translate(None, _NOT_STRUCTURE).replace(b'""', b""), dtype=np.uint8)
    if len(marks) > 2 * MAX_CONTAINERS:
        raise TooLarge(
            f"its JSON has more than {MAX_CONTAINERS:,} objects and lists, or is nested too deeply"
        )
    quotes = marks == ord('"')
    brackets = marks[~(quotes | np.logical_xor.accumulate(quotes))]
    steps = np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1))
    if steps.cumsum(dtype=np.int32).max(initial=0) > MAX_DEPTH:
        raise TooLarge(f"its JSON is nested more than {MAX_DEPTH} levels deep")


def _values(text: str, position: int) -> Iterator[Any]:
    """One document, or several after one another as in JSON Lines."""
    while position < len(text):
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            unclosed = text[position] in "[{" and not re.search(r"[\]}]", text[error.pos :])
            cause = f"not valid JSON ({error.msg.removesuffix(' at')})"
            if unclosed or error.msg.startswith("Unterminated"):
                cause = "the JSON is cut short"
            raise Invalid(f"line {error.lineno}, column {error.colno}: {cause}") from None
        except (ValueError, RecursionError):
            raise TooLarge(
                "its JSON has a number with thousands of digits, or is nested too deeply"
            ) from None
        yield value
        position = between.end() if (between := _BETWEEN.match(text, position)) else position


def _inside(root: Any) -> Iterator[Any]:
    """The document and then what it wraps, outermost first."""
    level = [root]
    for _ in range(_MAX_WRAPPERS + 1):
        yield from level
        inner = (list(node.values()) if isinstance(node, dict) else node for node in level if _nests(node))
        level = [child for children in inner for child in children[:_MAX_SEARCHED] if _nests(child)]
        del level[_MAX_SEARCHED:]


def _nests(value: Any) -> bool:
    return isinstance(value, dict | list)


def _reader_of(document: Any) -> ModuleType | None:
    if not isinstance(document, dict):
        return None
    return next((reader for reader in JSON_READERS if reader.recognises(document)), None)


def _read_list(elements: list[Any]) -> list[RawDraft]:
    """The messages of one stream, a bare list of segments or words, or one document per recording."""
    reader = next(filter(None, map(_reader_of, elements[:_MAX_SEARCHED])), None)
    if reader not in STREAMING_READERS:
        first = elements[0] if elements and isinstance(elements[0], dict) else {}
        if "start" in first:
            document = {"words" if "word" in first else "segments": elements}
            return _mapped(bare, document) if (bare := _reader_of(document)) else []
    if reader is None:
        return []
    drafts = [
        draft
        for index, element in enumerate(elements)
        if isinstance(element, dict) and reader.recognises(element)
        for draft in _mapped(reader, element, f"[{index}]")
    ]
    if reader in STREAMING_READERS and drafts and not any(draft.name for draft in drafts):
        return [replace(drafts[0], passages=[passage for draft in drafts for passage in draft.passages])]
    return drafts


def _mapped(reader: ModuleType, document: dict[str, Any], path: str = "") -> list[RawDraft]:
    try:
        return reader.read(document)
    except TooLarge:
        raise
    except tracing.FAULTS:
        raise Invalid(f"{reader.NAME} JSON, {tracing.explain(reader.read, document, path)}") from None
