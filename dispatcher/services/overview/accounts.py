"""A project's money at a glance: its totals, its workers' balances, and what has been paid."""

from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import select

from dispatcher.money import ZERO
from dispatcher.services import payments
from dispatcher.services.context import Context
from dispatcher.services.overview.listings import PER_PAGE
from dispatcher.services.paging import Page, page_of
from dispatcher.services.payments import Balance
from dispatcher.store.tables import EntryKind, LedgerEntry, Project, Worker

PAID_OUT = EntryKind.BASE_PAYMENT, EntryKind.PAYMENT, EntryKind.FEE


@dataclass(frozen=True)
class Accounts:
    earned: Decimal
    fees: Decimal
    paid: Decimal
    owed: Decimal
    balances: Page[Balance]


def of_project(context: Context, project: Project, search: str = "", page: int = 1) -> Accounts:
    every = payments.of_project(context, project)
    found = [balance for balance in every if search.casefold() in balance.worker.external_id.casefold()]
    return Accounts(
        earned=sum((balance.amount for balance in every), ZERO),
        fees=sum((balance.fees for balance in every), ZERO),
        paid=sum((balance.paid for balance in every), ZERO),
        owed=sum((balance.owed for balance in every), ZERO),
        balances=Page(found[(page - 1) * PER_PAGE : page * PER_PAGE], len(found), page, PER_PAGE),
    )


def paid_out(
    context: Context, project_id: str, worker_id: str | None = None, page: int = 1, per_page: int = PER_PAGE
) -> Page[tuple[LedgerEntry, str]]:
    """The ledger's payments and fees, the newest first, each with its worker's name."""
    query = select(LedgerEntry).where(LedgerEntry.project_id == project_id, LedgerEntry.kind.in_(PAID_OUT))
    if worker_id:
        query = query.where(LedgerEntry.worker_id == worker_id)
    found = page_of(context, query.order_by(LedgerEntry.created_at.desc(), LedgerEntry.id), page, per_page)
    named = select(Worker.id, Worker.external_id).where(Worker.id.in_({entry.worker_id for entry in found.items}))
    with context.read() as session:
        names = {row.id: row.external_id for row in session.execute(named)}
    return Page([(entry, names[entry.worker_id]) for entry in found.items], found.total, page, per_page)
