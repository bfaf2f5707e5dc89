"""Telling a recording that is at fault from workers who are poor, by how the same people do on other recordings.

A draft can be far worse than it looks, and then it has hidden errors. Or the audio is not its own, and it is blamed.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from scipy.special import bdtrc
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.planning.pieces import Purpose
from dispatcher.quality import evidence
from dispatcher.services import claims
from dispatcher.store.tables import Answer, Project, Recording, Segment, Worker

CAUSE = "workers who do well on other recordings hear other words than the draft's throughout this one"
# Only words that looked right count, since a garbled passage usually looks it.
LOOKS_RIGHT_BELOW = 0.3
WHOLESALE_SHARE, AGREEING_SHARE = 0.75, 0.5
WORDS_TO_TELL, ANSWERS_TO_TELL, ANSWERS_FROM_ONE = 6, 2, 10
MOST_AGREEING_ANSWERS = 0.1
# A witness changes at most so large a share of so many words on the other recordings.
WITNESS_SHARE, WITNESS_WORDS = 0.15, 15
LEAST_HIDDEN, SIGNIFICANCE = 0.15, 0.001


class _Heard(NamedTuple):
    """The words that looked right in one answer."""

    answer_id: int
    recording_id: str
    words: int
    changed: int


class Verdicts(NamedTuple):
    blamed: list[str]
    """The recordings that several people, or one at length, disagree with wholesale."""
    hidden: dict[str, float]
    """By recording, the share of words that are wrong although they look right, where that is large."""


def judge(answers: Mapping[str, Sequence[Any]], overridden: Collection[str]) -> Verdicts:
    """`answers` are by recording. The requester has said of the `overridden` ones that their audio is right."""
    by_worker = _by_worker(answer for own in answers.values() for answer in own)
    listeners: dict[str, list[_Heard]] = defaultdict(list)
    accusers, witnesses = defaultdict(list), defaultdict(list)
    for own in by_worker.values():
        for key in _wholesale(own):
            accusers[key].append(own[key])
        # Somebody who changes nothing anywhere agrees with every draft.
        if any(one.changed for heard in own.values() for one in heard):
            for key, heard in own.items():
                listeners[key] += heard
            for key, usual in _witnessed(own):
                witnesses[key].append((own[key], usual))
    blamed = [
        key
        for key, theirs in accusers.items()
        if len(theirs) > 1 or len(theirs[0]) >= ANSWERS_FROM_ONE
        if sum(map(_agrees, listeners[key])) <= MOST_AGREEING_ANSWERS * len(listeners[key])
    ]
    rates = {key: _hidden_rate(theirs) for key, theirs in witnesses.items()}
    # What is typed for another recording's audio must not be believed while the blame is pending.
    hidden = {key: rate for key, rate in rates.items() if rate and (rate < WHOLESALE_SHARE or key in overridden)}
    return Verdicts(blamed, hidden)


def is_excused(session: Session, worker: Worker) -> bool:
    """Whether a poor record may be the fault of one recording, before the project's job has judged that."""
    query = select(Answer.id, Answer.worker_id, Answer.slot_errors, Segment.recording_id, Segment.reason)
    query = query.add_columns(Segment.first_slot, Segment.prior_doubt).join_from(Answer, Segment)
    rows = session.execute(
        query.where(Answer.worker_id == worker.id, ~Answer.replaced, ~Answer.unclear, ~Answer.implausible)
    )
    own = _by_worker(rows)[worker.id]
    return bool(_wholesale(own)) or any(_hidden_rate([(own[key], usual)]) for key, usual in _witnessed(own))


def excused_evidence(
    session: Session, project: Project, hidden: Collection[str]
) -> Iterator[tuple[str, evidence.Tally]]:
    """By worker's id, what is to be taken off their records. No recording excuses an implausible answer."""
    query = select(Answer.worker_id, Answer.evidence, claims.MISHEARD).join_from(Answer, Segment).join(Recording)
    query = query.where(Recording.project_id == project.id, ~Answer.replaced, ~Answer.implausible)
    for key, tally, misheard in session.execute(query.where(claims.MISHEARD | Recording.id.in_(hidden))):
        yield key, tally if misheard else evidence.against_the_draft(tally)


def _by_worker(answers: Iterable[Any]) -> dict[str, dict[str, list[_Heard]]]:
    """And then by recording."""
    found: dict[str, dict[str, list[_Heard]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        words = slice(1 - answer.first_slot % 2, None, 2)
        errors = answer.slot_errors[words][answer.prior_doubt[words] < LOOKS_RIGHT_BELOW]
        if len(errors) and answer.reason != Purpose.GROSS_ERROR.label:
            heard = _Heard(answer.id, answer.recording_id, len(errors), round(float(errors.sum())))
            found[answer.worker_id][answer.recording_id].append(heard)
    return found


def _totals(heard: Collection[_Heard]) -> tuple[int, int]:
    return sum(one.words for one in heard), sum(one.changed for one in heard)


def _agrees(heard: _Heard) -> bool:
    return heard.words > 2 and heard.changed < AGREEING_SHARE * heard.words


def _wholesale(own: Mapping[str, Sequence[_Heard]]) -> list[str]:
    """The recordings that a worker disagrees with wholesale, if they do well on the rest."""
    found = [
        key
        for key, heard in own.items()
        for words, changed in [_totals(heard)]
        if len(heard) >= ANSWERS_TO_TELL and words >= WORDS_TO_TELL and changed >= WHOLESALE_SHARE * words
    ]
    words, changed = _totals([one for key in own.keys() - found for one in own[key]] if found else [])
    return found if words >= WORDS_TO_TELL and changed <= AGREEING_SHARE * words else []


def _witnessed(own: Mapping[str, Sequence[_Heard]]) -> Iterator[tuple[str, float]]:
    """The recordings that a worker is a witness for, each with the share that they change on the others.

    Only answers since they first heard it count. Or somebody who had turned careless would seem to do well elsewhere.
    """
    words = changed = 0
    later: dict[str, tuple[int, int]] = {}
    usual: dict[str, tuple[int, int]] = {}
    for one in sorted((one for heard in own.values() for one in heard), reverse=True):
        here = later.get(one.recording_id, (0, 0))
        usual[one.recording_id] = words - here[0], changed - here[1]
        later[one.recording_id] = here[0] + one.words, here[1] + one.changed
        words, changed = words + one.words, changed + one.changed
    for key, (words, changed) in usual.items():
        if words >= WITNESS_WORDS and changed <= WITNESS_SHARE * words:
            yield key, (changed + 1) / (words + 2)


def _hidden_rate(witnesses: Sequence[tuple[Sequence[_Heard], float]]) -> float:
    """0 unless they change clearly more here than they usually do."""
    words, changed = _totals([one for heard, _ in witnesses for one in heard])
    usual = sum(_totals(heard)[0] * share for heard, share in witnesses) / words
    rate = round(min(changed / words, 1.0) - usual, 2)
    return rate if rate >= LEAST_HIDDEN and bdtrc(min(changed, words) - 1, words, usual) < SIGNIFICANCE else 0.0
