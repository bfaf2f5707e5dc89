"""Pieces, which the segmenter strings into segments: a word, or a pause worth hearing on its own.

A gap too short to hold a word goes with the word after it. That leaves about a third of the
candidate segments that single slots would make, and every slot can still be bought.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

MAX_WORDS = 20
MAX_AUDIO_SECONDS = 30.0
SHORTEST_PAUSE_SECONDS = 0.25
HELD_BACK_SHARE = 0.25


class Purpose(IntEnum):
    """Why a segment is asked."""

    PLANNED = 0
    CHECK_ALL = 1
    SAMPLE = 2
    SECOND_OPINION = 3
    GROSS_ERROR = 4

    @property
    def label(self) -> str:
        return self.name.lower()


SEGMENT = np.dtype(
    [
        ("first_slot", "i8"),
        ("end_slot", "i8"),
        ("start", "f8"),
        ("end", "f8"),
        ("words", "i4"),
        ("expected_errors", "f8"),
        ("predicted_seconds", "f8"),
        ("purpose", "u1"),
    ]
)
Segments = NDArray[Any]
"""An array of `SEGMENT` records."""
NO_SEGMENTS = np.zeros(0, SEGMENT)


@dataclass(frozen=True, eq=False)
class Pieces:
    first_slot: NDArray[np.int64]
    end_slot: NDArray[np.int64]
    start: NDArray[np.float64]
    end: NDArray[np.float64]
    words: NDArray[np.int8]
    """1 for a word and 0 for a pause. For speech that has no words, as many as are expected."""
    errors: NDArray[np.floating]
    gain: NDArray[np.floating]
    """The errors that are expected to go, net, if it is bought."""
    priority: NDArray[np.float32]
    """What one of its errors is worth."""
    joins: NDArray[np.bool_]
    """Whether it may share a segment with the piece before it."""
    required: NDArray[np.bool_]
    """Whether it is to be checked whatever it yields."""
    gross: NDArray[np.bool_]
    """Whether it is part of a gross error. That is required for as long as any errors are expected in it."""

    def __len__(self) -> int:
        return len(self.words)

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return self.at(np.flatnonzero(keep))

    def at(self, index: NDArray[np.intp]) -> Self:
        """The pieces at these rising indices. No segment will bridge one that was left out."""
        kept = {field.name: getattr(self, field.name)[index] for field in fields(self)}
        kept["joins"][1:] &= np.diff(index) == 1
        kept["joins"][:1] = False
        return type(self)(**kept)

    def outside(self, taken: NDArray[np.bool_]) -> Self:
        """The pieces that have no slot marked in `taken`."""
        return self.where(~(taken[self.first_slot] | taken[self.end_slot - 1]))

    def in_whole_phrases(self, first_words: NDArray[np.integer]) -> Self:
        """One recording's pieces, all required, and cut only where a phrase begins."""
        opens_phrase = np.isin(self.first_slot, 2 * first_words)
        return replace(self, joins=self.joins & ~opens_phrase, required=np.ones(len(self), bool))

    def with_errors(self, per_slot: NDArray[np.floating]) -> Self:
        running = running_total(per_slot.astype(np.float64))
        errors = running[self.end_slot] - running[self.first_slot]
        return replace(self, errors=errors, gain=errors, required=np.where(self.gross, errors > 0, self.required))

    def as_mended_by(self, fix: float, spoil: float) -> Self:
        """For a worker who fixes this share of the errors, and spoils this share of the right words."""
        fixed, spoiled = fix * (1 - spoil) * self.errors, spoil * np.maximum(self.words - self.errors, 0)
        # Where they would do more harm than good, their changes are held back, but still show where to look.
        return replace(self, gain=np.maximum(fixed - spoiled, HELD_BACK_SHARE * fixed))

    @property
    def utility(self) -> NDArray[np.float64]:
        return np.multiply(self.gain, self.priority, dtype=np.float64)

    def at_slot(self, offset: int) -> Self:
        return replace(self, first_slot=self.first_slot + offset, end_slot=self.end_slot + offset)

    def runs(self, also_cut_at: NDArray[np.bool_] | bool = False) -> Segments:
        """Segments that are as long as they can be."""
        edges = np.append(np.flatnonzero(~self.joins | also_cut_at), len(self))
        return self.segments(edges[:-1], edges[1:])

    def segments(self, first: NDArray[np.integer], end: NDArray[np.integer]) -> Segments:
        """Describe half-open ranges of pieces. Their `predicted_seconds` are left at zero."""

        def total(values: NDArray[Any]) -> NDArray[Any]:
            running = running_total(values)
            return running[end] - running[first]

        segments = np.zeros(len(first), SEGMENT)
        segments["first_slot"], segments["end_slot"] = self.first_slot[first], self.end_slot[end - 1]
        segments["start"], segments["end"] = self.start[first], self.end[end - 1]
        segments["words"] = total(self.words)
        segments["expected_errors"] = total(self.errors)
        return segments


