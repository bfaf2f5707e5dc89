"""JSON drafts: parsing within limits, and finding the recogniser's document inside whatever wraps it."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np

from dispatcher.errors import Invalid, TooLarge
from dispatcher.transcripts import tracing
from dispatcher.transcripts.raw import NO_TIMES, RawDraft, first_of, number, quoted
from dispatcher.transcripts.readers import JSON_READERS, STREAMING_READERS, vosk

MAX_DEPTH = 100
MAX_CONTAINERS = 8_000_000

_Path = tuple[str | int, ...]

_MAX_WRAPPERS = 4
_MAX_SEARCHED = 2000
_JITTER_SECONDS = 0.25
# A key of a list's first element, and the name that such a list has in its document.
_BARE_LISTS = {"word": "words", "start": "segments", "timestamp": "chunks", "alternatives": "results"}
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
    parsed = list(_values(vosk.with_decimal_points(text), start))
    root = parsed[0] if len(parsed) == 1 else parsed
    if root and isinstance(root, list) and all(isinstance(s, str) and s.startswith("{") for s in root):
        # Vosk and Azure return their JSON as strings, and people save a list of those.
        return read("\n".join(root), 0)
    for path, node in _inside(root):
        if found := _recognised(node):
            return _read_all(root, path, found[0], any_key=isinstance(node, dict))
    first = root if isinstance(root, dict) else first_of(root)
    if isinstance(first.get("text"), str):
        raise Invalid(NO_TIMES if first["text"].strip() else "it holds no words")
    keys = f"; its keys are {', '.join(map(quoted, list(first)[:5]))}" if first else ""
    raise Invalid(f"unknown format: this JSON holds no words in a layout that is known{keys}")


def _check_nesting(text: str) -> None:
    """Refuse before parsing, which costs far more memory than the text."""
    data = _ESCAPED.sub(b"", text.encode(errors="replace"))
    marks = np.frombuffer(data.translate(None, _NOT_STRUCTURE).replace(b'""', b""), dtype=np.uint8)
    if len(marks) > 2 * MAX_CONTAINERS:
        raise TooLarge(f"its JSON has more than {MAX_CONTAINERS:,} objects and lists, or is nested too deeply")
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
            raise TooLarge("its JSON has a number with thousands of digits, or is nested too deeply") from None
        yield value
        position = between.end() if (between := _BETWEEN.match(text, position)) else position


def _inside(root: Any) -> Iterator[tuple[_Path, Any]]:
    """The document and then what it wraps, outermost first."""
    level: list[tuple[_Path, Any]] = [((), root)]
    for _ in range(_MAX_WRAPPERS + 1):
        yield from level
        inner = (
            ((*path, key), child)
            for path, node in level
            for key, child in islice(_children(node), _MAX_SEARCHED)
            if isinstance(child, dict | list)
        )
        level = list(islice(inner, _MAX_SEARCHED))


def _children(node: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(node, dict):
        return node.items()
    return enumerate(node) if isinstance(node, list) else ()


def _recognised(node: Any) -> tuple[ModuleType, dict[str, Any]] | None:
    """The reader of a document, or of a list that was saved without the document around it."""
    if isinstance(node, dict):
        return next(((reader, node) for reader in JSON_READERS if reader.recognises(node)), None)
    first = first_of(node)
    # Some programs add a start to Vosk's utterances, which makes them look like segments.
    if not first or vosk.recognises(first):
        return None
    return next((_recognised({name: node}) for key, name in _BARE_LISTS.items() if key in first), None)


def _read_all(root: Any, path: _Path, reader: ModuleType, *, any_key: bool) -> list[RawDraft]:
    """The document at a path and the others like it: several recordings, or the messages of a stream."""
    level = [("", root)]
    for step in path:
        level = [
            (f"{place}[{key}]" if isinstance(key, int) else f"{place}.{key[:40]}", child)
            for place, node in level
            for key, child in _children(node)
            if isinstance(child, dict | list) and (any_key or key == step or isinstance(key, int))
        ]
    drafts = [
        draft
        for place, node in level
        if (found := _recognised(node)) and found[0] is reader
        for draft in _mapped(reader, found[1], place)
    ]
    return _streams(drafts) if reader in STREAMING_READERS else drafts


def _streams(drafts: list[RawDraft]) -> list[RawDraft]:
    """Messages joined into one recording for as long as their times go on."""
    if len(drafts) < 2:
        return drafts
    recordings: list[RawDraft] = []
    reached: dict[str, float] = {}
    for draft in drafts:
        starts = {
            str(passage.channel): times
            for passage in draft.passages
            if (times := [number(item[1]) for item in passage.items if item[1] is not None])
        }
        restarts = any(times[0] + _JITTER_SECONDS < reached.get(own, 0) for own, times in starts.items())
        if restarts or draft.name or not recordings:
            recordings.append(draft)
            reached = {}
        else:
            recordings[-1].passages += draft.passages
        reached |= {own: times[-1] for own, times in starts.items()}
    return recordings


def _mapped(reader: ModuleType, document: dict[str, Any], path: str) -> list[RawDraft]:
    try:
        return reader.read(document)
    except TooLarge:
        raise
    except tracing.FAULTS:
        raise Invalid(f"{reader.NAME} JSON, {tracing.explain(reader.read, document, path)}") from None
