"""Telling a recording that is at fault from workers who are poor.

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
from dispatcher.quality.answers import Heard
from dispatcher.quality.evidence import LOOKS_RIGHT_BELOW
from dispatcher.services import claims
from dispatcher.store.tables import Answer, Project, Recording, Segment, Worker
from dispatcher.transcripts.changes import Change

CAUSE = "workers hear other words than the draft's throughout, so the audio may be another recording's"
WHOLESALE_SHARE, AGREEING_SHARE = 0.75, 0.5
WORDS_TO_TELL, ANSWERS_TO_TELL, ANSWERS_FROM_ONE = 6, 2, 10
MOST_AGREEING_ANSWERS = 0.1
# Of the words that look right, the share that people change in a sound draft, and the least in a poor one.
USUAL_SHARE, POOR_SHARE, SIGNIFICANCE = 0.04, 0.12, 0.001
CONVINCING_COHERENCE, CONVINCING_AGREEMENTS = 12.0, 8
JUNK_COHERENCE = -1.5
"""For each changed word."""


class _Counts(NamedTuple):
    """Of some answers, counting only the words that looked right, since a garbled passage usually looks it."""

    answers: int = 0
    agreeing: int = 0
    words: int = 0
    changed: int = 0
    coherence: float = 0.0

    @property
    def is_wholesale(self) -> bool:
        enough = self.words >= WORDS_TO_TELL and self.answers >= ANSWERS_TO_TELL
        return enough and self.changed >= WHOLESALE_SHARE * self.words

    @property
    def excess_share(self) -> float:
        """0 unless clearly more were changed than in a sound draft."""
        changed = min(self.changed, self.words)
        is_clear = changed > POOR_SHARE * self.words and bdtrc(changed - 1, self.words, USUAL_SHARE) < SIGNIFICANCE
        return round(changed / self.words - USUAL_SHARE, 2) if is_clear else 0.0


class Faults(NamedTuple):
    blamed: set[str]
    """The recordings that people disagree with wholesale."""
    hidden: dict[str, float]
    """By recording, the share of words that are wrong although they look right, where that is large."""


def faults(
    answers: Mapping[str, Sequence[Heard]],
    workers: Mapping[str, Worker],
    weighed: Mapping[str, Sequence[Change]],
    overridden: Collection[str],
) -> Faults:
    """`answers` and `weighed` changes are by recording. The requester has said that the `overridden` ones fit."""
    by_worker = _by_worker(answer for own in answers.values() for answer in own)
    listeners = defaultdict(list)
    for worker_id, own in by_worker.items():
        for key, heard in own.items():
            worker = workers[worker_id]
            # Whoever was dismissed over this very recording may have been wronged, unless they paste.
            may_be_wronged = (heard.coherence > 0 or heard.is_wholesale) and not worker.evidence[evidence.IMPLAUSIBLE]
            if not worker.stopped or may_be_wronged:
                listeners[key].append(heard)
    poor = {key: heard for key, theirs in listeners.items() if (heard := _total(theirs)).excess_share}
    # One worker who changes much proves nothing. A second listener or the language model must bear them out.
    confirmed = {key for key in poor if _are_confirmed(weighed.get(key, ()))}
    least_coherence = 0 if _total(poor.values()).coherence > 2 * CONVINCING_COHERENCE else CONVINCING_COHERENCE
    hidden = {
        key: heard.excess_share
        for key, heard in poor.items()
        if (key in confirmed or heard.coherence > least_coherence) and (key in overridden or not heard.is_wholesale)
    }
    return Faults(
        {key for key in confirmed if poor[key].is_wholesale} | {*_disputed_by_good_workers(by_worker)}, hidden
    )


def is_excused(session: Session, worker: Worker) -> bool:
    """Whether a poor record may be the fault of a recording, before the project's job has judged that."""
    query = select(Answer.worker_id, Answer.slot_errors, Answer.coherence, Segment.recording_id, Segment.reason)
    query = query.add_columns(Segment.first_slot, Segment.prior_doubt).join_from(Answer, Segment)
    rows = session.execute(
        query.where(Answer.worker_id == worker.id, ~Answer.replaced, ~Answer.unclear, ~Answer.implausible)
    )
    own = _by_worker(rows)[worker.id]
    heard = _total(own.values())
    return bool(_disputed_by(own) or (heard.excess_share and heard.coherence > 0 and not heard.is_wholesale))


