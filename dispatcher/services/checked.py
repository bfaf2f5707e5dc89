"""Which words of a transcript are checked: the one meaning for the dashboard, the language model and the manifest.

A word is checked if the requester typed or approved it, or if a helpful worker heard it and it is not disputed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dispatcher.planning.pieces import Purpose, slot_edges
from dispatcher.quality import believing, trust
from dispatcher.quality.answers import Heard
from dispatcher.quality.kinds import Kind
from dispatcher.quality.trust import Record
from dispatcher.services.change_sets import ChangeSet
from dispatcher.store.tables import Recording
from dispatcher.transcripts import timing
from dispatcher.transcripts.changes import APPLIED, HELD, MACHINES, UNDONE, Change, Nearby, Placed
from dispatcher.transcripts.transcript import Transcript

REQUESTER = "requester"


class Span(NamedTuple):
    start: float
    end: float
    speakers: list[int]
    by: str


@dataclass(frozen=True, eq=False)
class Checked:
    by: NDArray[np.intp]
    """For each slot, an index into `people`, or -1."""
    people: list[str]
    """Workers' ids, and REQUESTER."""
    parts: Sequence[Heard | Change]
    """The answers and the requester's changes that each settle a part of a gap."""

    @property
    def words(self) -> NDArray[np.bool_]:
        return self.by[1::2] >= 0

    @cached_property
    def _parts_by_place(self) -> Nearby[Heard | Change]:
        return Nearby(self.parts)

    def has(self, place: Placed) -> bool:
        """Whether all of an answer's or a change's place is checked."""
        if place.start is not None:
            return any(self._parts_by_place.over(place))
        return bool(self.by[place.first_slot : place.end_slot].min() >= 0)

    def spans(self, draft: Transcript, offset: float) -> Iterator[Span]:
        """In the audio, whose clock `draft` is on."""
        start, end = slot_edges(draft.start, draft.end, np.inf)
        voice = draft.speaker[np.minimum(np.arange(len(self.by)) // 2, len(draft) - 1)]
        for first, stop in timing.runs(self.by.astype(np.int64) * (len(draft.speakers) + 1) + voice + 1):
            if self.by[first] >= 0:
                yield Span(start[first], end[first:stop].max(), [voice[first]], self.people[self.by[first]])
        for part in self.parts:
            voices = draft.speaker[max(part.first_slot // 2 - 1, 0) : part.first_slot // 2 + 1].tolist()
            by = part.worker_id if isinstance(part, Heard) else REQUESTER
            yield Span((part.start or 0) + offset, (part.end or 0) + offset, voices, by)


def of(
    recording: Recording, change_set: ChangeSet, by_worker: Mapping[str, Record], weighed: Sequence[Change]
) -> Checked:
    helpful = [
        answer
        for answer in change_set.answers.get(recording.id, ())
        if by_worker[answer.worker_id].worth > trust.LEAST_WORTH and not change_set.workers[answer.worker_id].stopped
    ]
    nearby = Nearby(helpful)
    rewrote = {change.answer_id for change in weighed if change.kind == Kind.REWRITE}
    refused = {change.answer_id for change in weighed if change.kind == Kind.REWRITE and change.status == UNDONE}

    def settles(answer: Heard) -> bool:
        """The audio disputes an answer that leaves a gross error much as it was."""
        if answer.falls_short or answer.id in refused:
            return False
        if answer.reason != Purpose.GROSS_ERROR.label or answer.id in rewrote or by_worker[answer.worker_id].trusted:
            return True
        return any(other.worker_id != answer.worker_id for other in nearby.over(answer))

    disputed = [change for change in weighed if _is_disputed(change)]
    decided = [change for change in weighed if change.status == APPLIED and change.is_accepted]
    by, people = np.full(2 * recording.words + 1, -1), {REQUESTER: 0}
    parts: list[Heard | Change] = []
    in_dispute = Nearby(change for change in disputed if change.start is not None)
    for answer in filter(settles, helpful):
        if answer.start is None:
            by[answer.first_slot : answer.end_slot] = people.setdefault(answer.worker_id, len(people))
        elif not any(in_dispute.over(answer)):
            parts.append(answer)
    for change in disputed:
        # Words that may be missing from a gap put those on both sides in doubt.
        reach = change.start is None and not change.first_slot % 2
        by[max(change.first_slot - reach, 0) : change.end_slot + reach] = -1
    for change in decided:
        if change.start is None:
            by[change.first_slot : change.end_slot] = people[REQUESTER]
        else:
            parts.append(change)
    return Checked(by, list(people), parts)


def _is_disputed(change: Change) -> bool:
    """Whether a listener's words differ from the transcript's, and nobody has settled which are right."""
    if not change.errors or change.approved or change.implausible or change.status not in (APPLIED, HELD):
        return False
    if change.source in MACHINES:
        return change.status == APPLIED and not any(opinion.agrees for opinion in change.opinions)
    is_outvoted = any(opinion.agrees is False for opinion in change.opinions)
    return believing.is_open(change) or (change.status == HELD and not is_outvoted)
