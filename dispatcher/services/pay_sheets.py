"""The table of what workers have earned, and sheets that freeze what is owed while it is paid by hand."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, NotFound
from dispatcher.services import exports, milestones, payments
from dispatcher.services.context import Context
from dispatcher.store.tables import Connector, EntryKind, PaySheet, Project, StintState, Worker

COLUMNS = (
    *("external_id", "seconds", "amount", "currency", "paid", "owed", "base_owed", "bonus_owed", "fees"),
    *("code", "submission_id", "worker_id"),
)
SUMS = "amount", "paid", "owed", "base_owed", "bonus_owed", "fees"

Row = dict[str, Any]


def rows(context: Context, project: Project) -> list[Row]:
    """One for every worker, as things stand."""
    return [row_of(balance) for balance in payments.of_project(context, project)]


def row_of(balance: payments.Balance) -> Row:
    worker, stint = balance.worker, balance.stint
    return {name: f"{getattr(balance, name):f}" for name in SUMS} | {
        "external_id": worker.external_id,
        "seconds": worker.paid_seconds,
        "currency": balance.project.currency,
        "code": stint.code if stint and stint.state == StintState.FINISHED else None,
        "submission_id": stint and stint.submission_id,
        "worker_id": worker.id,
    }


def total(table: Sequence[Row], column: str) -> Decimal:
    return sum((Decimal(row[column]) for row in table), Decimal(0))


def as_csv(table: Sequence[Row]) -> str:
    return exports.spreadsheet([COLUMNS, *([row[name] for name in COLUMNS] for row in table)])


def make(context: Context, project_id: str) -> PaySheet:
    """A sheet of those who are owed something. While one is unpaid it is that one, so no debt is on two sheets."""
    with context.locked(project_id) as (session, project):
        if sheet := payments.unpaid_sheet(session, project_id):
            return sheet
        if (connector := session.get(Connector, project_id)) and connector.verified:
            raise Conflict("this project pays through the platform's API, so a sheet could pay somebody twice")
        owed = [row_of(balance) for balance in payments.balances(session, project) if balance.owed > 0]
        if not owed:
            raise Conflict("nobody is owed anything; work counts once its batch or stint has ended")
        sheet = PaySheet(project_id=project_id, rows=owed, created_at=context.clock())
        session.add(sheet)
    return sheet


def unpaid(context: Context, project_id: str, sheet_id: str | None = None) -> PaySheet | None:
    """Refuses if `sheet_id` names any other sheet, as it does on a page that is out of date."""
    with context.read() as session:
        return _unpaid(session, project_id, sheet_id)


def discard(context: Context, project_id: str, sheet_id: str | None = None) -> None:
    with context.locked(project_id) as (session, _):
        if sheet := _unpaid(session, project_id, sheet_id):
            session.delete(sheet)


def mark_paid(context: Context, project_id: str, sheet_id: str) -> PaySheet:
    """Record what the sheet lists, and nothing that has been earned since. Repeatable."""
    with context.locked(project_id) as (session, project):
        sheet, now = _named(session, project_id, sheet_id), context.clock()
        if sheet.paid_at is not None:
            return sheet
        workers = {w.id: w for w in session.scalars(select(Worker).where(Worker.project_id == project_id))}
        for row in sheet.rows:
            for kind, column in (EntryKind.BASE_PAYMENT, "base_owed"), (EntryKind.PAYMENT, "bonus_owed"):
                if (amount := Decimal(row[column])) > 0:
                    payments.enter(session, project, workers[row["worker_id"]], kind, amount, f"sheet {sheet.id}", now)
        sheet.paid_at = now
        milestones.review(session, project, now)
    return sheet


def _named(session: Session, project_id: str, sheet_id: str) -> PaySheet:
    sheet = session.get(PaySheet, sheet_id)
    if sheet is None or sheet.project_id != project_id:
        raise NotFound("no such pay sheet; it may have been discarded", "sheet_id")
    return sheet


def _unpaid(session: Session, project_id: str, sheet_id: str | None) -> PaySheet | None:
    if sheet_id is None:
        return payments.unpaid_sheet(session, project_id)
    if (sheet := _named(session, project_id, sheet_id)).paid_at is not None:
        raise Conflict("this pay sheet has already been marked as paid", "sheet_id")
    return sheet
