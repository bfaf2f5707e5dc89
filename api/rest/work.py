"""What a worker calls: join, take a batch, answer, return it."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from api import current, opening
from api.rest.fields import Name, Text, about, guarded, number
from api.rest.me import MAX_REPORTED_SECONDS, MeSchema
from dispatcher.services import answers, batches, crowd, shown
from dispatcher.store.tables import Batch

MAX_ANSWER_LENGTH = 2000
MAX_LINE_LENGTH = 3 * MAX_ANSWER_LENGTH

joining = Blueprint("joining", __name__, description="Becoming a worker. Needs no token.")
blueprint = guarded("work", current.worker, "A worker's batches.")


class JoinSchema(Schema):
    external_id = Name(metadata=about("Unique in the project. A personal link needs none."))
    join_secret = Text(255, 1, allow_none=True, metadata=about("Send the same one to join again."))
    consent = fields.Boolean(metadata=about("The worker has agreed to the project's terms."))
    submission_id = Name(allow_none=True, metadata=about("The platform's id for this visit."))
    opened = Text(255, metadata=about("The editor's proof of when its page was opened."))


class JoinedSchema(Schema):
    worker_id = fields.String()
    token = fields.String()


class AnswerSchema(Schema):
    line = Text(MAX_LINE_LENGTH, metadata=about("What the worker made of the segment's whole line."))
    shown = Text(MAX_LINE_LENGTH, metadata=about("The line before they typed, if you put their other answers into it."))
    text = Text(MAX_ANSWER_LENGTH, metadata=about("In place of `line`: the asked words. Empty if nothing was said."))
    seconds = number(0, MAX_REPORTED_SECONDS, required=True, metadata=about("All active time on this segment."))
    before = Text(MAX_ANSWER_LENGTH, allow_none=True, metadata=about("The context, if it was corrected."))
    after = Text(MAX_ANSWER_LENGTH, allow_none=True)
    unclear = fields.Boolean(metadata=about("The worker cannot make it out. The draft is left alone."))

    @validates_schema
    def has_words(self, answer: dict[str, Any], **_: object) -> None:
        if not (answer.keys() & {"line", "text"} or answer.get("unclear")):
            raise ValidationError("Send the corrected line, or the text of its asked words.", "text")


class WordSchema(Schema):
    text = fields.String()
    start = fields.Float()
    end = fields.Float()
    doubtful = fields.Boolean()
    joined = fields.Boolean(metadata=about("Written with no space before it."))
    part = fields.String(validate=validate.OneOf(["before", "text", "after"]))
    key = fields.String(metadata=about("The same for the same word in every segment of the batch."))

    def dump(self, obj: Any, *, many: bool | None = None) -> dict[str, Any]:
        # A batch has hundreds, and field by field they would be a third of its time.
        return obj._asdict()


class SuggestionSchema(Schema):
    old = fields.String(metadata=about("Empty for an insertion."))
    new = fields.String()
    text = fields.String(metadata=about("The segment's whole text with this one taken."))
    line = fields.String(metadata=about("Its whole line with this one taken."))


class SegmentSchema(Schema):
    id = fields.String(attribute="segment.id")
    recording = fields.String(attribute="recording.name")
    first_word = fields.Integer(attribute="segment.first_word")
    end_word = fields.Integer(attribute="segment.end_word")
    start = fields.Float(attribute="segment.start")
    end = fields.Float(attribute="segment.end")
    line = fields.String(metadata=about("The current transcript there: `before`, `text` and `after` as one."))
    text = fields.String(attribute="segment.text", metadata=about("The words that the worker is asked about."))
    suggestions = fields.List(fields.Nested(SuggestionSchema), metadata=about("Doubtful ones, the likeliest first."))
    terms = fields.List(fields.String(), attribute="segment.terms", metadata=about("Spellings that may be needed."))
    before = fields.String()
    after = fields.String()
    clip_url = fields.Function(
        lambda item: (
            current.public_url(f"/api/v1/segments/{item.segment.id}/clip") if item.recording.has_audio else None
        ),
        metadata={"type": ["string", "null"], "description": "Null where the audio is external."},
    )
    clip_start = fields.Float(attribute="segment.clip_start")
    clip_end = fields.Float(attribute="segment.clip_end")
    wide_clip_start = fields.Float(metadata=about("Where the clip begins with `wide=true`."))
    answer = fields.Nested(
        AnswerSchema, attribute="sent", allow_none=True, metadata=about("What has been sent so far.")
    )
    words = fields.List(fields.Nested(WordSchema), metadata=about("Only with `words=true`."))


class BatchSchema(Schema):
    id = fields.String()
    state = fields.String(validate=validate.OneOf(["open", "returned", "expired"]))
    reserved_seconds = fields.Float(metadata=about("The most that this batch can pay."))
    paid_seconds = fields.Float()


class OfferSchema(Schema):
    status = fields.String(validate=validate.OneOf(["work", "wait", "done"]))
    id = fields.String(attribute="batch.id")
    seconds = fields.Float(attribute="batch.seconds", metadata=about("Start no segment after this much active time."))
    reserved_seconds = fields.Float(attribute="batch.reserved_seconds")
    paid_seconds = fields.Float(attribute="batch.paid_seconds")
    segments = fields.List(fields.Nested(SegmentSchema))
    retry_after = fields.Float()
    reason = fields.String(validate=validate.OneOf(batches.REASONS))
    me = fields.Nested(MeSchema, metadata=about("Only with `me=true`."))


class OfferQuerySchema(Schema):
    words = fields.Boolean(load_default=False, metadata=about("Add each word's times and doubt."))
    returning = Name(load_default=None, metadata=about("The id of a batch to return first, which saves a call."))
    me = fields.Boolean(load_default=False, metadata=about("Add your totals, as from GET /me."))


class ClipQuerySchema(Schema):
    wide = fields.Boolean(load_default=False, metadata=about("Up to 10 s of context on each side."))


OFFER_WITH_WORDS = {True: OfferSchema(), False: OfferSchema(exclude=["segments.words"])}


@joining.post("/join/<join_code>")
@joining.arguments(JoinSchema)
@joining.response(200, JoinedSchema)
@joining.doc(security=[])
def join(body: dict[str, Any], join_code: str) -> dict[str, str]:
    """Join a project

    In a project that recruits on a platform, this starts a stint. A 409 that names `places` means that it is full.
    """
    opened_at = opening.opened_at(join_code, body.pop("opened", None))
    worker, token = crowd.join(current.context(), join_code, opened_at=opened_at, **body)
    return {"worker_id": worker.id, "token": token}


@blueprint.post("/batches")
@blueprint.arguments(OfferQuerySchema, location="query")
@blueprint.alt_response(200, schema=OfferSchema, success=True)
def lease(query: dict[str, Any]) -> Any:
    """Get your open batch, or a new one"""
    context, worker, schema = current.context(), current.worker(), OFFER_WITH_WORDS[query["words"]]
    old = query["returning"]
    offer = schema.dump(batches.exchange(context, worker, old) if old else batches.lease(context, worker))
    return offer | schema.dump({"me": crowd.totals(context, worker)}) if query["me"] else offer


@blueprint.put("/segments/<segment_id>/answer")
@blueprint.arguments(AnswerSchema)
@blueprint.response(200, BatchSchema)
def answer(body: dict[str, Any], segment_id: str) -> Batch:
    """Answer a segment

    Repeatable, and replaceable also after the batch has ended. The reply is the segment's batch.
    """
    return answers.submit(current.context(), current.worker(), segment_id, **body)


@blueprint.post("/batches/<batch_id>/return")
@blueprint.response(200, BatchSchema)
def give_back(batch_id: str) -> Batch:
    """Return a batch"""
    return batches.give_back(current.context(), current.worker(), batch_id)


@blueprint.get("/segments/<segment_id>/clip")
@blueprint.arguments(ClipQuerySchema, location="query")
@blueprint.response(200, {"type": "string", "format": "binary"}, content_type="audio/wav")
def clip(query: dict[str, bool], segment_id: str) -> Response:
    """Get a segment's audio"""
    return Response(shown.clip(current.context(), current.worker(), segment_id, query["wide"]), mimetype="audio/wav")
