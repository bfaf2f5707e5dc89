"""A project's money at a glance, with a page of its workers' balances."""

from dataclasses import dataclass
from decimal import Decimal

from dispatcher.money import ZERO
from dispatcher.services import payments
from dispatcher.services.context import Context
from dispatcher.services.overview.listings import PER_PAGE
from dispatcher.services.paging import Page
from dispatcher.services.payments import Balance
from dispatcher.store.tables import Project


@dataclass(frozen=True)
class Accounts:
    earned: Decimal
    paid: Decimal
    owed: Decimal
    balances: Page[Balance]


def of_project(context: Context, project: Project, search: str = "", page: int = 1) -> Accounts:
    every = payments.of_project(context, project)
    found = [balance for balance in every if search.casefold() in balance.worker.external_id.casefold()]
    return Accounts(
        earned=sum((balance.amount for balance in every), ZERO),
        paid=sum((balance.paid for balance in every), ZERO),
        owed=sum((balance.owed for balance in every), ZERO),
        balances=Page(found[(page - 1) * PER_PAGE : page * PER_PAGE], len(found), page, PER_PAGE),
    )
