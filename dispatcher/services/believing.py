"""Which of a recording's changes stand. Always derived from the answers and the records as they are now."""

from collections import defaultdict, namedtuple
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from scipy.special import expit
from sqlalchemy import ColumnElement, Select, case, select
from sqlalchemy.orm import Session

from dispatcher.quality import kinds, weighing
from dispatcher.quality.kinds import Kind
from dispatcher.quality.trust import Record
from dispatcher.quality.weighing import Skill
from dispatcher.services import claims, opinions, records
from dispatcher.services.names import refusals
from dispatcher.services.opinions import AnyRow, Opinion, Way
from dispatcher.store.tables import (
    MACHINES,
    Answer,
    Batch,
    Change,
    Project,
    Recording,
    Segment,
    Source,
    Standing,
    Worker,
)
from dispatcher.transcripts import changes

APPLIED, HELD, OVERRULED, UNDONE = STATUSES = "applied", "held", "overruled", "undone"
CERTAIN = 30.0
# The changes of somebody who fixes less than this, or whom the requester has stopped, need another's agreement.
LEAST_FIX, DISOWNED_LOG_ODDS = 0.3, -1.0
WITHDRAWN_LOG_ODDS = -1.0
_MISHEARD = (Segment.id.is_not(None) & claims.MISHEARD).label("misheard")
_PART = [
    case((Segment.part_slot.is_not(None), edge - Segment.offset_seconds)).label(edge.key)
    for edge in (Segment.start, Segment.end)
]
"""Which part of its gap an answer is about, as a change gives it."""


@dataclass(eq=False)
class Weighed:
    change: AnyRow
    """Its columns, with the `worker_id` of its answer."""
    log_odds: float = CERTAIN
    status: str = HELD
    opinions: Sequence[Opinion] = ()

    @property
    def is_open(self) -> bool:
        """It could go either way."""
        return weighing.OPEN_FROM < self.log_odds < weighing.OPEN_TO and self.status in (APPLIED, HELD)

    @property
    def chance(self) -> float:
        return float(expit(self.log_odds))


@dataclass(frozen=True)
class Hearing:
    """Everything that has been said about some of a project's recordings, each by the recording's id."""

    answers: Mapping[str, Sequence[AnyRow]]
    """Those that say what their slots hold."""
    void: Mapping[str, Sequence[AnyRow]]
    """Those that do not: they are `unclear`, `implausible` or `misheard`."""
    changes: Mapping[str, Sequence[AnyRow]]
    workers: Mapping[str, Worker]
    hidden: Mapping[str, float]
    """Each `hidden_error_rate` that is not 0."""


def hear(session: Session, which: ColumnElement[bool], *, only_to_weigh: bool = False) -> Hearing:
    """`which` is a condition on recordings. `only_to_weigh` leaves out what the models learn from an answer."""
    answers: dict[str, list[AnyRow]] = defaultdict(list)
    void: dict[str, list[AnyRow]] = defaultdict(list)
    proposed: dict[str, list[AnyRow]] = defaultdict(list)
    said = (
        select(Segment.recording_id, Segment.first_slot, Segment.end_slot, Answer.id, Answer.worker_id)
        .add_columns(Answer.unclear, Answer.implausible, _MISHEARD, Answer.verdicts, Answer.created_at)
        .add_columns(Segment.reason, Answer.falls_short, *_PART)
        .join_from(Segment, Answer)
        .join(Recording, Segment.recording_id == Recording.id)
        .where(which, ~Answer.replaced)
    )
    if not only_to_weigh:
        said = said.join(Batch, Segment.batch_id == Batch.id).add_columns(
            *(Segment.reopened, Segment.doubt, Segment.prior_doubt, *claims.SEGMENT_SPAN),
            *(Answer.segment_id, Answer.slot_errors, Answer.coherence, Batch.state),
        )
    for row in _rows(session, said):
        (void if row.unclear or row.implausible or row.misheard else answers)[row.recording_id].append(row)
    for change in _rows(
        session,
        select(*Change.__table__.columns, Answer.worker_id, Answer.implausible, _MISHEARD)
        .join(Recording, Change.recording_id == Recording.id)
        .outerjoin(Answer, Change.answer_id == Answer.id)
        .outerjoin(Segment, Answer.segment_id == Segment.id)
        .where(which, Answer.replaced.is_not(True))
        .order_by(Change.id),
    ):
        proposed[change.recording_id].append(change)
    # Asked last, so that it has everybody who is named above.
    heard_by = select(Answer.worker_id).join(Segment).join(Recording).where(which)
    workers = {worker.id: worker for worker in session.scalars(select(Worker).where(Worker.id.in_(heard_by)))}
    hidden = select(Recording.id, Recording.hidden_error_rate).where(which, Recording.hidden_error_rate > 0)
    return Hearing(answers, void, proposed, workers, {row[0]: row[1] for row in session.execute(hidden)})


