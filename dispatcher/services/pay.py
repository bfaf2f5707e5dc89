"""Moving time from reserved to spent. The caller holds the project's lock."""

from decimal import ROUND_HALF_UP, Decimal

from sqlalchemy.orm import Session

from dispatcher.store.tables import Batch, BatchState, EntryKind, LedgerEntry, Project, Worker

MS_PER_HOUR = 3_600_000


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def amount(project: Project, ms: int) -> Decimal:
    return (Decimal(project.hourly_rate) * ms / MS_PER_HOUR).quantize(Decimal("0.01"), ROUND_HALF_UP)


def settle(session: Session, project: Project, worker: Worker, batch: Batch, now: float) -> None:
    """Bring what a batch has been paid in line with the time reported for it."""
    due_ms = min(batch.reported_ms, batch.reservation_ms)
    if not project.trust_reported_time:
        # A clock that is set back takes no pay away.
        due_ms = min(due_ms, max(milliseconds(now - batch.created_at), batch.paid_ms))
    extra_ms = due_ms - batch.paid_ms
    if batch.state == BatchState.OPEN:
        project.reserved_ms -= extra_ms
    else:
        extra_ms = min(extra_ms, project.free_ms)
    if extra_ms:
        batch.paid_ms += extra_ms
        worker.paid_ms += extra_ms
        project.spent_ms += extra_ms
        session.add(
            LedgerEntry(
                project_id=project.id,
                worker_id=worker.id,
                batch_id=batch.id,
                kind=EntryKind.WORK,
                ms=extra_ms,
                created_at=now,
            )
        )
