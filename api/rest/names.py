"""Recurring names, and how they are written."""

from typing import Any

from marshmallow import Schema, fields, validate

from api import current
from api.rest.fields import Name, PagingSchema, Text, about, guarded, page_schema
from dispatcher.adaptation.names.grouping import BACKERS
from dispatcher.services.names import answering, asking
from dispatcher.services.paging import Page
from dispatcher.store import tables

LONGEST_NAME, MOST_SPELLINGS = 100, 200

blueprint = guarded("names", current.requester, "One answer for all the spellings of a name.")


class PlaceSchema(Schema):
    id = fields.String()
    recording_id = fields.String()
    recording = fields.String()
    has_audio = fields.Boolean()
    start = fields.Float(metadata=about("Of the stretch to play."))
    end = fields.Float()
    before = fields.String()
    text = fields.String()
    after = fields.String()
    spelling = fields.String()
    new_text = fields.String(allow_none=True, metadata=about("In a preview."))


class SpellingSchema(Schema):
    text = fields.String()
    places = fields.Integer(attribute="count")


class QuestionSchema(Schema):
    spellings = fields.List(fields.Nested(SpellingSchema))
    proposal = fields.String()
    proposed_by = fields.String(validate=validate.OneOf(BACKERS))
    places = fields.Integer()
    recordings = fields.Integer()
    expected_errors = fields.Float(metadata=about("A rough figure, by which the list is ordered."))
    samples = fields.List(fields.Nested(PlaceSchema))


class QuestionsQuerySchema(PagingSchema):
    search = Text(LONGEST_NAME, data_key="q", load_default="", metadata=about("Part of a spelling."))


class RespellingSchema(Schema):
    text = Name(LONGEST_NAME, required=True)
    spellings = fields.List(Name(LONGEST_NAME), required=True, validate=validate.Length(1, MOST_SPELLINGS))


class NameAnswerSchema(RespellingSchema):
    text = Name(LONGEST_NAME, required=True, allow_none=True, metadata=about("Null leaves them as they are."))
    apart = fields.List(
        Name(LONGEST_NAME), validate=validate.Length(max=MOST_SPELLINGS), metadata=about("Spellings of another name.")
    )
    left_out = fields.List(
        Text(LONGEST_NAME),
        validate=validate.Length(max=answering.MOST_PLACES),
        load_only=True,
        metadata=about("The ids of places in the preview that are to stay."),
    )


class NameSchema(NameAnswerSchema):
    id = fields.String()
    places = fields.Integer(metadata=about("How many it changed."))
    created_at = fields.Float()


class PlacesSchema(Schema):
    places = fields.List(fields.Nested(PlaceSchema))


@blueprint.get("/projects/<project_id>/names/questions")
@blueprint.arguments(QuestionsQuerySchema, location="query")
@blueprint.response(200, page_schema("questions", QuestionSchema))
def questions(query: dict[str, Any], project_id: str) -> Page[asking.Question]:
    """List the recurring rare words that have no answer, most valuable first"""
    return asking.questions(current.context(), current.project(project_id), **query)


@blueprint.post("/projects/<project_id>/names/preview")
@blueprint.arguments(RespellingSchema)
@blueprint.response(200, PlacesSchema)
def preview(body: dict[str, Any], project_id: str) -> dict[str, Any]:
    """List the places that an answer would change"""
    return {"places": answering.preview(current.context(), current.project(project_id), **body)}


@blueprint.post("/projects/<project_id>/names")
@blueprint.arguments(NameAnswerSchema)
@blueprint.response(201, NameSchema)
def answer(body: dict[str, Any], project_id: str) -> tables.Name:
    """Say how a name is written, and replace its spellings everywhere"""
    return answering.answer(current.context(), current.project(project_id), **body)


@blueprint.get("/projects/<project_id>/names")
@blueprint.arguments(PagingSchema, location="query")
@blueprint.response(200, page_schema("names", NameSchema))
def answered(paging: dict[str, int], project_id: str) -> Page[tables.Name]:
    """List the answers, the latest first"""
    return answering.answered(current.context(), current.project(project_id).id, **paging)


@blueprint.delete("/projects/<project_id>/names/<name_id>")
@blueprint.response(204)
def undo(project_id: str, name_id: str) -> None:
    """Undo an answer, with all of its changes"""
    answering.undo(current.context(), current.project(project_id).id, name_id)
