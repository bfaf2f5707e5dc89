"""Which of a recording's changes are believed. It is always derived from the answers and the records as they are."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from dispatcher.quality import decisions, kinds, opinions, settling, weighing
from dispatcher.quality.answers import Heard
from dispatcher.quality.kinds import Kind
from dispatcher.quality.trust import Record
from dispatcher.quality.weighing import Skill
from dispatcher.transcripts.changes import APPLIED, HELD, MACHINES, OVERRULED, Change, Nearby, Opinion, Way
from dispatcher.transcripts.transcript import Transcript

CERTAIN = 30.0
# The changes of somebody who fixes less than this, or whom the requester has stopped, need another's agreement.
LEAST_FIX, DISOWNED_LOG_ODDS = 0.3, -1.0
WITHDRAWN_LOG_ODDS = -1.0


@dataclass(frozen=True)
class Crowd:
    """Whom the answers are from, and how they are judged."""

    records: Mapping[str, Record]
    stopped: Collection[str]
    """By the requester."""
    checked: bool
    """False believes every answer."""
    sounds_like: opinions.SoundsLike

    def is_disowned(self, worker_id: str) -> bool:
        record = self.records[worker_id]
        return worker_id in self.stopped or record.fix < LEAST_FIX or record.is_useless

    def skill(self, worker_id: str) -> Skill:
        return Skill(self.records[worker_id].fix, self.records[worker_id].spoil)


def weigh(
    changes: Sequence[Change], answers: Sequence[Heard], crowd: Crowd, draft: Transcript | None, hidden: float = 0.0
) -> list[Change]:
    """A recording's changes, each with its odds and its status.

    The `draft` is needed only if the requester has decided anything. `hidden` is the recording's hidden error rate.
    """
    answers = [answer for answer in answers if not answer.falls_short]
    changes = list(_not_taken_back(changes, answers))
    ruled = list(decisions.decided(draft, changes)) if draft else [(change, False) for change in changes]
    undone_guesses = Nearby(change for change, _ in ruled if change.undone and change.source in MACHINES)
    weighed = []
    for (change, holds_rejected), said in zip(
        ruled, opinions.gather(changes, answers, crowd.checked, crowd.sounds_like), strict=True
    ):
        by_machine, status = change.source in MACHINES, change.status
        is_confirmed = by_machine and any(opinion.agrees for opinion in said)
        if change.withdrawn and not (is_confirmed or (change.is_accepted and status == HELD)):
            continue
        if change.is_accepted:
            log_odds = CERTAIN
        elif holds_rejected or change.implausible or change.misheard:
            log_odds, status = -CERTAIN, OVERRULED if by_machine else status
        elif by_machine:
            log_odds = _of_machine(change, said, crowd)
            # Undoing a machine's change brings back the draft, and not the next best guess there.
            if any(change.plausibility <= other.plausibility for other in undone_guesses.over(change)):
                log_odds = min(log_odds, WITHDRAWN_LOG_ODDS)
        else:
            log_odds = _of_worker(change, change.worker_id, said, crowd, hidden) if change.worker_id else -CERTAIN
        weighed.append(replace(change, log_odds=log_odds, opinions=said, status=status))
    seen = {(answer.id, key) for answer in answers for key, *_ in answer.verdicts}
    return settling.settle(weighed, seen)


def is_open(change: Change) -> bool:
    """Whether a weighed change could go either way."""
    return weighing.OPEN_FROM < change.log_odds < weighing.OPEN_TO and change.status in (APPLIED, HELD)


def _not_taken_back(changes: Sequence[Change], answers: Sequence[Heard]) -> Iterator[Change]:
    """Without the words that their own worker saw again, in a later line, and changed."""
    retyped = defaultdict(list)
    for answer in answers:
        for key, _, first, end in answer.verdicts:
            if key is None:
                retyped[answer.worker_id].append((answer.id, first, end))
    for change in changes:
        own = retyped.get(change.worker_id or "", ()) if change.decision is None else ()
        first, end, at = change.first_slot, change.end_slot, change.answer_id or 0
        if not any(later > at and since <= first and end <= until for later, since, until in own):
            yield change


def _of_worker(change: Change, author: str, said: Sequence[Opinion], crowd: Crowd, hidden: float) -> float:
    record, disowned = crowd.records[author], crowd.is_disowned(author)
    trusted = record.trusted and not disowned
    # Only another trusted worker can talk a trusted one down.
    said = [
        opinion
        for opinion in said
        if not crowd.is_disowned(opinion.worker_id)
        if opinion.agrees or not trusted or crowd.records[opinion.worker_id].trusted
    ]
    taken_out = any(opinion.agrees is False and opinion.way == Way.GIVEN for opinion in said)
    if not crowd.checked:
        return -CERTAIN if taken_out else CERTAIN
    if change.kind == Kind.PLACEHOLDER or change.kind is None:
        return -CERTAIN
    if not change.errors:
        # Case, punctuation and style cannot be weighed against the draft's doubt. They go by the worker.
        return CERTAIN if trusted and not taken_out else -CERTAIN
    doubt = max(change.doubt, max(record.hidden, hidden) * (change.first_slot % 2))
    log_odds = weighing.alone(doubt, Skill(record.fix, record.spoil_like(change.kind)))
    log_odds += change.plausibility + weighing.fluent(change.fluency)
    if trusted:
        log_odds = max(log_odds, weighing.OPEN_TO)
    is_habit = change.kind < kinds.HABITS
    if is_habit:
        log_odds = min(log_odds, kinds.ceiling(change.kind, max(change.doubt, hidden), record.excess[change.kind]))
    if disowned:
        log_odds = min(log_odds, DISOWNED_LOG_ODDS)
    for opinion in said:
        # Two people with one habit agree for no good reason.
        if not (opinion.agrees and is_habit and crowd.records[opinion.worker_id].excess[change.kind] > 0):
            log_odds += _evidence(change, opinion, crowd)
    return log_odds


def _of_machine(change: Change, said: Sequence[Opinion], crowd: Crowd) -> float:
    said = [opinion for opinion in said if not crowd.is_disowned(opinion.worker_id)]
    if said and not crowd.checked:
        return CERTAIN if said[-1].agrees else -CERTAIN
    log_odds = min(change.plausibility, WITHDRAWN_LOG_ODDS) if change.withdrawn else change.plausibility
    return log_odds + sum(_evidence(change, opinion, crowd) for opinion in said)


def _evidence(change: Change, opinion: Opinion, crowd: Crowd) -> float:
    if opinion.way == Way.GIVEN:
        return weighing.on_a_given_text(crowd.skill(opinion.worker_id), opinion.agrees)
    return weighing.second_opinion(change.doubt, crowd.skill(opinion.worker_id), opinion.agrees)
