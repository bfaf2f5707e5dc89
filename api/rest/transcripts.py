"""Transcripts, the changes behind them, and downloads."""

import tempfile
from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate
from webargs.fields import DelimitedList

from api import current
from api.rest.fields import PagingSchema, Text, about, guarded, page_schema
from api.rest.uploads import download
from dispatcher.services import corrections, deciding, exports, reviewing
from dispatcher.services.paging import Page
from dispatcher.transcripts.changes import STATUSES, Source

FILE = {"type": "string", "format": "binary"}

blueprint = guarded("transcripts", current.requester, "The results.")


class DownloadSchema(Schema):
    reflow = fields.Boolean(load_default=False, metadata=about("Make new cues for a draft that came with its own."))
    include_withheld = fields.Boolean(load_default=False, metadata=about("Write withheld speech, and not a marker."))


class TranscriptQuerySchema(DownloadSchema):
    format = fields.String(load_default="json", validate=validate.OneOf(list(exports.FORMATS)))
    version = fields.String(load_default="current", validate=validate.OneOf(["current", "draft"]))


class ExportQuerySchema(DownloadSchema):
    format = DelimitedList(
        fields.String(validate=validate.OneOf(list(exports.FORMATS))),
        load_default=exports.TRANSCRIPTS,
        validate=validate.Length(min=1),
    )


class WordsSchema(Schema):
    first_word = fields.Integer(required=True, strict=True)
    end_word = fields.Integer(required=True, strict=True, metadata=about("Equal to first_word for an insertion."))
    text = Text(20_000, required=True)


class EditSchema(WordsSchema):
    shown = Text(20_000, metadata=about("The text that you started from. Only what differs from it is then changed."))


class UndoSchema(Schema):
    undone = fields.Boolean(required=True)


class ChangeSchema(WordsSchema):
    id = fields.Integer()
    start = fields.Float(attribute="audio_start")
    end = fields.Float(attribute="audio_end")
    draft_text = fields.String()
    source = fields.String(validate=validate.OneOf([source.value for source in Source]))
    name_id = fields.String(allow_none=True, metadata=about("The answer on a name that it is part of."))
    worker = fields.String(allow_none=True)
    status = fields.String(validate=validate.OneOf(STATUSES))
    chance = fields.Float(
        attribute="estimate", allow_none=True, metadata=about("Estimated: that it is right and the draft wrong.")
    )
    recording_id = fields.String()
    recording = fields.String()
    created_at = fields.Float()


class HeldPlaceSchema(ChangeSchema):
    rivals = fields.List(fields.Nested(ChangeSchema), metadata=about("The other texts that are held for its place."))


class ReviewQuerySchema(PagingSchema):
    machines = fields.Boolean(load_default=False, metadata=about("The machines' suggestions, in place of people's."))


class ChangesSchema(Schema):
    changes = fields.List(fields.Nested(ChangeSchema))


@blueprint.get("/recordings/<recording_id>/transcript")
@blueprint.arguments(TranscriptQuerySchema, location="query")
@blueprint.response(200, FILE, content_type="*/*")
def transcript(query: dict[str, Any], recording_id: str) -> Response:
    """Download a transcript

    `csv` is the table of changes, and `jsonl` the manifest of checked phrases.
    """
    recording, format = current.recording(recording_id), query.pop("format")
    text = exports.of_recording(current.context(), recording, format, query.pop("version") == "draft", **query)
    return download(text, exports.FORMATS[format], f"{exports.file_stem(recording.name)}.{format}")


@blueprint.get("/projects/<project_id>/export")
@blueprint.arguments(ExportQuerySchema, location="query")
@blueprint.response(200, FILE, content_type="application/zip")
def export(query: dict[str, Any], project_id: str) -> Response:
    """Download the whole project as a zip"""
    project = current.project(project_id)
    archive = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    exports.write_zip(exports.of_project(current.context(), project.id, query.pop("format"), **query), archive)
    archive.seek(0)
    return download(archive, "application/zip", f"{exports.file_stem(project.name)}.zip")


@blueprint.get("/recordings/<recording_id>/changes")
@blueprint.response(200, ChangesSchema)
def changes(recording_id: str) -> dict[str, list[corrections.ListedChange]]:
    """List a recording's changes, in reading order"""
    return {"changes": corrections.proposals(current.context(), current.recording(recording_id))}


@blueprint.post("/recordings/<recording_id>/changes")
@blueprint.arguments(EditSchema)
@blueprint.response(201, ChangeSchema)
def edit(change: dict[str, Any], recording_id: str) -> corrections.ListedChange:
    """Edit the text at some of the draft's words

    Only what differs from the current text is changed. The reply is the first such change; undoing it undoes them all.
    """
    return deciding.edit(current.context(), current.recording(recording_id), **change)


@blueprint.patch("/recordings/<recording_id>/changes/<int(max=9007199254740991):change_id>")
@blueprint.arguments(UndoSchema)
@blueprint.response(200, ChangeSchema)
def undo(body: dict[str, bool], recording_id: str, change_id: int) -> corrections.ListedChange:
    """Reject a change's words at its place, or have them applied whatever their odds"""
    return deciding.set_undone(current.context(), current.recording(recording_id), change_id, body["undone"])


@blueprint.get("/projects/<project_id>/review")
@blueprint.arguments(ReviewQuerySchema, location="query")
@blueprint.response(200, page_schema("changes", HeldPlaceSchema))
def review(query: dict[str, Any], project_id: str) -> Page[corrections.ListedChange]:
    """List the places where changes were held back, most valuable first"""
    return reviewing.review_queue(current.context(), current.project(project_id), **query)
