"""Loading the changes and answers of some recordings, and having them weighed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from rapidfuzz.distance import Indel
from sqlalchemy import ColumnElement, and_, case, false, or_, select, true
from sqlalchemy.orm import Session

from dispatcher.adaptation import endings, spelling
from dispatcher.quality import believing
from dispatcher.quality.answers import Heard
from dispatcher.quality.trust import Record
from dispatcher.services import claims, drafts, records
from dispatcher.store.tables import Answer, Batch, ChangeRow, Project, Recording, Segment, Standing, Worker
from dispatcher.transcripts import tokens
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.transcript import Transcript

SAME_BY_EAR = 0.85

_MISHEARD = Segment.id.is_not(None) & claims.MISHEARD
_OF_ANSWER = {
    "worker_id": Answer.worker_id,
    "implausible": Answer.implausible.is_(True),
    "misheard": _MISHEARD,
}
_STORED_FIELDS = Change.__struct_fields__[: Change.__struct_fields__.index("status")]
_CHANGES = (
    select(
        ChangeRow.recording_id, *(_OF_ANSWER[f] if f in _OF_ANSWER else getattr(ChangeRow, f) for f in _STORED_FIELDS)
    )
    .join(Recording, ChangeRow.recording_id == Recording.id)
    .outerjoin(Answer, ChangeRow.answer_id == Answer.id)
    .outerjoin(Segment, Answer.segment_id == Segment.id)
    # A decision outlasts a revision of the answer that it was made about.
    .where(Answer.replaced.is_not(True) | ChangeRow.decision.is_not(None))
    .order_by(ChangeRow.id)
)
_PART = [case((Segment.part_slot.is_not(None), edge - Segment.offset_seconds)) for edge in (Segment.start, Segment.end)]
_ANSWERS = (
    select(Segment.recording_id, Segment.first_slot, Segment.end_slot, *_PART, Answer.id, Answer.worker_id)
    .add_columns(Answer.unclear, Answer.implausible, _MISHEARD, Answer.falls_short, Answer.verdicts)
    .add_columns(Answer.created_at, Segment.reason)
    .join_from(Segment, Answer)
    .join(Recording, Segment.recording_id == Recording.id)
    .where(~Answer.replaced)
)
_ANSWERS_TO_LEARN_FROM = _ANSWERS.join(Batch, Segment.batch_id == Batch.id).add_columns(
    *(Segment.reopened, Segment.doubt, Segment.prior_doubt, *claims.SEGMENT_SPAN),
    *(Answer.segment_id, Answer.slot_errors, Answer.coherence, Batch.state),
)


@dataclass(frozen=True)
class ChangeSet:
    """Everything that has been said about some of a project's recordings, each by the recording's id."""

    answers: Mapping[str, Sequence[Heard]]
    """Those that say what their slots hold."""
    void: Mapping[str, Sequence[Heard]]
    changes: Mapping[str, Sequence[Change]]
    workers: Mapping[str, Worker]
    hidden: Mapping[str, float]
    """Each `hidden_error_rate` that is not 0."""
    drafts: Mapping[str, Transcript]
    """Of the recordings in which the requester has decided anything."""

    @property
    def authors(self) -> dict[str, str]:
        """The workers' external ids."""
        return {key: worker.external_id for key, worker in self.workers.items()}


def load(session: Session, which: ColumnElement[bool], *, to_learn: bool = False) -> ChangeSet:
    """`which` is a condition on recordings. `to_learn` adds what the models learn from an answer."""
    changes = _changes(session, which)
    return _with_answers(session, changes, which, true(), to_learn)


def load_near(session: Session, spans: Mapping[str, Sequence[claims.Span]]) -> ChangeSet:
    """Only what overlaps some ranges of slots, which are given by recording."""

    def near(table: type[ChangeRow | Segment]) -> ColumnElement[bool]:
        return or_(
            false(),
            *(
                and_(table.recording_id == key, or_(*((table.first_slot < b) & (table.end_slot > a) for a, b in own)))
                for key, own in spans.items()
            ),
        )

    if not (changes := _changes(session, near(ChangeRow))):
        return ChangeSet({}, {}, {}, {}, {}, {})
    return _with_answers(session, changes, Recording.id.in_(changes), near(Segment), False)


def weigh(project: Project, found: ChangeSet, by_worker: Mapping[str, Record] | None = None) -> dict[str, list[Change]]:
    """By recording, each change with its odds and its status."""
    by_worker = by_worker or records.in_force(project, list(found.workers.values()))
    stopped = {key for key, worker in found.workers.items() if worker.standing == Standing.STOPPED}
    crowd = believing.Crowd(by_worker, stopped, project.quality_checks, _sounds_like)
    return {
        key: believing.weigh(own, found.answers.get(key, ()), crowd, found.drafts.get(key), found.hidden.get(key, 0.0))
        for key, own in found.changes.items()
    }


def _changes(session: Session, which: ColumnElement[bool]) -> dict[str, list[Change]]:
    changes = defaultdict(list)
    for recording_id, *fields in session.execute(_CHANGES.where(which)).all():
        changes[recording_id].append(Change(*fields))
    return changes


def _with_answers(
    session: Session,
    changes: Mapping[str, Sequence[Change]],
    which: ColumnElement[bool],
    segments: ColumnElement[bool],
    to_learn: bool,
) -> ChangeSet:
    answers: dict[str, list[Heard]] = defaultdict(list)
    void: dict[str, list[Heard]] = defaultdict(list)
    people = {change.worker_id for own in changes.values() for change in own}
    for row in session.execute((_ANSWERS_TO_LEARN_FROM if to_learn else _ANSWERS).where(which, segments)).all():
        answer = Heard(*row)
        (void if answer.is_void else answers)[answer.recording_id].append(answer)
        people.add(answer.worker_id)
    workers = {worker.id: worker for worker in session.scalars(select(Worker).where(Worker.id.in_(people - {None})))}
    hidden = select(Recording.id, Recording.hidden_error_rate).where(which, Recording.hidden_error_rate > 0)
    decided = [key for key, own in changes.items() if any(change.decision is not None for change in own)]
    return ChangeSet(
        answers,
        void,
        changes,
        workers,
        {row[0]: row[1] for row in session.execute(hidden)},
        {key: drafts.load(session, key) for key in decided},
    )


def _sounds_like(text: str, term: str) -> bool:
    """A plural or a possessive is something that the worker heard, and no misspelling."""
    typed, words = tokens.split(text), tokens.split(term)
    if any(endings.are_forms(*pair, "en") for pair in product(typed, words)):
        return False
    return Indel.normalized_similarity(spelling.sounds(typed), spelling.sounds(words)) >= SAME_BY_EAR