def _rows(session: Session, query: Select[Any]) -> Iterator[AnyRow]:
    """As named tuples, whose fields are read several times faster than those of SQLAlchemy's rows."""
    result = session.execute(query)
    return map(_tuple_of(tuple(result.keys()))._make, result.all())


@cache
def _tuple_of(fields: tuple[str, ...]) -> Any:
    return namedtuple("Row", fields)


def weigh(
    project: Project, hearing: Hearing, by_worker: Mapping[str, Record] | None = None
) -> dict[str, list[Weighed]]:
    """By recording, each change with its odds and its status."""
    by_worker = by_worker or records.in_force(project, list(hearing.workers.values()))
    disowned = {
        key
        for key, record in by_worker.items()
        if hearing.workers[key].standing == Standing.STOPPED or record.fix < LEAST_FIX or record.is_useless
    }
    found: dict[str, list[Weighed]] = {}
    for recording_id, proposed in hearing.changes.items():
        answers = [answer for answer in hearing.answers.get(recording_id, ()) if not answer.falls_short]
        heard = opinions.gather(proposed, answers, project.quality_checks)
        found[recording_id] = weighed = []
        refused, outdone = refusals.among(proposed), _behind_an_undone(proposed)
        for change, said in zip(proposed, heard, strict=True):
            if change.id in refused:
                continue
            item = Weighed(change, opinions=said)
            if change.source in MACHINES and not change.approved:
                if change.withdrawn and not any(opinion.agrees for opinion in said):
                    continue
                item.log_odds = _machine_log_odds(item, by_worker, disowned, project.quality_checks)
                if change.id in outdone:
                    item.log_odds = min(item.log_odds, WITHDRAWN_LOG_ODDS)
            elif (change.implausible or change.misheard) and not change.approved:
                item.log_odds = -CERTAIN
            elif project.quality_checks:
                item.log_odds = _log_odds(item, by_worker, disowned, hearing.hidden.get(recording_id, 0.0))
            weighed.append(item)
        _settle(weighed)
    return found


def applied_changes(weighed: Sequence[Weighed]) -> list[changes.Change]:
    """In order, one for each place."""
    return changes.one_for_each_place([changes.Change.of(item.change) for item in weighed if item.status == APPLIED])


def _behind_an_undone(proposed: Sequence[AnyRow]) -> set[int]:
    """Undoing a machine's change brings back the draft, and not the next best guess there."""
    best: dict[int, float] = {}
    for change in proposed:
        for slot in range(change.first_slot, change.end_slot) if change.undone and change.source in MACHINES else ():
            best[slot] = max(change.plausibility, best.get(slot, -CERTAIN))
    return {
        change.id
        for change in (proposed if best else ())
        for slot in range(change.first_slot, change.end_slot)
        if slot in best and change.plausibility <= best[slot]
    }


