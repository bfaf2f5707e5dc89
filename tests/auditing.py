"""The one check of the promises about budget, slots and answers, made from the rows alone."""

from itertools import pairwise

import numpy as np
from sqlalchemy import func, select

from dispatcher.services import claims, payments
from dispatcher.store.copying import snapshot
from dispatcher.store.tables import (
    Answer,
    Batch,
    ChangeRow,
    Connector,
    EntryKind,
    LedgerEntry,
    Project,
    Recording,
    Segment,
    Stint,
    Worker,
)


def audit(context, project_id, acknowledged=None, most_ms=None, after_return=()):
    """`acknowledged` is the last text that was accepted, by segment. `most_ms` is for a budget that has been cut.

    `after_return` has the ids of segments that were first answered after their batch had been returned.
    """
    with snapshot(context.database) as session:
        project = session.get(Project, project_id)
        assert project.spent_ms + project.reserved_ms <= (project.limit_ms if most_ms is None else most_ms)
        _check_totals(session, project)
        _check_slots(session, project, after_return)
        _check_answers(session, project, acknowledged or {})
    return project


def _check_totals(session, project):
    def total(column, *conditions):
        query = select(func.coalesce(func.sum(column), 0)).where(column.class_.project_id == project.id)
        return session.scalar(query.where(*conditions))

    assert project.spent_ms == total(LedgerEntry.ms)
    assert total(Worker.paid_ms) == total(LedgerEntry.ms, LedgerEntry.kind != EntryKind.TOP_UP)
    assert total(Batch.paid_ms) == total(LedgerEntry.ms, LedgerEntry.kind == EntryKind.WORK)
    assert total(Batch.paid_ms, Batch.paid_ms > Batch.reservation_ms) == 0
    assert project.held_ms == total(Stint.held_ms) + total(Connector.held_ms)
    is_open = Batch.state == "open"
    assert project.leased_ms == total(Batch.reservation_ms, is_open) - total(Batch.paid_ms, is_open)
    assert project.answers == total(Worker.answers)
    assert project.spent_amount == sum(row.amount + row.fees for row in payments.balances(session, project))


def _check_slots(session, project, after_return):
    """Only an answer that comes after its lease has ended may land on slots that somebody else has."""
    answered_at = select(func.min(Answer.created_at)).where(Answer.segment_id == Segment.id).scalar_subquery()
    rows = select(*claims.SEGMENT_SPAN, Segment, Batch, answered_at).select_from(Segment).join(Recording).join(Batch)
    holders, late = np.zeros((2, project.slots), int)
    for first, end, segment, batch, at in session.execute(rows.where(Batch.project_id == project.id)):
        if batch.state == "open" or (at is not None and not segment.reopened):
            # A stint that ends takes its batch back before that was due to expire.
            is_late = batch.state == "expired" and (at >= batch.expires_at or _had_stint(session, batch))
            (late if is_late or segment.id in after_return else holders)[first:end] += 1
    edits = (
        select(Recording.first_slot, ChangeRow)
        .join_from(ChangeRow, Recording)
        .where(Recording.project_id == project.id)
    )
    for offset, edit in session.execute(edits.where(ChangeRow.source == "requester", ~ChangeRow.undone)):
        late[offset + edit.first_slot : offset + edit.end_slot] += 1
    assert holders.max(initial=0) <= 1
    assert np.array_equal(holders + late > 0, claims.taken(session, project))


def _had_stint(session, batch):
    return session.get(Worker, batch.worker_id).stint_id is not None


def _check_answers(session, project, acknowledged):
    query = select(Answer).join(Worker).where(Worker.project_id == project.id).order_by(Answer.segment_id, Answer.id)
    answers = session.scalars(query).all()
    sent = [(a.segment_id, a.text, a.before, a.after, a.unclear, a.reported_ms) for a in answers]
    assert all(one != other for one, other in pairwise(sent))
    standing = [answer for answer in answers if not answer.replaced]
    texts = {answer.segment_id: answer.text for answer in standing}
    assert len(standing) == len(texts) == project.answers
    assert acknowledged.items() <= texts.items()
    reported = select(func.coalesce(func.sum(Batch.reported_ms), 0)).where(Batch.project_id == project.id)
    assert session.scalar(reported) == sum(answer.reported_ms for answer in standing)
