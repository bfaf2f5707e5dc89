"""Hiding a WAV file's signature from a bucket.

SeaweedFS gzips the first 8 MB of whatever begins with "RIFF", whatever its stated type. It then unpacks all of that
for each clip, which takes 50 ms in place of 1.5.
"""

import io
from typing import IO, Any

SIGNATURE, MASK = b"RIFF", b"\x00wav"


def masked(head: bytes) -> bytes:
    return MASK if head == SIGNATURE else head


class Unmasked(io.RawIOBase):
    """A stored file as it was before it was masked."""

    def __init__(self, stored: IO[bytes]) -> None:
        self._stored = stored

    def readinto(self, buffer: Any) -> int:
        at = self._stored.tell()
        data = self._stored.read(len(buffer))
        if at < len(MASK):
            self._stored.seek(0)
            if self._stored.read(len(MASK)) == MASK:
                data = (SIGNATURE[at:] + data[len(MASK) - at :])[: len(data)]
            self._stored.seek(at + len(data))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stored.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        self._stored.close()
        super().close()
