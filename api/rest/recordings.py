"""Recordings and their audio."""

from typing import Any

from flask import Response, request
from flask_smorest.fields import Upload
from marshmallow import Schema, ValidationError, fields, pre_load, validate, validates_schema

from api import current
from api.rest import upload_plans
from api.rest.fields import Name, PagingSchema, about, guarded, number, page_schema
from api.rest.uploads import LONGEST_PATH, MAX_UPLOAD_BYTES, ranged, upload, uploader
from dispatcher.services import deleting, listening, managing, media, placing, recordings, unresolved
from dispatcher.services.overview import ranges
from dispatcher.services.paging import Page
from dispatcher.store.tables import Listening, Recording, RecordingState

MAX_RANGES = 1000
MAX_OFFSET_SECONDS = 1000 * 3600


blueprint = guarded("recordings", uploader(MAX_UPLOAD_BYTES), "Drafts and audio.")


def _ends_after_start(span: tuple[float, float]) -> None:
    if span[1] <= span[0]:
        raise ValidationError("Must end after it starts.")


def _ranges(meaning: str) -> fields.Field[Any]:
    return fields.List(
        fields.Tuple((number(0, 10**6), number(0, 10**6)), validate=_ends_after_start),
        validate=validate.Length(max=MAX_RANGES),
        metadata=about(meaning),
    )


class RecordingChangeSchema(Schema):
    priority = number(0.01, 100, metadata=about("What an error here is worth. 1 by default."))
    check_all = fields.Boolean(metadata=about("Hand all of it out, in whole phrases, before anything else."))
    withheld = _ranges("[start, end] pairs that no worker may hear or read, and that downloads leave out.")
    skipped = _ranges("[start, end] pairs on which nothing is spent. They stay in downloads.")
    offset_seconds = number(
        -MAX_OFFSET_SECONDS,
        MAX_OFFSET_SECONDS,
        metadata=about(
            "Added to the draft's times, it gives the audio's. Setting it puts a mismatched recording to use."
        ),
    )


class RecordingSchema(RecordingChangeSchema):
    id = fields.String()
    name = fields.String()
    state = fields.String(validate=validate.OneOf([state.value for state in RecordingState]))
    failure = fields.String(allow_none=True)
    words = fields.Integer()
    seconds = fields.Float()
    has_audio = fields.Boolean()
    audio_pending = fields.Function(
        lambda recording: bool(recording.upload),
        metadata={"type": "boolean"} | about("Audio has come that is still to be imported, and may yet fail."),
    )
    error_rate = fields.Float(allow_none=True, metadata=about("Estimated errors per word that remain."))
    error_rate_low = fields.Float(allow_none=True, metadata=about("With error_rate_high, a 90% interval."))
    error_rate_high = fields.Float(allow_none=True)
    checked_share = fields.Float(metadata=about("Of its words, those that a person has heard and nobody disputes."))
    warnings = fields.List(fields.String(), metadata=about("What was found in it, done to it or could not be checked."))
    listening = fields.String(
        allow_none=True,
        validate=validate.OneOf([*(task.value for task in Listening), None]),
        metadata=about("What the recogniser has yet to finish."),
    )
    progress = fields.Float(attribute="listened", metadata=about("The share of that which is done."))
    listening_failure = fields.String(allow_none=True, metadata=about("What the recogniser left undone, and why."))


class RangeSchema(Schema):
    kind = fields.String(validate=validate.OneOf(ranges.KINDS), metadata=about("Which list it is in."))
    start = fields.Float()
    end = fields.Float()
    words = fields.Integer(metadata=about("How many words of the transcript it holds."))
    excerpt = fields.String(metadata=about("The first and last of them."))


class ChangedRecordingSchema(RecordingSchema):
    ranges = fields.List(
        fields.Nested(RangeSchema),
        metadata=about("What each withheld or skipped range holds."),
    )


class RecordingsQuerySchema(PagingSchema):
    order = fields.String(
        load_default="worst",
        validate=validate.OneOf(list(recordings.ORDERS)),
        metadata=about("`worst` begins with those that are not ready, and goes on by estimate. `added` never changes."),
    )


class UnresolvedSchema(Schema):
    kind = fields.String(validate=validate.OneOf(list(map(str, unresolved.KINDS))), metadata=about("What is left."))
    description = fields.String(metadata=about("The same, in words that can be shown."))
    recording_id = fields.String(attribute="recording.id")
    recording = fields.Function(lambda item: item.recording.name, metadata={"type": "string"})
    start = fields.Float(allow_none=True, metadata=about("In the audio, or before it. Null for a whole recording."))
    end = fields.Float(allow_none=True)
    count = fields.Integer(allow_none=True, metadata=about("Of held changes, or of unchecked words."))


class AddedSchema(Schema):
    recordings = fields.List(fields.Nested(RecordingSchema))


