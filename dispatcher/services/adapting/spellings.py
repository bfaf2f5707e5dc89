"""The terms that may be said in each stretch, kept with the deep plan for the workers who will need their spelling."""

from collections.abc import Mapping, Sequence

import numpy as np

from dispatcher.services import plan_store
from dispatcher.store.tables import Recording, Segment

MOST_TERMS = 5


def arrays(recordings: Sequence[Recording], adapted: Mapping[str, plan_store.Arrays]) -> plan_store.Arrays:
    places = sorted(
        (recording.first_slot + 2 * word + 1, term)
        for recording in recordings
        if (found := adapted.get(recording.id))
        for word, term in zip(found["term_words"].tolist(), found["terms"].tolist(), strict=True)
    )
    terms, numbers = np.unique(np.array([term for _, term in places], str), return_inverse=True)
    return {"term_slots": np.array([slot for slot, _ in places], np.int64), "term_numbers": numbers, "terms": terms}


def of_segment(segment: Segment, recording: Recording, plan: plan_store.Arrays) -> list[str]:
    span = recording.first_slot + segment.first_slot, recording.first_slot + segment.end_slot
    numbers = plan["term_numbers"][slice(*np.searchsorted(plan["term_slots"], span))]
    return list(dict.fromkeys(plan["terms"][numbers].tolist()))[:MOST_TERMS]
