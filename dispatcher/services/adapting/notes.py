"""What machines have to say about a stretch, kept with the deep plan so that leasing asks the store nothing more."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import msgspec
import numpy as np

from dispatcher.services import plan_store
from dispatcher.services.believing import APPLIED, HELD, Weighed
from dispatcher.store.tables import MACHINES, Recording, Segment

SUGGESTED_FROM = 0.2
MOST_SUGGESTIONS, MOST_TERMS = 3, 5
TERM = "term"

Note = tuple[str, int, int, int, str, float]
"""Its kind, then the id, first slot, end slot, text and chance of the change."""


def arrays(
    recordings: Sequence[Recording], weighed: Mapping[str, Sequence[Weighed]], adapted: Mapping[str, plan_store.Arrays]
) -> plan_store.Arrays:
    notes: list[tuple[int, Note]] = []
    for recording in recordings:
        own: list[Note] = [
            (item.status, change.id, change.first_slot, change.end_slot, change.text, round(item.chance, 2))
            for item in weighed.get(recording.id, ())
            if (change := item.change).source in MACHINES
            and (item.status == APPLIED or (item.status == HELD and item.chance >= SUGGESTED_FROM))
        ]
        if found := adapted.get(recording.id):
            places = zip(found["term_words"].tolist(), found["terms"].tolist(), strict=True)
            own += [(TERM, 0, 2 * word + 1, 2 * word + 2, term, 1.0) for word, term in places]
        notes += [(recording.first_slot + note[2], note) for note in own]
    notes.sort()
    packed = [msgspec.msgpack.encode(note) for _, note in notes]
    return {
        "note_slots": np.array([slot for slot, _ in notes], np.int64),
        "note_edges": np.cumsum([0, *map(len, packed)]),
        "notes": np.frombuffer(b"".join(packed), np.uint8),
    }


def put_on(segment: Segment, recording: Recording, plan: plan_store.Arrays) -> None:
    """Those that lie wholly within the segment."""
    span = recording.first_slot + segment.first_slot, recording.first_slot + segment.end_slot
    first, end = np.searchsorted(plan["note_slots"], span)
    edges = plan["note_edges"][first : end + 1].tolist()
    notes = [msgspec.msgpack.decode(plan["notes"][at:until].data) for at, until in pairwise(edges)]
    notes = [note for note in notes if note[3] <= segment.end_slot]
    notes = notes if segment.part_slot is None else []
    segment.applied = [note[1:5] for note in notes if note[0] == APPLIED]
    likeliest = sorted((note for note in notes if note[0] == HELD), key=lambda note: -note[5])
    segment.suggested = list({(*note[2:4], note[4].lower()): note[1:5] for note in likeliest}.values())[
        :MOST_SUGGESTIONS
    ]
    segment.terms = list(dict.fromkeys(note[4] for note in notes if note[0] == TERM))[:MOST_TERMS]
