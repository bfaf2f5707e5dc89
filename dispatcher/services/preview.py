"""Planning straight from drafts, with no store."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dispatcher.planning import error_model, plans
from dispatcher.planning.costs import PRIOR
from dispatcher.planning.pieces import Pieces, concatenate, running_total
from dispatcher.services import describing
from dispatcher.transcripts import vocabulary
from dispatcher.transcripts.transcript import Transcript


class PlannedSegment(NamedTuple):
    recording: str
    first_word: int
    end_word: int
    start: float
    end: float
    text: str
    predicted_seconds: float
    expected_errors: float


def pieces_of(draft: Transcript) -> Pieces:
    """With the errors that the priors expect."""
    described = error_model.describe(describing.words_of(draft, vocabulary.language_of(draft)))
    return describing.pieces_of(draft).with_errors(described.prior_errors())


def end_to_end(drafts: Sequence[Transcript]) -> tuple[Pieces, NDArray[np.int64]]:
    """All the pieces, numbered as a project would number them, and the slot at which each draft begins."""
    first_slots = running_total(np.array([2 * len(draft) + 1 for draft in drafts]))[:-1]
    parts = [pieces_of(draft).at_slot(first) for draft, first in zip(drafts, first_slots, strict=True)]
    return concatenate(parts), first_slots


def plan(drafts: Sequence[Transcript], budget_seconds: float) -> list[PlannedSegment]:
    """What a new worker would be asked, in reading order."""
    pieces, first_slots = end_to_end(drafts)
    segments = plans.plan(pieces, PRIOR.grid(), budget_seconds)
    segments = segments[np.argsort(segments["first_slot"])]
    owners = np.searchsorted(first_slots, segments["first_slot"], "right") - 1
    words = [((segments[edge] - first_slots[owners]) // 2).tolist() for edge in ("first_slot", "end_slot")]
    figures = [segments[name].round(3).tolist() for name in ("start", "end", "predicted_seconds", "expected_errors")]
    return [
        PlannedSegment(drafts[owner].name, first, end, start, stop, drafts[owner].text(first, end), seconds, errors)
        for owner, first, end, start, stop, seconds, errors in zip(owners.tolist(), *words, *figures, strict=True)
    ]
