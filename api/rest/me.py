"""A worker's own standing: their totals, their time outside batches, their stint and their problems."""

from typing import Any

from marshmallow import Schema, fields

from api import current
from api.rest.fields import Name, Text, about, guarded, number
from api.rest.stints import StintSchema
from dispatcher.services import crowd, extra_time, problems, stints

MAX_PROBLEM_LENGTH = 2000
MAX_REPORTED_SECONDS = 7 * 86_400

blueprint = guarded("me", current.worker, "A worker's pay, time and stint.")


class EarningsSchema(Schema):
    seconds = fields.Float(attribute="worker.paid_seconds")
    amount = fields.Decimal(as_string=True)
    currency = fields.String(attribute="project.currency")


class ExtraTimeSchema(Schema):
    instructions = number(0, MAX_REPORTED_SECONDS)
    practice = number(0, MAX_REPORTED_SECONDS)
    waiting = number(0, MAX_REPORTED_SECONDS)


class MeSchema(Schema):
    worker_id = fields.String(attribute="worker.id")
    external_id = fields.String(attribute="worker.external_id")
    answers = fields.Integer(attribute="worker.answers")
    answers_in_plan = fields.Integer(metadata=about("How many had arrived when the current plan was made."))
    earnings = fields.Nested(EarningsSchema)
    hourly_rate = fields.String(attribute="project.hourly_rate")
    paid = fields.Decimal(as_string=True, metadata=about("What the requester has recorded as paid."))
    extra_time = fields.Nested(ExtraTimeSchema, metadata=about("The seconds outside batches that were accepted."))
    consented_at = fields.Float(attribute="worker.consented_at", allow_none=True)
    stint = fields.Nested(StintSchema, allow_none=True)

    def get_attribute(self, totals: Any, name: str, default: Any) -> Any:
        if name == "extra_time":
            return extra_time.reported_seconds(totals.worker)
        return totals if name == "earnings" else super().get_attribute(totals, name, default)


class ProblemSchema(Schema):
    text = Text(MAX_PROBLEM_LENGTH, 1, required=True)
    segment_id = Name(allow_none=True)


@blueprint.get("/me")
@blueprint.response(200, MeSchema)
def me() -> crowd.Totals:
    """Get your totals, and your completion code once your stint is finished"""
    return crowd.totals(current.context(), current.worker())


@blueprint.post("/me/time")
@blueprint.arguments(ExtraTimeSchema)
@blueprint.response(200, MeSchema)
def report_time(seconds: dict[str, float]) -> crowd.Totals:
    """Report your time outside batches

    Send total seconds so far. They are accepted as far as the server saw them pass, up to 300 for the instructions,
    120 for practice, and for waiting 300 plus a tenth of your time in batches. They are paid once you have answered,
    or if the work ends before you get any.
    """
    return crowd.totals(current.context(), extra_time.report(current.context(), current.worker(), **seconds))


@blueprint.post("/me/consent")
@blueprint.response(204)
def consent() -> None:
    """Agree to the project's terms, if you joined before reading them"""
    crowd.record_consent(current.context(), current.worker())


@blueprint.delete("/me/stint")
@blueprint.response(200, MeSchema)
def leave() -> crowd.Totals:
    """Give up your stint

    The time that you worked stays earned, but there is no base reward and no code.
    """
    stints.leave(current.context(), current.worker())
    return crowd.totals(current.context(), current.worker())


@blueprint.post("/me/problems")
@blueprint.arguments(ProblemSchema)
@blueprint.response(204)
def report_problem(body: dict[str, Any]) -> None:
    """Tell the requester of a problem"""
    problems.report(current.context(), current.worker(), **body)
