"""A transcript as bytes for the database: MessagePack with named fields, and arrays as raw buffers."""

import msgspec
import numpy as np

from dispatcher.transcripts.transcript import WORD_ARRAYS, Cue, Transcript


class _Stored(msgspec.Struct, omit_defaults=True):
    name: str
    words: list[str]
    speakers: list[str]
    arrays: dict[str, tuple[str, bytes]]
    """Each array's NumPy type and buffer. The buffer of a constant array holds one value."""
    copies: dict[str, str] = {}
    """Arrays that equal another, as the audible spans of timed words do."""
    cues: list[Cue] = []
    language: str | None = None


def pack(t: Transcript) -> bytes:
    stored = _Stored(t.name, t.words, t.speakers, {}, {}, t.cues, t.language)
    for name in WORD_ARRAYS:
        array = getattr(t, name)
        whole, first = array.tobytes(), array[:1].tobytes()
        packed = (array.dtype.str, first if whole == first * len(array) else whole)
        if twin := next((other for other, seen in stored.arrays.items() if seen == packed), None):
            stored.copies[name] = twin
        else:
            stored.arrays[name] = packed
    return msgspec.msgpack.encode(stored)


def unpack(data: bytes) -> Transcript:
    stored = msgspec.msgpack.decode(data, type=_Stored)
    packed = stored.arrays | {name: stored.arrays[twin] for name, twin in stored.copies.items()}
    arrays = {
        name: np.broadcast_to(np.frombuffer(buffer, dtype), len(stored.words)).copy()
        for name, (dtype, buffer) in packed.items()
        if name in WORD_ARRAYS
    }
    # One string for each distinct word halves the memory, and the time of a garbage collection.
    distinct: dict[str, str] = {}
    words = list(map(distinct.setdefault, stored.words, stored.words))
    return Transcript(
        stored.name, words, speakers=stored.speakers, cues=stored.cues, language=stored.language, **arrays
    )
