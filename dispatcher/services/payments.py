"""What each worker is owed, and recording what they have been paid."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.errors import Conflict, Invalid
from dispatcher.services import milestones, pay
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.services.prolific import ties
from dispatcher.store.tables import (
    Batch,
    BatchState,
    EntryKind,
    LedgerEntry,
    PaySheet,
    Project,
    Stint,
    StintState,
    Worker,
)


@dataclass(frozen=True)
class Balance:
    """Every sum is rounded from the worker's running total, so roundings do not add up."""

    project: Project
    worker: Worker
    stint: Stint | None
    """Their latest."""
    under_way: Decimal
    """Earned in an open batch, where it may be revised, or in an open stint, whose base reward will cover it."""

    @property
    def amount(self) -> Decimal:
        return self._rounded(self.worker.earned)

    @property
    def paid(self) -> Decimal:
        return self._rounded(self.worker.paid)

    @property
    def fees(self) -> Decimal:
        return self._rounded(self.worker.fees)

    @property
    def owed(self) -> Decimal:
        return self._rounded(self.worker.earned - self.under_way) - self.paid

    @property
    def base_owed(self) -> Decimal:
        return self._rounded(self.worker.base_earned - self.worker.base_paid)

    @property
    def bonus_owed(self) -> Decimal:
        """What is owed beyond base rewards. For a worker with no stints, that is everything."""
        return self.owed - self.base_owed

    def _rounded(self, amount: Decimal) -> Decimal:
        return money.rounded(amount, self.project.currency)


def balances(session: Session, project: Project, *whose: ColumnElement[bool]) -> list[Balance]:
    """In the order in which the workers joined. One query, so that it is of one moment."""
    rows = session.execute(
        select(Worker, Stint, Batch.paid_ms)
        .outerjoin(Stint, Stint.id == Worker.stint_id)
        .outerjoin(Batch, (Batch.worker_id == Worker.id) & (Batch.state == BatchState.OPEN))
        .where(Worker.project_id == project.id, *whose)
        .order_by(Worker.created_at, Worker.external_id)
    )
    return [
        Balance(
            project,
            worker,
            stint,
            stint.earned if stint and stint.state == StintState.OPEN else pay.worth_of_last(project, worker, ms or 0),
        )
        for worker, stint, ms in rows
    ]


def balance(session: Session, project: Project, worker: Worker) -> Balance:
    return balances(session, project, Worker.id == worker.id)[0]


def of_project(context: Context, project: Project) -> Sequence[Balance]:
    with context.read() as session:
        return balances(session, project)


def of_worker(context: Context, worker: Worker) -> Balance:
    with context.read() as session:
        return balance(session, existing(session, Project, worker.project_id), worker)


def unpaid_sheet(session: Session, project_id: str) -> PaySheet | None:
    return session.scalar(select(PaySheet).where(PaySheet.project_id == project_id, PaySheet.paid_at.is_(None)))


def record_by_hand(
    context: Context,
    worker: Worker,
    amount: Decimal,
    reference: str,
    base: bool = False,
    fee: Decimal | None = None,
    refuse_repeat: bool = False,
) -> Balance:
    """Record a payment once, however often its reference is given.

    `base` says that it pays base rewards. `fee` is what the platform really charged, where that is known.
    `refuse_repeat` is for a person, to whom a reference that is used again is a second payment and not a retry.
    """
    kind = EntryKind.BASE_PAYMENT if base else EntryKind.PAYMENT
    with context.locked(worker.project_id) as (session, project):
        worker, now = existing(session, Worker, worker.id), context.clock()
        amount = money.payable(amount, project.currency, "amount")
        fee = fee and money.payable(fee, project.currency, "fee")
        same = LedgerEntry.worker_id == worker.id, LedgerEntry.kind == kind, LedgerEntry.reference == reference
        if (earlier := session.scalar(select(LedgerEntry).where(*same))) is None:
            _check_payable(session, project, worker, amount, base)
            enter(session, project, worker, kind, amount, reference, now, fee)
            milestones.review(session, project, now)
        elif refuse_repeat or earlier.amount != amount:
            named = f"this reference already names a payment of {earlier.amount} {project.currency}"
            raise Conflict(f"{named}; a further payment needs another reference", "reference")
        return balance(session, project, worker)


def enter(
    session: Session,
    project: Project,
    worker: Worker,
    kind: EntryKind,
    amount: Decimal,
    reference: str,
    now: float,
    fee: Decimal | None = None,
) -> None:
    """Write a payment that has been checked, and its fee."""
    # Of the rounded earnings, so that the payment which clears them also clears the fees.
    share = amount / max(amount, money.rounded(worker.earned, project.currency) - worker.paid)
    expected = money.rounded(max(money.ZERO, worker.fees - worker.fees_paid) * share, project.currency)
    fee = expected if fee is None else fee
    pay.add_to_totals(project, worker, fee=fee - expected)
    worker.fees_paid += fee
    worker.paid += amount
    if kind == EntryKind.BASE_PAYMENT:
        worker.base_paid += amount
    whose = {"project_id": project.id, "worker_id": worker.id, "reference": reference, "created_at": now}
    session.add(LedgerEntry(kind=kind, amount=amount, **whose))
    if fee:
        session.add(LedgerEntry(kind=EntryKind.FEE, amount=fee, **whose))


def ledger(
    context: Context, project_id: str, worker_id: str | None = None, page: int = 1, per_page: int = PER_PAGE
) -> Page[LedgerEntry]:
    query = select(LedgerEntry).where(LedgerEntry.project_id == project_id).order_by(LedgerEntry.id)
    return page_of(context, query.where(LedgerEntry.worker_id == worker_id) if worker_id else query, page, per_page)


def check_not_being_paid(session: Session, worker: Worker) -> None:
    """A debt is dealt with in one way at a time: through Prolific, on a sheet, or singly."""
    if ties.pays(session, worker):
        raise Conflict("this worker is being paid through Prolific, so their pay cannot be dealt with by hand")
    if (sheet := unpaid_sheet(session, worker.project_id)) and any(row["worker_id"] == worker.id for row in sheet.rows):
        raise Conflict("this worker is on the open pay sheet; mark that as paid or discard it first")


def _check_payable(session: Session, project: Project, worker: Worker, amount: Decimal, base: bool) -> None:
    if amount <= 0:
        raise Invalid("a payment must be more than nothing", "amount")
    check_not_being_paid(session, worker)
    now_owed = balance(session, project, worker)
    if amount > (owed := now_owed.base_owed if base else now_owed.bonus_owed):
        what = "in base rewards" if base else "beyond base rewards" if worker.stint_id else "for finished batches"
        raise Conflict(f"{worker.external_id!r} is owed only {owed} {project.currency} {what}", "amount")
