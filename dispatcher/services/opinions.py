"""What the other people who heard a place made of a change there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import product
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from dispatcher.adaptation import endings, spelling
from dispatcher.quality import weighing
from dispatcher.store.tables import MACHINES, Source
from dispatcher.transcripts import normalising, tokens
from dispatcher.transcripts.changes import overlap

BUCKET_SLOTS = 64
SAME_BY_EAR = 0.85

AnyRow = Any
"""An answer or a change, with the columns that `believing.hear` reads."""


class Way(Enum):
    TYPED = auto()
    """They started from the draft."""
    GIVEN = auto()
    """The text that they were shown had the change in it."""
    BY_EAR = auto()
    """They spelled a term as it sounds. Strangers cannot know how a name is written."""


class Opinion(NamedTuple):
    worker_id: str
    agrees: bool | None
    """Whether they ended with the change's words, with the draft's, or (None) with neither."""
    way: Way = Way.TYPED


class Nearby:
    """Answers or changes, to be found by their place."""

    def __init__(self, rows: Iterable[AnyRow]) -> None:
        self._by_bucket: dict[int, list[AnyRow]] = defaultdict(list)
        for row in rows:
            for bucket in self._buckets(row):
                self._by_bucket[bucket].append(row)

    def over(self, place: AnyRow) -> Iterator[AnyRow]:
        """Those that overlap it, each once."""
        for bucket in self._buckets(place):
            for row in self._by_bucket.get(bucket, ()):
                if overlap(row, place) and bucket == max(row.first_slot, place.first_slot) // BUCKET_SLOTS:
                    yield row

    @staticmethod
    def _buckets(row: AnyRow) -> range:
        return range(row.first_slot // BUCKET_SLOTS, (row.end_slot - 1) // BUCKET_SLOTS + 1)


def gather(changes: Sequence[AnyRow], answers: Sequence[AnyRow], checked: bool) -> Iterator[Sequence[Opinion]]:
    """For each of a recording's changes. Where answers are not `checked`, only a machine's are put to others."""
    near, made_by = Nearby(answers), defaultdict(list)
    in_grey = defaultdict(list)
    for change in changes:
        made_by[change.answer_id].append(change)
        if checked and change.in_context and change.errors and not (change.implausible or change.misheard):
            in_grey[change.first_slot, change.end_slot].append(change)
    for change in changes:
        first, end, author = change.first_slot, change.end_slot, change.worker_id
        yield [
            _opinion(change, answer, made_by[answer.id], checked)
            for answer in near.over(change)
            if answer.first_slot <= first and end <= answer.end_slot and answer.worker_id != author
            if change.source in MACHINES or (change.errors and checked)
        ] + [
            # The grey context shows the draft, so whoever respells a name there has not seen the term that applies.
            Opinion(other.worker_id, True, Way.BY_EAR)
            for other in in_grey.get((first, end), ())
            if change.source == Source.GLOSSARY and change.errors and change.plausibility > weighing.MARGIN
            if _sounds_like(change, other.text)
        ]


def _opinion(change: AnyRow, answer: AnyRow, made: Sequence[AnyRow], checked: bool) -> Opinion:
    theirs = [other for other in made if (other.errors or not change.errors) and overlap(other, change)]
    here = [
        other.text for other in theirs if (other.first_slot, other.end_slot) == (change.first_slot, change.end_slot)
    ]
    same = any(_says(change, text) for text in here)
    # A worker who saw a doubtful term suggested, and typed something else, has chosen.
    binding = change.plausibility > weighing.OPEN_TO or change.created_at > answer.created_at
    if (
        checked
        and change.errors
        and change.source == Source.GLOSSARY
        and binding
        and not same
        and any(_sounds_like(change, t) for t in here)
    ):
        return Opinion(answer.worker_id, True, Way.BY_EAR)
    for key, kept, _, _ in answer.verdicts:
        if key == change.id:
            return Opinion(answer.worker_id, kept, Way.GIVEN)
    # Whoever left another change standing here has not kept the draft.
    kept_other = any(
        kept and first < change.end_slot and change.first_slot < end for _, kept, first, end in answer.verdicts
    )
    return Opinion(answer.worker_id, same if same or not (theirs or kept_other) else None)


def _says(change: AnyRow, text: str) -> bool:
    """Spacing is only style, except to a change that is nothing else."""
    if not change.errors:
        return normalising.spoken(text)[1] == normalising.spoken(change.text)[1]
    return text == change.text or not normalising.errors_between(text, change.text)


def _sounds_like(change: AnyRow, text: str) -> bool:
    """A plural or a possessive is something that they heard, and no misspelling."""
    typed, term = tokens.split(text), tokens.split(change.text)
    if any(endings.are_forms(*pair, "en") for pair in product(typed, term)):
        return False
    return Indel.normalized_similarity(spelling.sounds(typed), spelling.sounds(term)) >= SAME_BY_EAR
