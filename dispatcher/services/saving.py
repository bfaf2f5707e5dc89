"""Corrected files beside a user's audio. None of their own is ever replaced."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

FORMATS = ("txt", "srt", "vtt", "json")
CORRECTED = "corrected"


def save_beside(audio: Path, draft: Path | None, contents: Sequence[bytes], log: Path) -> list[Path]:
    """Write a file of each format, under the first name at which only files in the log would be replaced."""
    written = set(log.read_text(encoding="utf-8").splitlines()) if log.exists() else set()

    def replaceable(path: Path) -> bool:
        if not path.exists():
            return True
        is_draft = draft and path.samefile(draft)
        return path.is_file() and not is_draft and _entry(path, path.read_bytes()) in written

    paths = next(paths for paths in _namings(audio) if all(map(replaceable, paths)))
    for path, content in zip(paths, contents, strict=True):
        if path.exists() and path.read_bytes() == content:
            continue
        # Logged first: after a crash in between, the old content and the new are both known to be ours.
        with log.open("a", encoding="utf-8") as file:
            file.write(_entry(path, content) + "\n")
        write_whole(path, content)
    return paths


def write_whole(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds the old file or the new one and never a part."""
    partial = path.with_name(f".{path.name}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _namings(audio: Path) -> Iterator[list[Path]]:
    for number in count(1):
        label = CORRECTED if number == 1 else f"{CORRECTED}-{number}"
        yield [audio.with_name(f"{audio.stem}.{label}.{format}") for format in FORMATS]


def _entry(path: Path, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {path.name!a}"