class NewFilesSchema(Schema):
    draft = Upload(metadata=about("Without one, the audio is transcribed."))
    audio = Upload()
    name = Name(recordings.MAX_NAME_LENGTH, metadata=about("Overrides the draft's own."))

    path = Name(LONGEST_PATH, metadata=about("From the upload's plan: the file's path, in place of its own name."))
    prefix = Name(LONGEST_PATH, metadata=about("From the upload's plan: it goes before the names in the draft."))
    joins = Name(metadata=about("From the upload's plan: the id of the recording that the draft's audio began."))

    @pre_load
    def with_form(self, files: Any, **_: Any) -> dict[str, Any]:
        """One schema has both the files and the form's fields, so that OpenAPI shows them as one body."""
        given = {key: value for key in ("name", "path", "prefix", "joins") if (value := request.form.get(key))}
        return {**files, **given}

    @validates_schema
    def has_a_file(self, files: dict[str, Any], **_: Any) -> None:
        if "draft" not in files and not files.get("audio"):
            raise ValidationError("Send a draft, audio or both.", "draft")


class AudioSchema(Schema):
    audio = Upload(required=True)


@blueprint.post("/projects/<project_id>/recordings")
@blueprint.arguments(NewFilesSchema, location="files")
@blueprint.response(201, AddedSchema)
def add(files: dict[str, Any], project_id: str) -> dict[str, list[Recording]]:
    """Add a draft, audio or both"""
    context, project, name = current.context(), current.project(project_id), files.get("name")
    path = files.get("path")
    if not files.get("draft") and files.get("audio"):
        return {"recordings": [recordings.pair_audio(context, project.id, upload(files["audio"], "audio", path), name)]}
    audio = upload(files["audio"], "audio") if files.get("audio") else None
    place = placing.DraftPlace(files.get("prefix", ""), files.get("joins")) if path else None
    return {
        "recordings": recordings.add(context, project.id, upload(files["draft"], "draft", path), audio, name, place)
    }


@blueprint.post("/projects/<project_id>/audio")
@blueprint.arguments(AudioSchema, location="files")
@blueprint.response(200, RecordingSchema)
def pair_audio(files: dict[str, Any], project_id: str) -> Recording:
    """Add audio to the recording that is named like the file, or else have it transcribed"""
    return recordings.pair_audio(current.context(), current.project(project_id).id, upload(files["audio"], "audio"))


@blueprint.post("/projects/<project_id>/upload-plan")
@blueprint.arguments(upload_plans.PathsSchema)
@blueprint.response(200, upload_plans.UploadPlanSchema)
def plan_upload(body: dict[str, list[str]], project_id: str) -> dict[str, Any]:
    """Say where each of many files goes

    Nothing is stored. Send the drafts, ask again with the same paths, and then send the audio.
    """
    return upload_plans.plan(current.context(), current.project(project_id).id, body["paths"])


@blueprint.get("/projects/<project_id>/recordings")
@blueprint.arguments(RecordingsQuerySchema, location="query")
@blueprint.response(200, page_schema("recordings", RecordingSchema))
def listing(paging: dict[str, Any], project_id: str) -> Page[Recording]:
    """List a project's recordings, the worst first"""
    return recordings.listing(current.context(), current.project(project_id).id, **paging)


@blueprint.get("/projects/<project_id>/unresolved")
@blueprint.arguments(PagingSchema, location="query")
@blueprint.response(200, page_schema("unresolved", UnresolvedSchema))
def list_unresolved(paging: dict[str, int], project_id: str) -> Page[unresolved.Item]:
    """List what is still unchecked, unclear or held, the most serious first"""
    return unresolved.listing(current.context(), current.project(project_id).id, **paging)


@blueprint.get("/recordings/<recording_id>")
@blueprint.response(200, RecordingSchema)
def show(recording_id: str) -> Recording:
    """Get a recording"""
    return current.recording(recording_id)


@blueprint.patch("/recordings/<recording_id>")
@blueprint.arguments(RecordingChangeSchema)
@blueprint.alt_response(200, schema=ChangedRecordingSchema, success=True)
def update(settings: dict[str, Any], recording_id: str) -> dict[str, Any]:
    """Set a priority or an offset, check all of it, or withhold or skip ranges"""
    recording = managing.update(current.context(), current.recording(recording_id), **settings)
    held = RangeSchema(many=True).dump([own._asdict() for own in ranges.of(current.context(), recording)])
    return dict(RecordingSchema().dump(recording), ranges=held)


@blueprint.delete("/recordings/<recording_id>")
@blueprint.response(204)
def delete(recording_id: str) -> None:
    """Delete a recording, with its audio, text and answers

    It works at any time. What workers have earned on it stays, and batches that hold some of it end.
    """
    deleting.delete_recording(current.context(), current.recording(recording_id))


@blueprint.put("/recordings/<recording_id>/audio")
@blueprint.arguments(AudioSchema, location="files")
@blueprint.response(200, RecordingSchema)
def attach_audio(files: dict[str, Any], recording_id: str) -> Recording:
    """Add a recording's audio, or replace it"""
    return recordings.attach_audio(current.context(), current.recording(recording_id), upload(files["audio"], "audio"))


@blueprint.post("/recordings/<recording_id>/listen")
@blueprint.response(200, RecordingSchema)
def listen(recording_id: str) -> Recording:
    """Ask the recogniser for what it left undone"""
    return listening.try_again(current.context(), current.recording(recording_id))


@blueprint.get("/recordings/<recording_id>/audio")
@blueprint.response(200, {"type": "string", "format": "binary"}, content_type="audio/wav")
def audio(recording_id: str) -> Response:
    """Get the decoded audio, whole or by Range"""
    recording = current.recording(recording_id)
    return ranged(
        media.open_decoded(current.context(), recording), "audio/wav", f"{recording.id}-{recording.draft_version}"
    )
