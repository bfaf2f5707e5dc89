"""How far a recording's gross errors have been mended, and what is still to be gained from each."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dispatcher.quality.kinds import Kind as ChangeKind
from dispatcher.screening.gross_errors import FOR_LISTENERS, GrossError, Kind
from dispatcher.services.assessing import Assessment
from dispatcher.store.tables import Recording
from dispatcher.transcripts import tokens
from dispatcher.transcripts.changes import APPLIED, Change, Nearby, Source

WRONG_SHARE = 0.9
"""Of what is expected in a gross error, since a few turn out to be none."""
FILLED_SHARE = 0.4
WORDLESS = Kind.MISSING_WORDS, Kind.TOO_FEW_WORDS, Kind.BEFORE_DRAFT
SURE_WORDS = 5
"""Less speech than this may be a cough or a laugh."""


class State(NamedTuple):
    error: GrossError
    slots: NDArray[np.intp]
    """In the project's numbering: its words, or the slot of its part."""
    to_hear: NDArray[np.bool_]
    """For each of those, whether a listener is still wanted."""
    left: float
    """The errors that are expected to remain."""
    is_unresolved: bool
    is_untried: bool
    lacks_words: bool
    """It is speech that still has no words."""

    @property
    def errors_per_slot(self) -> float:
        return WRONG_SHARE * self.error.errors / max(len(self.slots), 1)


def states(recording: Recording, gross: Sequence[GrossError], assessment: Assessment) -> list[State]:
    if not gross:
        return []
    change_set, covered, offset = assessment.change_set, assessment.covered[recording.id], recording.offset_seconds
    applied = Nearby(change for change in assessment.weighed.get(recording.id, ()) if change.status == APPLIED)
    void = (answer for answer in change_set.void.get(recording.id, ()) if answer.unclear and not answer.misheard)
    tried = Nearby([*change_set.answers.get(recording.id, ()), *void])
    found, part_slots = [], count(recording.first_part_slot)
    for error in gross:
        if error.first_word < error.end_word:
            place = Change(2 * error.first_word + 1, 2 * error.end_word, "")
            own = np.arange(place.first_slot, place.end_slot, 2)
            slots, unchecked = recording.first_slot + own, covered.by[own] < 0
        else:
            place = Change(2 * error.first_word, 2 * error.first_word + 1, "", error.start - offset, error.end - offset)
            slots = np.array([next(part_slots)] if error.kind == Kind.MISSING_WORDS else [], np.intp)
            unchecked = np.full(len(slots), not covered.has(place))
        there = list(applied.over(place))
        edits = [change for change in there if change.source == Source.REQUESTER]
        unasked = [(start, end) for start, end in recording.unasked if start < error.end and error.start < end]
        is_waived = any(start <= error.start and error.end <= end for start, end in unasked)
        to_hear = unchecked & (error.kind in FOR_LISTENERS) & (not unasked)
        share = float(unchecked.mean()) if len(slots) else 1.0
        if place.start is not None and edits:
            # An edit overrules whatever workers would add in its range, although it may have been about other words.
            to_hear[:], share = False, float(not any(_fills(edit, error) for edit in edits))
        short = {answer.id for answer in tried.over(place) if answer.falls_short}
        rewrites = [change for change in there if change.kind == ChangeKind.REWRITE and change.answer_id not in short]
        if rewrites:
            # What its worker has missed.
            left = error.errors * (1 - max(assessment.by_worker[c.worker_id].fix for c in rewrites if c.worker_id))
        else:
            left = WRONG_SHARE * error.errors * share * (error.kind in FOR_LISTENERS)
        is_unresolved = share > 0 and not is_waived and error.kind != Kind.INVENTED
        is_untried = bool(to_hear.any()) and not any(tried.over(place))
        is_wordless = error.kind in WORDLESS and error.spoken_words >= SURE_WORDS
        lacks_words = is_unresolved and not rewrites and (is_wordless or bool(short))
        found.append(State(error, slots, to_hear, left, is_unresolved, is_untried, lacks_words))
    return found


def _fills(edit: Change, error: GrossError) -> bool:
    added = len(tokens.split(edit.text)) - (edit.end_slot // 2 - edit.first_slot // 2)
    return edit.start is not None or added >= FILLED_SHARE * error.spoken_words