def running_total(values: NDArray[Any]) -> NDArray[Any]:
    """Sums of the first 0, 1, ..., n values, so that any range's sum is one subtraction."""
    return np.concatenate(([0], np.cumsum(values)))


def slot_edges(
    start: NDArray[np.float64], end: NDArray[np.float64], duration: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """When each of a recording's 2n + 1 slots starts and ends. Where voices overlap, the gap is empty."""
    spoken_until = np.concatenate(([0.0], np.maximum.accumulate(end)))
    slot_start, slot_end = np.empty((2, 2 * len(start) + 1))
    slot_start[1::2], slot_end[1::2] = start, end
    slot_end[::2] = np.append(start, max(duration, spoken_until[-1]))
    slot_start[::2] = np.minimum(spoken_until, slot_end[::2])
    return slot_start, slot_end


def cut_pieces(
    start: NDArray[np.float64],
    end: NDArray[np.float64],
    speaker: NDArray[np.integer],
    duration: float = 0.0,
    priority: float = 1.0,
) -> Pieces:
    """The pieces of one recording, from its words. They have no errors yet."""
    slot_start, slot_end = slot_edges(start, end, duration)
    slots = len(slot_start)
    gap_seconds = (slot_end - slot_start)[::2]

    opens_piece = np.ones(slots, bool)
    opens_piece[1::2] = gap_seconds[:-1] >= SHORTEST_PAUSE_SECONDS
    first_slot = np.flatnonzero(opens_piece)
    end_slot = np.append(first_slot[1:], slots)
    words = end_slot // 2 - first_slot // 2
    voice = speaker[np.minimum(first_slot // 2, len(speaker) - 1)]
    pieces = Pieces(
        first_slot=first_slot,
        end_slot=end_slot,
        start=slot_start[first_slot],
        end=slot_end[end_slot - 1],
        words=words.astype(np.int8),
        errors=np.zeros(len(words), np.float32),
        gain=np.zeros(len(words), np.float32),
        priority=np.full(len(words), priority, np.float32),
        joins=np.append(False, voice[1:] == voice[:-1]),
        required=np.zeros(len(words), bool),
        gross=np.zeros(len(words), bool),
    )
    seconds = pieces.end - pieces.start
    return pieces.where((words > 0) | ((seconds >= SHORTEST_PAUSE_SECONDS) & (seconds <= MAX_AUDIO_SECONDS)))


def gap_parts(
    first_slot: int, start: NDArray[np.float64], end: NDArray[np.float64], words: NDArray[np.float64], priority: float
) -> Pieces:
    """Speech that has no words, as a piece for each part."""
    slots, no = first_slot + np.arange(len(start)), np.zeros(len(start), bool)
    zeros, worth = np.zeros(len(start), np.float32), np.full(len(start), priority, np.float32)
    counts = np.minimum(np.rint(words), MAX_WORDS).astype(np.int8)
    return Pieces(slots, slots + 1, start, end, counts, zeros, zeros, worth, joins=no, required=~no, gross=~no)


def concatenate(parts: Sequence[Pieces]) -> Pieces:
    return Pieces(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Pieces)))


def indices_between(first: NDArray[np.integer], end: NDArray[np.integer]) -> NDArray[np.intp]:
    """The ranges' indices, one range after another."""
    before = running_total(end - first)
    return np.repeat(first - before[:-1], end - first) + np.arange(before[-1])
