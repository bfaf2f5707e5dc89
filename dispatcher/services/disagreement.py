"""Telling a recording whose audio is not its draft's from workers who are poor."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.planning.pieces import Purpose
from dispatcher.quality.evidence import Tally
from dispatcher.services import claims
from dispatcher.store.tables import Answer, Project, Recording, Segment, Worker

CAUSE = "workers who do well on other recordings hear other words than the draft's throughout this one"
# Only words that looked right count, since a garbled passage usually looks it.
LOOKS_RIGHT_BELOW = 0.3
WHOLESALE_SHARE, AGREEING_SHARE = 0.75, 0.5
WORDS_TO_TELL, ANSWERS_TO_TELL, ANSWERS_FROM_ONE = 6, 2, 10
MOST_AGREEING_ANSWERS = 0.1


@dataclass
class _Heard:
    """One worker's answers on one recording."""

    words: int = 0
    changed: float = 0.0
    answers: int = 0
    agreeing: int = 0

    @property
    def is_wholesale(self) -> bool:
        enough = self.words >= WORDS_TO_TELL and self.answers >= ANSWERS_TO_TELL
        return enough and self.changed >= WHOLESALE_SHARE * self.words


def blamed(answers: Mapping[str, Sequence[Any]]) -> list[str]:
    """The recordings that several people, or one at length, disagree with wholesale while doing well on others."""
    by_worker = _by_worker(answer for own in answers.values() for answer in own)
    accusers = defaultdict(list)
    for own in by_worker.values():
        for key in _doubted(own):
            accusers[key].append(own[key])
    found = []
    for key, theirs in accusers.items():
        # Somebody who changes nothing anywhere agrees with every draft.
        heard = [own[key] for own in by_worker.values() if key in own and any(h.changed for h in own.values())]
        agreeing = sum(h.agreeing for h in heard) / sum(h.answers for h in heard)
        if (len(theirs) > 1 or theirs[0].answers >= ANSWERS_FROM_ONE) and agreeing <= MOST_AGREEING_ANSWERS:
            found.append(key)
    return found


def is_excused(session: Session, worker: Worker) -> bool:
    """Whether a poor record may be the fault of one recording, before that has been blamed."""
    query = select(Answer.worker_id, Answer.slot_errors, Segment.recording_id, Segment.reason)
    query = query.add_columns(Segment.first_slot, Segment.prior_doubt).join_from(Answer, Segment)
    rows = session.execute(
        query.where(Answer.worker_id == worker.id, ~Answer.replaced, ~Answer.unclear, ~Answer.implausible)
    )
    return bool(_doubted(_by_worker(rows)[worker.id]))


def misheard_evidence(session: Session, project: Project) -> Iterator[tuple[str, Tally]]:
    """By worker's id, what is to be taken off their records. No audio excuses an implausible answer."""
    query = select(Answer.worker_id, Answer.evidence).join_from(Answer, Segment).join(Recording)
    query = query.where(Recording.project_id == project.id, claims.MISHEARD, ~Answer.replaced, ~Answer.implausible)
    return ((key, counts) for key, counts in session.execute(query))


def _by_worker(answers: Iterable[Any]) -> dict[str, dict[str, _Heard]]:
    found: dict[str, dict[str, _Heard]] = defaultdict(lambda: defaultdict(_Heard))
    for answer in answers:
        words = slice(1 - answer.first_slot % 2, None, 2)
        errors = answer.slot_errors[words][answer.prior_doubt[words] < LOOKS_RIGHT_BELOW]
        if len(errors) and answer.reason != Purpose.GROSS_ERROR.label:
            heard, changed = found[answer.worker_id][answer.recording_id], float(errors.sum())
            heard.words, heard.changed, heard.answers = (
                heard.words + len(errors),
                heard.changed + changed,
                heard.answers + 1,
            )
            heard.agreeing += len(errors) > 2 and changed < AGREEING_SHARE * len(errors)
    return found


def _doubted(own: Mapping[str, _Heard]) -> list[str]:
    """The recordings that a worker disagrees with wholesale, if they do well on the rest."""
    rest = [heard for heard in own.values() if not heard.is_wholesale]
    words, changed = sum(heard.words for heard in rest), sum(heard.changed for heard in rest)
    does_well = words >= WORDS_TO_TELL and changed <= AGREEING_SHARE * words
    return [key for key, heard in own.items() if heard.is_wholesale and does_well]
