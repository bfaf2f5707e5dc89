"""A project's budget, rate, fee and currency. The caller holds the project's lock, or is making the project."""

from decimal import Decimal

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.errors import Conflict, Invalid
from dispatcher.services import recruiting
from dispatcher.services.pay import milliseconds
from dispatcher.store.tables import Batch, BatchState, Connector, Project

NAMES = "budget_seconds", "budget_amount", "hourly_rate", "fee_percent", "currency"
MAX_BUDGET_SECONDS = 10**10


def change(
    session: Session,
    project: Project,
    budget_seconds: float | None = None,
    budget_amount: Decimal | None = None,
    hourly_rate: Decimal | str | None = None,
    fee_percent: Decimal | None = None,
    currency: str | None = None,
) -> None:
    """What has been earned keeps the terms that it was earned on."""
    connector = session.get(Connector, project.id)
    if currency and currency != project.currency:
        if project.spent_ms or project.reserved_ms or connector:
            raise Conflict("the currency cannot change once there is work or a platform", "currency")
        project.currency = currency
    rate = project.rate if hourly_rate is None else abs(Decimal(hourly_rate))
    fee = project.fee_percent if fee_percent is None else abs(fee_percent)
    if (rate, fee) != (project.rate, project.fee_percent) and _is_promised(session, project):
        raise Conflict(
            "the rate and fee cannot change while a batch or stint is open; pause the project and let them end",
            "hourly_rate" if rate != project.rate else "fee_percent",
        )
    plain = money.rounded(rate, project.currency)
    project.hourly_rate, project.fee_percent = f"{plain:f}" if plain == rate else f"{rate:.4f}", fee
    if connector:
        recruiting.check_rate(project, connector)
    _set_budget(project, budget_seconds, budget_amount)


def _set_budget(project: Project, seconds: float | None, amount: Decimal | None) -> None:
    if seconds is not None and amount is not None:
        raise Invalid("give budget_seconds or budget_amount, not both", "budget_amount")
    if seconds is not None:
        project.budget_ms, project.budget_amount = milliseconds(seconds), None
    elif (amount := project.budget_amount if amount is None else amount) is not None:
        project.budget_ms, project.budget_amount = 0, money.payable(amount, project.currency, "budget_amount")
        if not project.rate:
            raise Invalid("a budget given as an amount needs an hourly rate above 0", "hourly_rate")
        if project.budget_seconds > MAX_BUDGET_SECONDS:
            raise Invalid(f"at this rate that buys more than {MAX_BUDGET_SECONDS:,} seconds", "budget_amount")


def _is_promised(session: Session, project: Project) -> bool:
    leased = select(Batch.id).where(Batch.project_id == project.id, Batch.state == BatchState.OPEN)
    return bool(project.held_ms or session.scalar(leased.limit(1))) or recruiting.has_open_stints(session, project)
