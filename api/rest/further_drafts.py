"""Other recognisers' drafts of a recording."""

from typing import Any

from flask_smorest.fields import Upload
from marshmallow import Schema, fields

from api import current
from api.rest.fields import about, guarded
from api.rest.materials import FORM_BYTES
from api.rest.uploads import upload, uploader
from dispatcher.services import further_drafts
from dispatcher.store.tables import FurtherDraft
from dispatcher.transcripts.reading import MAX_DRAFT_BYTES

blueprint = guarded("drafts", uploader(MAX_DRAFT_BYTES + FORM_BYTES), "Further drafts, which vote on the first.")


class FurtherDraftSchema(Schema):
    id = fields.String()
    recording_id = fields.String()
    name = fields.String()
    words = fields.Integer()
    agreement = fields.Float(metadata=about("The share of words that it has in common with the first draft."))
    warning = fields.Function(
        further_drafts.warning, metadata={"type": ["string", "null"], **about("Why it is unlikely to help.")}
    )
    created_at = fields.Float()


class FurtherDraftsSchema(Schema):
    drafts = fields.List(fields.Nested(FurtherDraftSchema))


class DraftFileSchema(Schema):
    draft = Upload(required=True)


@blueprint.post("/recordings/<recording_id>/drafts")
@blueprint.arguments(DraftFileSchema, location="files")
@blueprint.response(201, FurtherDraftSchema)
def add(files: dict[str, Any], recording_id: str) -> FurtherDraft:
    """Add another recogniser's draft

    Sending the same one again changes nothing.
    """
    return further_drafts.add(current.context(), current.recording(recording_id), upload(files["draft"], "draft"))


@blueprint.get("/recordings/<recording_id>/drafts")
@blueprint.response(200, FurtherDraftsSchema)
def listing(recording_id: str) -> dict[str, list[FurtherDraft]]:
    """List a recording's further drafts"""
    return {"drafts": further_drafts.listing(current.context(), current.recording(recording_id))}


@blueprint.delete("/recordings/<recording_id>/drafts/<draft_id>")
@blueprint.response(204)
def delete(recording_id: str, draft_id: str) -> None:
    """Delete a further draft, and withdraw its votes"""
    further_drafts.delete(current.context(), current.recording(recording_id), draft_id)