def _log_odds(item: Weighed, by_worker: Mapping[str, Record], disowned: set[str], hidden: float) -> float:
    change = item.change
    if change.source == Source.REQUESTER or change.approved:
        return CERTAIN
    record = by_worker[change.worker_id]
    trusted = record.trusted and change.worker_id not in disowned
    if change.kind == Kind.PLACEHOLDER:
        return -CERTAIN
    if not change.errors:
        # Case, punctuation and style cannot be weighed against the draft's doubt. They go by the worker.
        return CERTAIN if trusted else -CERTAIN
    doubt = max(change.doubt, max(record.hidden, hidden) * (change.first_slot % 2))
    log_odds = weighing.alone(doubt, Skill(record.fix, record.spoil_like(change.kind)))
    log_odds += change.plausibility + weighing.fluent(change.fluency)
    if trusted:
        log_odds = max(log_odds, weighing.OPEN_TO)
    if change.kind < kinds.HABITS:
        log_odds = min(log_odds, kinds.ceiling(change.kind, max(change.doubt, hidden), record.excess[change.kind]))
    if change.worker_id in disowned:
        log_odds = min(log_odds, DISOWNED_LOG_ODDS)
    for worker_id, agrees, _ in item.opinions:
        other = by_worker[worker_id]
        # Only another trusted worker can talk a trusted one down.
        if worker_id not in disowned and (agrees or not trusted or other.trusted):
            evidence = weighing.second_opinion(change.doubt, records.skill(other), agrees)
            # Two people with one habit agree for no good reason.
            shared_habit = agrees and change.kind < kinds.HABITS and other.excess[change.kind] > 0
            log_odds += 0 if shared_habit else evidence
    return log_odds


def _machine_log_odds(item: Weighed, by_worker: Mapping[str, Record], disowned: set[str], checked: bool) -> float:
    change, said = item.change, [opinion for opinion in item.opinions if opinion.worker_id not in disowned]
    if said and not checked:
        return CERTAIN if said[-1].agrees else -CERTAIN
    log_odds = min(change.plausibility, WITHDRAWN_LOG_ODDS) if change.withdrawn else change.plausibility
    for worker_id, agrees, way in said:
        skill = records.skill(by_worker[worker_id])
        if way == Way.GIVEN:
            log_odds += weighing.on_a_given_text(skill, agrees)
        else:
            log_odds += weighing.second_opinion(change.doubt, skill, agrees)
    return log_odds


def _settle(weighed: Sequence[Weighed]) -> None:
    """Of believed changes that overlap, the requester's wins, then a term that a worker misspelled, then a person's,
    then a rewrite, then one made inside its own segment, then a mended error, then the likelier, then the newer."""

    def rank(item: Weighed) -> tuple[object, ...]:
        change = item.change
        return (
            change.source == Source.REQUESTER,
            change.approved and change.source != Source.REQUESTER,
            any(opinion.agrees and opinion.way == Way.BY_EAR for opinion in item.opinions),
            change.source not in MACHINES and change.errors > 0,
            change.kind == Kind.REWRITE,
            not change.in_context,
            change.errors > 0,
            item.log_odds,
        )

    believed = sorted((w for w in weighed if not w.change.undone and w.log_odds > weighing.MARGIN), key=rank)
    applied: dict[int, list[AnyRow]] = defaultdict(list)
    for item in believed:
        item.status = OVERRULED
    for index in changes.winners([item.change for item in believed]):
        believed[index].status = APPLIED
        for slot in range(believed[index].change.first_slot, believed[index].change.end_slot):
            applied[slot].append(believed[index].change)
    for item in weighed:
        change = item.change
        rivals = (other for slot in range(change.first_slot, change.end_slot) for other in applied.get(slot, ()))
        if change.undone:
            item.status = UNDONE
        elif item.status == HELD and (change.misheard or any(changes.overlap(change, other) for other in rivals)):
            item.status = OVERRULED
