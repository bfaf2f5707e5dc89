"""What workers have earned, and recording what they have been paid."""

from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from api import current
from api.rest.amounts import Amount
from api.rest.fields import Name, PagingSchema, about, guarded, page_schema
from dispatcher.errors import NotFound
from dispatcher.services import access, pay_sheets, payments, voiding
from dispatcher.services.paging import Page
from dispatcher.store.tables import EntryKind, LedgerEntry, PaySheet

blueprint = guarded("payments", current.requester, "Earnings, payments and the ledger.")


class BalanceSchema(Schema):
    external_id = fields.String()
    seconds = fields.Float(metadata=about("All paid time."))
    amount = fields.String(metadata=about("Earned so far, base rewards included."))
    currency = fields.String()
    paid = fields.String()
    owed = fields.String(metadata=about("Leaves out an open batch or stint."))
    base_owed = fields.String(metadata=about("The part that is base rewards."))
    bonus_owed = fields.String(metadata=about("The rest."))
    fees = fields.String(metadata=about("The platform's, on top of `amount`."))
    code = fields.String(allow_none=True, metadata=about("Of their latest stint, once it is finished."))
    submission_id = fields.String(allow_none=True)
    worker_id = fields.String()


class SheetSchema(Schema):
    id = fields.String()
    created_at = fields.Float()
    paid_at = fields.Float(allow_none=True)
    payments = fields.List(fields.Nested(BalanceSchema), attribute="rows")


class SheetPaidSchema(Schema):
    sheet_id = Name(required=True)


class PaymentSchema(Schema):
    amount = Amount(required=True)
    reference = Name(required=True, metadata=about("Your name for this payment. Sent again, it is recorded once."))
    base = fields.Boolean(metadata=about("It pays base rewards, and not time beyond them."))
    fee = Amount(metadata=about("What the platform charged, if not the project's percentage."))
    refuse_repeat = fields.Boolean(metadata=about("Answer 409 if the reference has been recorded already."))


class FormatSchema(Schema):
    format = fields.String(load_default="json", validate=validate.OneOf(["json", "csv"]))


class WhichSheetSchema(Schema):
    sheet_id = Name(metadata=about("The sheet that you mean. If it has been paid or discarded, the call is refused."))


class SheetQuerySchema(WhichSheetSchema, FormatSchema):
    pass


class LedgerQuerySchema(PagingSchema):
    worker_id = Name()


class EntrySchema(Schema):
    id = fields.Integer()
    kind = fields.String(validate=validate.OneOf([kind.value for kind in EntryKind]))
    worker_id = fields.String()
    batch_id = fields.String(allow_none=True)
    seconds = fields.Float()
    amount = fields.Decimal(as_string=True, metadata=about("Earnings have nine places; payments and fees are whole."))
    reference = fields.String(allow_none=True)
    created_at = fields.Float()


@blueprint.get("/projects/<project_id>/payments")
@blueprint.arguments(FormatSchema, location="query")
@blueprint.alt_response(200, schema=BalanceSchema(many=True), success=True)
def balances(query: dict[str, str], project_id: str) -> Any:
    """Get what each worker has earned, been paid and is owed"""
    rows = pay_sheets.rows(current.context(), current.project(project_id))
    return download(rows, "payments") if query["format"] == "csv" else rows


@blueprint.post("/projects/<project_id>/pay-sheet")
@blueprint.response(200, SheetSchema)
def make_sheet(project_id: str) -> PaySheet:
    """Freeze what is owed, to pay it by hand

    While a sheet is unpaid, this gives that same sheet.
    """
    return pay_sheets.make(current.context(), current.project(project_id).id)


@blueprint.get("/projects/<project_id>/pay-sheet")
@blueprint.arguments(SheetQuerySchema, location="query")
@blueprint.response(200, SheetSchema)
def show_sheet(query: dict[str, str], project_id: str) -> PaySheet | Response:
    """Get the unpaid sheet"""
    sheet = pay_sheets.unpaid(current.context(), current.project(project_id).id, query.get("sheet_id"))
    if sheet is None:
        raise NotFound("there is no unpaid pay sheet")
    return download(sheet.rows, f"pay-sheet-{sheet.id}") if query["format"] == "csv" else sheet


@blueprint.delete("/projects/<project_id>/pay-sheet")
@blueprint.arguments(WhichSheetSchema, location="query")
@blueprint.response(204)
def discard_sheet(query: dict[str, str], project_id: str) -> None:
    """Discard the unpaid sheet"""
    pay_sheets.discard(current.context(), current.project(project_id).id, **query)


@blueprint.post("/projects/<project_id>/pay-sheet/paid")
@blueprint.arguments(SheetPaidSchema)
@blueprint.response(200, SheetSchema)
def mark_paid(body: dict[str, str], project_id: str) -> PaySheet:
    """Record a sheet as paid

    Repeatable. What has been earned since the sheet was made stays owed.
    """
    return pay_sheets.mark_paid(current.context(), current.project(project_id).id, body["sheet_id"])


@blueprint.post("/workers/<worker_id>/payments")
@blueprint.arguments(PaymentSchema)
@blueprint.response(200, BalanceSchema)
def record(body: dict[str, Any], worker_id: str) -> pay_sheets.Row:
    """Record a payment to one worker"""
    worker = access.own_worker(current.context(), current.requester(), worker_id)
    return pay_sheets.row_of(payments.record_by_hand(current.context(), worker, **body))


@blueprint.post("/workers/<worker_id>/void")
@blueprint.response(200, BalanceSchema)
def void(worker_id: str) -> pay_sheets.Row:
    """Void a made-up id

    Ends its access and its stint, and gives what it has earned back to the budget. Repeatable. Refused for a worker
    who has given an answer or been paid.
    """
    worker = access.own_worker(current.context(), current.requester(), worker_id)
    return pay_sheets.row_of(voiding.void(current.context(), worker))


@blueprint.get("/projects/<project_id>/ledger")
@blueprint.arguments(LedgerQuerySchema, location="query")
@blueprint.response(200, page_schema("entries", EntrySchema))
def ledger(query: dict[str, Any], project_id: str) -> Page[LedgerEntry]:
    """List the ledger's entries, the oldest first"""
    return payments.ledger(current.context(), current.project(project_id).id, **query)


def download(rows: list[pay_sheets.Row], stem: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={stem}.csv"}
    return Response(pay_sheets.as_csv(rows), mimetype="text/csv", headers=headers)
