"""What is sent and got for a Prolific study."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from api import current
from api.rest.fields import Name, Text, about
from dispatcher.services.prolific import drafting, reports
from dispatcher.services.prolific.questions import Decision, Question
from dispatcher.store.tables import Study, StudyState


def _amount(description: str, **options: Any) -> fields.Decimal:
    return fields.Decimal(as_string=True, validate=validate.Range(0, 10**9), metadata=about(description), **options)


def _whole_minutes(seconds: int) -> None:
    if seconds % 60:
        raise ValidationError("Must be whole minutes.")


class NewStudySchema(Schema):
    name = Name(metadata=about("The title that participants see."))
    description = Text(5000, 1, metadata=about("Plain text that participants read before they accept."))
    stint_seconds = fields.Integer(
        validate=[validate.Range(60, 7200), _whole_minutes],
        metadata=about(f"How long one person works, in whole minutes. {drafting.STINT_SECONDS} by default."),
    )
    base_reward = _amount("Paid on approval; the rest is a bonus. By default the stint at the hourly rate.")
    places = fields.Integer(
        validate=validate.Range(1, 10**5),
        allow_none=True,
        metadata=about("By default, sized to the budget and the work."),
    )
    at_once = fields.Integer(
        validate=validate.Range(1, 1000), metadata=about(f"The most who work together. {drafting.AT_ONCE} by default.")
    )
    folder_id = Name(metadata=about("From `GET /prolific`. Needed if several workspaces have the project's currency."))


class TallySchema(Schema):
    places_taken = fields.Integer(metadata=about("By people who are at work or have submitted."))
    approved = fields.Integer(metadata=about("Submissions whose base reward has been paid."))
    given_up = fields.Integer(metadata=about("Returned, timed out or rejected."))
    questions = fields.Integer(metadata=about("Submissions that wait for your decision."))


class StudySchema(NewStudySchema):
    id = fields.String()
    state = fields.String(
        validate=validate.OneOf([state.value for state in StudyState]),
        metadata=about("What is wanted of it. `settled` means stopped, with nothing left to pay."),
    )
    prolific_id = fields.String(allow_none=True, metadata=about("Its id on Prolific."))
    prolific_status = fields.String(allow_none=True, metadata=about("As last seen there."))
    fee_percent = _amount("Prolific's fee and VAT together.")
    base_cost = _amount("Prolific's own total for the base rewards, with fees and VAT.")
    most_cost = _amount("The same with the largest bonuses that the places could earn.")
    notice = fields.String(allow_none=True, metadata=about("Why it is not recruiting."))
    trouble = fields.String(allow_none=True, metadata=about("Why the last look at it failed."))
    checked_at = fields.Float(allow_none=True, metadata=about("When a look last succeeded."))
    submissions = fields.Nested(TallySchema, metadata=about("Counts."))
    created_at = fields.Float()

    def get_attribute(self, study: Study, name: str, default: Any) -> Any:
        if name == "submissions":
            return reports.tally(current.context(), study)
        return super().get_attribute(study, name, default)


class ConfirmationSchema(Schema):
    most_cost = _amount("The study's `most_cost`, to show that you have seen it.", required=True)


class SubmissionSchema(Schema):
    id = fields.String(attribute="submission.id", metadata=about("Prolific's id."))
    participant_id = fields.String(attribute="submission.participant_id", metadata=about("The worker's `external_id`."))
    status = fields.String(attribute="submission.status", metadata=about("Prolific's, such as `AWAITING REVIEW`."))
    worked_seconds = fields.Float(attribute="stint.worked_seconds", metadata=about("Absent if they never came."))
    bonus_paid = _amount("Seen on the submission.")
    bonus_under_way = _amount("Not sent yet, or sent and not seen yet.")
    question = fields.String(
        attribute="submission.question",
        allow_none=True,
        validate=validate.OneOf([question.value for question in Question]),
        metadata=about("What waits for you."),
    )
    message = fields.String(attribute="submission.message", allow_none=True, metadata=about("The question in words."))
    decisions = fields.List(fields.String(), metadata=about("What you can answer."))


class DecisionSchema(Schema):
    decision = fields.String(
        required=True,
        validate=validate.OneOf([decision.value for decision in Decision]),
        metadata=about("One of the submission's `decisions`. `leave` leaves what is owed for the pay sheet."),
    )