def excused_evidence(
    session: Session, project: Project, hidden: Collection[str]
) -> Iterator[tuple[str, evidence.Tally]]:
    """By worker's id, what is to be taken off their records. No recording excuses an implausible answer."""
    query = select(Answer.worker_id, Answer.evidence, Answer.coherence, Recording.id, claims.MISHEARD)
    query = query.join_from(Answer, Segment).join(Recording).where(Recording.project_id == project.id)
    query = query.where(~Answer.replaced, ~Answer.implausible, claims.MISHEARD | Recording.id.in_(hidden))
    rows, totals = session.execute(query).all(), defaultdict[tuple[str, str], float](float)
    for worker_id, tally, coherence, recording_id, _ in rows:
        totals[worker_id, recording_id] += coherence - JUNK_COHERENCE * float(tally[evidence.CHANGED].sum())
    for worker_id, tally, _, recording_id, misheard in rows:
        if misheard:
            yield worker_id, tally
        # A poor draft is no excuse for junk.
        elif totals[worker_id, recording_id] >= 0:
            yield worker_id, evidence.against_the_draft(tally)


def _by_worker(answers: Iterable[Any]) -> dict[str, dict[str, _Counts]]:
    """And then by recording."""
    each = defaultdict(list)
    for answer in answers:
        words = slice(1 - answer.first_slot % 2, None, 2)
        errors = answer.slot_errors[words][answer.prior_doubt[words] < LOOKS_RIGHT_BELOW]
        if len(errors) and answer.reason != Purpose.GROSS_ERROR.label:
            changed = round(float(errors.sum()))
            agrees = len(errors) > 2 and changed < AGREEING_SHARE * len(errors)
            each[answer.worker_id, answer.recording_id].append(
                _Counts(1, agrees, len(errors), changed, answer.coherence)
            )
    found: dict[str, dict[str, _Counts]] = defaultdict(dict)
    for (worker_id, recording_id), heard in each.items():
        found[worker_id][recording_id] = _total(heard)
    return found


def _total(heard: Iterable[_Counts]) -> _Counts:
    return _Counts(*map(sum, zip(*heard, strict=True)))


def _are_confirmed(weighed: Iterable[Change]) -> bool:
    """Whether those who heard a place again mostly made the same changes, and not one change everywhere."""
    agreed, refused = set(), 0
    for change in weighed:
        if change.worker_id and change.doubt < LOOKS_RIGHT_BELOW:
            refused += sum(opinion.agrees is False for opinion in change.opinions)
            if any(opinion.agrees for opinion in change.opinions):
                agreed.add(change.text.casefold())
    return len(agreed) >= max(CONVINCING_AGREEMENTS, refused)


def _disputed_by_good_workers(by_worker: Mapping[str, Mapping[str, _Counts]]) -> Iterator[str]:
    """The recordings that several people, or one at length, disagree with wholesale while doing well on others."""
    accusers = defaultdict(list)
    for own in by_worker.values():
        for key in _disputed_by(own):
            accusers[key].append(own[key])
    for key, theirs in accusers.items():
        # Somebody who changes nothing anywhere agrees with every draft.
        heard = _total(own[key] for own in by_worker.values() if key in own and _total(own.values()).changed)
        are_enough = len(theirs) > 1 or theirs[0].answers >= ANSWERS_FROM_ONE
        if are_enough and heard.agreeing <= MOST_AGREEING_ANSWERS * heard.answers:
            yield key


def _disputed_by(own: Mapping[str, _Counts]) -> list[str]:
    """The recordings that a worker disagrees with wholesale, if they do well on the rest."""
    rest = _total(heard for heard in own.values() if not heard.is_wholesale)
    does_well = rest.words >= WORDS_TO_TELL and rest.changed <= AGREEING_SHARE * rest.words
    return [key for key, heard in own.items() if heard.is_wholesale and does_well]
