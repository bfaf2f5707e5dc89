"""Reserving time, and turning it into earnings. The caller holds the project's lock.

Budget moves from free to reserved, for a stint or a batch, and from there to spent or back. Nothing is earned that
was not first reserved or found free, so no order of events can pass the budget.
"""

from decimal import Decimal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.services.prolific import ties
from dispatcher.store.tables import (
    Batch,
    BatchState,
    Connector,
    EntryKind,
    LedgerEntry,
    Project,
    Stint,
    StintState,
    Worker,
)


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def latest_stint(session: Session, worker: Worker) -> Stint | None:
    return session.get(Stint, worker.stint_id) if worker.stint_id else None


def open_stint(session: Session, worker: Worker) -> Stint | None:
    stint = latest_stint(session, worker)
    return stint if stint and stint.state == StintState.OPEN else None


def keep_margin(project: Project, worker: Worker) -> None:
    """Before a worker can earn anything, the budget leaves room for rounding it."""
    if not worker.has_margin:
        worker.has_margin = True
        project.margins += 1


def hold(project: Project, holder: Stint | Connector, ms: int) -> None:
    """Set budget aside for a stint or for empty places, or with a negative time give it back."""
    holder.held_ms += ms
    project.held_ms += ms
    project.reserved_ms += ms


def reserve(session: Session, project: Project, worker: Worker, batch: Batch) -> None:
    keep_margin(project, worker)
    if stint := open_stint(session, worker):
        hold(project, stint, -min(stint.held_ms, batch.reservation_ms))
    project.reserved_ms += batch.reservation_ms


def release(session: Session, project: Project, worker: Worker, batch: Batch) -> None:
    """Give back what a batch has not used: to its stint first."""
    unused_ms = batch.reservation_ms - batch.paid_ms
    project.reserved_ms -= unused_ms
    if stint := open_stint(session, worker):
        hold(project, stint, min(unused_ms, max(0, stint.allowance_ms - stint.worked_ms) - stint.held_ms))


def settle(session: Session, project: Project, worker: Worker, batch: Batch, now: float) -> None:
    """Bring what a batch has been paid in line with the time reported for it.

    A batch that has ended holds no budget, so more time is paid as far as free budget goes. Its pay never falls,
    since it may be on a pay sheet or paid out already.
    """
    due_ms = min(batch.reported_ms, batch.reservation_ms)
    if not project.trust_reported_time:
        # A clock that is set back takes no pay away.
        due_ms = min(due_ms, max(milliseconds(now - batch.created_at), batch.paid_ms))
    extra_ms = due_ms - batch.paid_ms
    if batch.state == BatchState.OPEN:
        project.reserved_ms -= extra_ms
        _earn_time(session, project, worker, EntryKind.WORK, extra_ms, now, batch.id)
    else:
        if not project.trust_reported_time:
            extra_ms = min(extra_ms, _unclaimed_ms(session, worker, now))
        extra_ms = earn_unreserved(session, project, worker, EntryKind.WORK, max(0, extra_ms), now, batch.id)
    batch.paid_ms += extra_ms


def _unclaimed_ms(session: Session, worker: Worker, now: float) -> int:
    """The time since the worker's first lease that no batch has been paid for.

    Without this bound, each of many ended batches could be revised to claim the same minutes.
    """
    query = select(func.min(Batch.created_at), func.sum(Batch.paid_ms)).where(Batch.worker_id == worker.id)
    first_lease_at, paid_ms = session.execute(query).one()
    return milliseconds(now - first_lease_at) - int(paid_ms)


def earn_unreserved(
    session: Session,
    project: Project,
    worker: Worker,
    kind: EntryKind,
    ms: int,
    now: float,
    batch_id: str | None = None,
) -> int:
    """Pay for time that no batch has reserved, as far as the worker's stint and the free budget go. Says how far."""
    stint = open_stint(session, worker)
    ms = min(ms, project.free_ms + (stint.held_ms if stint else 0))
    if stint:
        hold(project, stint, -min(stint.held_ms, ms))
    _earn_time(session, project, worker, kind, ms, now, batch_id)
    return ms


def earn(session: Session, project: Project, worker: Worker, entry: LedgerEntry) -> None:
    """The one way in which anything is earned. The fee is fixed with it, so later terms change neither."""
    entry.project_id, entry.worker_id = project.id, worker.id
    project.spent_ms += entry.ms
    add_to_totals(project, worker, entry.amount, money.share(entry.amount, ties.fee_percent(session, project, worker)))
    session.add(entry)


def add_to_totals(project: Project, worker: Worker, amount: Decimal = money.ZERO, fee: Decimal = money.ZERO) -> None:
    """The only place where earnings and fees change, so the project's total is always the sum of its workers'."""
    project.spent -= _cost(project, worker)
    worker.earned += amount
    worker.fees += fee
    project.earned += amount
    project.fees += fee
    project.spent += _cost(project, worker)


def _cost(project: Project, worker: Worker) -> Decimal:
    return money.rounded(worker.earned, project.currency) + money.rounded(worker.fees, project.currency)


def worth_of_last(project: Project, worker: Worker, ms: int) -> Decimal:
    """As the difference of two totals, so that a worker's entries add up to exactly the price of their time."""
    return money.price(project.rate, worker.paid_ms) - money.price(project.rate, worker.paid_ms - ms)


def _earn_time(
    session: Session, project: Project, worker: Worker, kind: EntryKind, ms: int, now: float, batch_id: str | None
) -> None:
    if not ms:
        return
    stint = open_stint(session, worker)
    worker.paid_ms += ms
    amount = worth_of_last(project, worker, ms)
    if stint:
        stint.worked_ms += ms
        stint.earned += amount
    earn(session, project, worker, LedgerEntry(batch_id=batch_id, kind=kind, ms=ms, amount=amount, created_at=now))
