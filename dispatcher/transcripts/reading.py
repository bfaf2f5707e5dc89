"""Reading a draft in any known format, recognised by its content."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PureWindowsPath

import chardet

from dispatcher.errors import Invalid, TooLarge
from dispatcher.transcripts import documents, values
from dispatcher.transcripts.raw import RawDraft, quoted
from dispatcher.transcripts.readers import TEXT_READERS, whisper_cpp
from dispatcher.transcripts.repair import repair
from dispatcher.transcripts.transcript import Transcript

MAX_DRAFT_BYTES = 256 * 2**20
MAX_RECORDINGS = 10_000
# A few accents among many digits fit every Latin code page about as well, and this one is much the commonest.
HEAD_START: dict[str | None, float] = {"Windows-1252": 1.5}


def read(data: bytes, filename: str) -> list[Transcript]:
    """The recordings of a file, each with words and its own name. Raises only `Invalid` or `TooLarge`."""
    path = PureWindowsPath(filename)
    try:
        with _no_cycle_collection():
            return _transcripts(_raw_drafts(decode(data)), values.label(path.stem) or "recording")
    except Invalid as error:
        raise type(error)(f"{values.label(path.name) or 'the draft'}: {error}", "draft") from None


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """Searching millions of new objects for cycles that they do not have would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def decode(data: bytes) -> str:
    if len(data) > MAX_DRAFT_BYTES:
        raise TooLarge(f"it is larger than {MAX_DRAFT_BYTES // 2**20} MiB")
    data = whisper_cpp.escape_split_characters(data)
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )
    encoding = max(guesses, key=lambda guess: guess["confidence"] * HEAD_START.get(guess["encoding"], 1))["encoding"]
    if encoding is None:
        raise Invalid("it is not text; a draft is a recogniser's JSON, CTM, SRT or WebVTT file")
    text = data.decode(encoding, "replace").replace("\ufeff", "").rstrip("\0\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _raw_drafts(text: str) -> list[RawDraft]:
    if not text or text.isspace():
        raise Invalid("it is empty")
    json_start = documents.start_of_json(text)
    if json_start is None or text[:json_start].strip():
        for reader in TEXT_READERS:
            if reader.recognises(text):
                return reader.read(text)
    if json_start is not None:
        return documents.read(text, json_start)
    blank = len(text) - len(text.lstrip())
    line_number, line = text.count("\n", 0, blank) + 1, text[blank : blank + 100].partition("\n")[0]
    raise Invalid(
        f"line {line_number}: unknown format, beginning {quoted(line)}; "
        "a draft is a recogniser's JSON, CTM, SRT or WebVTT file, with times"
    )


def _transcripts(raws: list[RawDraft], default_name: str) -> list[Transcript]:
    if len(raws) > MAX_RECORDINGS:
        raise TooLarge(f"it holds more than {MAX_RECORDINGS:,} recordings; split the file")
    transcripts = []
    uses: Counter[str] = Counter()
    for raw in raws:
        name = values.label(raw.name) or default_name
        uses[name] += 1
        if transcript := repair(raw, name if uses[name] == 1 else f"{name}-{uses[name]}"):
            transcripts.append(transcript)
    if not transcripts:
        raise Invalid("it holds no words")
    return transcripts
