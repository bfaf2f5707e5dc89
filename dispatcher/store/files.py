"""Files at an fsspec URL: a folder on this machine, or a bucket that many machines share."""

import io
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import fsspec
from fsspec.implementations.local import LocalFileSystem

from dispatcher.errors import EarmarkError, Invalid, Unavailable
from dispatcher.store.columns import new_id
from dispatcher.store.masking import MASK, Unmasked, masked
from dispatcher.store.outages import is_full_disk

BLOCK_BYTES = 1 << 20
PART_BYTES = 8 << 20
PARTIAL = ".partial"
ABANDONED_SECONDS = 86_400
# Other processes write here too, so no listing stays true. A shared client would keep an earlier store's endpoint.
UNCACHED = {"use_listings_cache": False, "skip_instance_cache": True}
# By default a store that is down holds a request's thread for minutes.
OPTIONS = {"s3": {"config_kwargs": {"connect_timeout": 2, "read_timeout": 30, "retries": {"total_max_attempts": 1}}}}


class Files:
    """Names are relative, with forward slashes. A file appears whole or not at all."""

    def __init__(self, url: str, scratch: Path) -> None:
        protocol, _ = fsspec.core.split_protocol(url)
        try:
            self._fs, self._root = fsspec.url_to_fs(url, **UNCACHED, **OPTIONS.get(protocol, {}))
        except (ImportError, ValueError) as error:
            hint = "in Earmark's folder, run pip install '.[s3]'" if protocol == "s3" else str(error)
            raise Invalid(f"cannot keep audio at a {protocol}:// URL: {hint}") from None
        self._is_local = isinstance(self._fs, LocalFileSystem)
        self._scratch, self._has_root = scratch, False

    def put(self, name: str, content: IO[bytes]) -> None:
        with _reaching():
            if self._is_local:
                _write_durably(Path(self._path(name)), content)
                return
            if not self._has_root and not self._fs.exists(self._root):
                self._fs.makedirs(self._root, exist_ok=True)
            self._has_root = True
            file = self._fs.open(self._path(name), "wb", block_size=PART_BYTES)
            try:
                file.write(masked(content.read(len(MASK))))
                shutil.copyfileobj(content, file, BLOCK_BYTES)
                file.close()
            except BaseException:
                # Closing it, as the collector would, publishes the part that was written.
                file.closed = True
                with suppress(Exception):
                    file.discard()
                raise

    def read(self, name: str, start: int, end: int) -> bytes:
        with _reaching():
            if start < min(end, len(MASK)):
                with self.open(name) as file:
                    return file.read(end)[start:]
            return self._fs.cat_file(self._path(name), start=start, end=end) if start < end else b""

    def open(self, name: str) -> IO[bytes]:
        with _reaching():
            return io.BufferedReader(Unmasked(self._fs.open(self._path(name), "rb", block_size=BLOCK_BYTES)))

    @contextmanager
    def local(self, name: str) -> Iterator[Path]:
        """The file on this machine's disk, to be read only, for the length of the block."""
        if self._is_local:
            yield Path(self._path(name))
            return
        with self.scratch() as folder:
            with _reaching(), self.open(name) as stored, (copy := folder / "copy").open("wb") as file:
                shutil.copyfileobj(stored, file, PART_BYTES)
            yield copy

    def names(self, folder: str = "") -> list[str]:
        with _reaching():
            found = self._fs.find(self._path(folder).rstrip("/"))
        # Some S3 servers list a folder that has been emptied as if it were a file.
        inside = (path for path in found if path.startswith(self._path(folder).rstrip("/") + "/"))
        return [path.removeprefix(self._path("")) for path in inside if not path.endswith(PARTIAL)]

    def delete(self, name: str) -> None:
        """Remove a file, or a folder with all that is in it. It need not exist."""
        with _reaching():
            with suppress(FileNotFoundError):
                self._fs.rm(self._path(name), recursive=True)
            # S3 answers a bulk deletion with success even when it has refused every part of it.
            if self._fs.find(self._path(name)):
                raise PermissionError(f"{name} is still there")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder on this machine. It is not in /tmp, which is often small or in memory."""
        self._scratch.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self._scratch) as folder:
            yield Path(folder)

    def clear_scratch(self) -> None:
        """Remove what a process left there when it was killed."""
        for left in self._scratch.glob("*"):
            with suppress(FileNotFoundError):
                if left.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    shutil.rmtree(left, ignore_errors=True)

    def _path(self, name: str) -> str:
        return f"{self._root.rstrip('/')}/{name}"


def _write_durably(path: Path, content: IO[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{new_id()}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            shutil.copyfileobj(content, file, BLOCK_BYTES)
            file.flush()
            os.fsync(file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _reaching() -> Iterator[None]:
    """Each kind of store fails with its own library's errors."""
    try:
        yield
    except (FileNotFoundError, EarmarkError):
        raise
    except Exception as error:
        if is_full_disk(error):
            raise
        raise Unavailable("the audio store is not available; try again") from error
