"""Deleting a recording with all that came of it. What workers have earned on it stays."""

from collections.abc import Collection

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from dispatcher.errors import NotFound
from dispatcher.pairing import folded
from dispatcher.services import drafts, erasing, jobs, leases, media, milestones, pay
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import (
    Answer,
    Batch,
    BatchState,
    ChangeRow,
    Delivery,
    JobKind,
    Name,
    Plan,
    Problem,
    Project,
    Recording,
    Segment,
    Worker,
)
from dispatcher.store.tables.upkeep import DeletedSegment
from dispatcher.transcripts.changes import Source

IDS_AT_ONCE = 10_000


def delete_recording(context: Context, recording: Recording) -> None:
    """Its draft, segments, answers, changes and materials go with its row. The rest is found here."""
    with context.read() as session:
        names = _names_only_in(session, recording)
    with context.locked(recording.project_id) as (session, project):
        recording, now = existing(session, Recording, recording.id), context.clock()
        own_segments = select(Segment.id).where(Segment.recording_id == recording.id)
        _end_batches(session, project, recording, now)
        drafts.retire_slots(session, project, recording)
        jobs.forget(session, JobKind.IMPORT, recording.id)
        session.execute(delete(Problem).where(Problem.segment_id.in_(own_segments)))
        session.execute(delete(Delivery).where(Delivery.project_id == project.id, Delivery.body.contains(recording.id)))
        session.execute(delete(Name).where(Name.id.in_(names)))
        # Plans hold the words of machines' changes.
        session.execute(delete(Plan).where(Plan.project_id == project.id))
        was_corrected = session.scalar(select(ChangeRow.id).where(ChangeRow.recording_id == recording.id).limit(1))
        session.delete(recording)
        session.flush()
        if was_corrected:
            _carry_afresh(session, project, now)
        jobs.outdate_plans(session, project, now)
        milestones.reopen(session, project, now)
        media.discard_recording(context, session, recording)
        erasing.ask_for_rows(context, session)


def pay_for_deleted_segment(context: Context, worker: Worker, segment_id: str, seconds: float) -> Batch:
    """Pay for an answer whose recording has gone, and keep none of its text."""
    query = (
        select(DeletedSegment, Batch).join(Batch).where(DeletedSegment.id == segment_id, Batch.worker_id == worker.id)
    )
    with context.locked(worker.project_id) as (session, project):
        if not (row := session.execute(query).first()):
            raise NotFound("no such segment")
        segment, batch = row
        # The longest time stands, so that a revision and a repeat may come in any order.
        more_ms = max(pay.milliseconds(seconds) - segment.reported_ms, 0)
        segment.reported_ms += more_ms
        batch.reported_ms += more_ms
        pay.settle(session, project, existing(session, Worker, worker.id), batch, context.clock())
    return batch


def _end_batches(session: Session, project: Project, recording: Recording, now: float) -> None:
    """Open batches end as if they had expired, so editors ask for new ones and answers on their way are still paid."""
    own = Segment.recording_id == recording.id
    holding = select(Batch).where(Batch.state == BatchState.OPEN, Batch.id.in_(select(Segment.batch_id).where(own)))
    for batch in session.scalars(holding).all():
        leases.close(session, project, existing(session, Worker, batch.worker_id), batch, BatchState.EXPIRED, now)
    latest = (Answer.segment_id == Segment.id) & ~Answer.replaced
    rows = session.execute(
        select(Segment.id, Segment.batch_id, Answer.reported_ms).outerjoin(Answer, latest).where(own)
    )
    if kept := [{"id": key, "batch_id": batch_id, "reported_ms": ms or 0} for key, batch_id, ms in rows]:
        session.execute(insert(DeletedSegment), kept)


def _carry_afresh(session: Session, project: Project, now: float) -> None:
    """A carried change does not say where it came from. So all go that no person has had, and the job finds them anew.

    Those that have been shown to a worker or ruled on are that recording's own by now. The job withdraws them unless
    somebody has confirmed them.
    """
    in_project = Recording.project_id == project.id
    carried = select(ChangeRow.id).join(Recording).where(in_project, ChangeRow.source == Source.CARRIED)
    unseen = set(session.scalars(carried.where(~ChangeRow.approved, ~ChangeRow.undone)))
    if unseen:
        shown = session.execute(select(Segment.applied, Segment.suggested).join(Recording).where(in_project))
        unseen -= {key for applied, suggested in shown for key, *_ in (*applied, *suggested)}
    ids = sorted(unseen)
    for first in range(0, len(ids), IDS_AT_ONCE):
        session.execute(delete(ChangeRow).where(ChangeRow.id.in_(ids[first : first + IDS_AT_ONCE])))
    jobs.ask(session, project, JobKind.ADAPT, [project.id], now)


def _names_only_in(session: Session, recording: Recording) -> Collection[str]:
    """The ids of the requester's answers on names that no other recording has."""
    others = (Recording.project_id == recording.project_id) & (Recording.id != recording.id)
    rest = session.scalars(select(Recording).where(others)).all()
    ids = {row.id for row in rest}
    used = set(session.scalars(select(ChangeRow.name_id).join(Recording).where(others).distinct()))
    answered = session.scalars(select(Name).where(Name.project_id == recording.project_id))
    names = [name for name in answered if name.id not in used and ids.isdisjoint(name.recordings)]
    for row in rest:
        if names and row.has_draft:
            text = folded(drafts.load(session, row.id).text())
            names = [name for name in names if not any(folded(spelling) in text for spelling in name.spellings)]
    return [name.id for name in names]
