"""What the project's job stores on each recording: how much of it is checked, and what is unresolved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dispatcher.planning.pieces import slot_edges
from dispatcher.quality import settling
from dispatcher.screening.gross_errors import GrossError, Kind
from dispatcher.services.assessing import Assessment
from dispatcher.services.mending import State
from dispatcher.services.unresolved import KINDS, UNCHECKED, UNCLEAR, Place
from dispatcher.store.tables import Recording
from dispatcher.transcripts.changes import APPLIED, HELD, Source
from dispatcher.transcripts.transcript import Transcript


def columns(recording: Recording, draft: Transcript, states: Sequence[State], assessment: Assessment) -> dict[str, Any]:
    checked, removed = assessment.covered[recording.id].words, np.zeros(recording.words, bool)
    for change in assessment.weighed.get(recording.id, ()):
        if change.source == Source.AUDIO and change.status == APPLIED:
            removed[change.first_word : change.end_word] = True
    unmended = [state.error for state in states if state.is_unresolved]
    places = _places(recording, draft, unmended, int(np.sum(~checked & ~removed)), assessment)
    filled = sum(s.error.spoken_words for s in states if s.error.kind == Kind.MISSING_WORDS and not s.is_unresolved)
    checked_words = np.sum(checked & ~removed) + filled
    is_unheard = not checked_words and any(place.kind == UNCLEAR for place in places)
    return {
        "unresolved": list(map(list, places)),
        "concerns": _summed_up(places),
        "hidden_error_rate": assessment.change_set.hidden.get(recording.id, 0.0),
        "incomplete": any(state.lacks_words for state in states) or is_unheard,
        "checked_share": round(float(checked_words / (spoken_words(recording, states) - removed.sum())), 4),
    }


def spoken_words(recording: Recording, states: Sequence[State]) -> float:
    """With those that the draft lacks."""
    return recording.words + sum(s.error.spoken_words for s in states if s.error.kind == Kind.MISSING_WORDS)


def _places(
    recording: Recording, draft: Transcript, unmended: Sequence[GrossError], unchecked: int, assessment: Assessment
) -> list[Place]:
    covered = assessment.covered[recording.id]
    places = [Place(error.kind.value, error.start, error.end) for error in unmended]
    if unclear := [a for a in assessment.change_set.void.get(recording.id, ()) if a.unclear and not a.misheard]:
        start, end = slot_edges(draft.start, draft.end, recording.seconds)
        for answer in unclear:
            span = float(start[answer.first_slot]), float(end[answer.end_slot - 1])
            if answer.start is not None and answer.end is not None:
                span = answer.start + recording.offset_seconds, answer.end + recording.offset_seconds
            words = covered.words[answer.first_slot // 2 : answer.end_slot // 2]
            if not (words.all() if len(words) else covered.has(answer)):
                places.append(Place(UNCLEAR, round(span[0], 3), round(span[1], 3)))
    weighed = assessment.weighed.get(recording.id, ())
    held = len(settling.places(change for change in weighed if change.status == HELD and change.worker_id))
    counts = Place(HELD, number=held), Place(UNCHECKED, number=unchecked)
    return [*_joined(places), *(place for place in counts if place.number)]


def _summed_up(places: Sequence[Place]) -> list[str]:
    """A sentence for each kind that has places."""
    counts, seconds = Counter[str](), dict.fromkeys(KINDS, 0.0)
    for kind, start, end, _ in places:
        if start is not None and end is not None:
            counts[kind], seconds[kind] = counts[kind] + 1, seconds[kind] + end - start
    return [
        f"In {counts[kind]:,} place{'s' * (counts[kind] > 1)} ({max(seconds[kind], 1):,.0f} s): {name}."
        for kind, name in KINDS.items()
        if counts[kind]
    ]


def _joined(places: Sequence[Place]) -> Iterator[Place]:
    """Those of one kind that touch are one."""
    last = None
    for place in sorted(places):
        if last and last.kind == place.kind and (place.start or 0) <= (last.end or 0):
            last = last._replace(end=max(last.end or 0, place.end or 0))
            continue
        if last:
            yield last
        last = place
    if last:
        yield last
