"""Slides, notes and glossaries."""

from typing import Any

from flask import Response
from flask_smorest.fields import Upload
from marshmallow import Schema, fields, validate

from api import current
from api.rest.fields import PagingSchema, about, guarded, page_schema
from api.rest.uploads import download, upload, uploader
from dispatcher.adaptation.materials.reading import MAX_BYTES
from dispatcher.services import access, materials
from dispatcher.services.paging import Page
from dispatcher.store.tables import Material, MaterialState

FORM_BYTES = 1 << 16

blueprint = guarded("materials", uploader(MAX_BYTES + FORM_BYTES), "Slides, notes and glossaries.")


class MaterialSchema(Schema):
    id = fields.String()
    recording_id = fields.String(allow_none=True, metadata=about("Null if it serves the whole project."))
    name = fields.String()
    state = fields.String(validate=validate.OneOf([state.value for state in MaterialState]))
    failure = fields.String(allow_none=True, metadata=about("Why it, or its scanned pages, could not be read."))
    words = fields.Integer()
    pages_left = fields.Integer(metadata=about("Scanned pages that are still to be read."))


class MaterialFileSchema(Schema):
    file = Upload(required=True)


MaterialsPage = page_schema("materials", MaterialSchema)


def _own(material_id: str) -> Material:
    return access.own_material(current.context(), current.requester(), material_id)


@blueprint.post("/projects/<project_id>/materials")
@blueprint.arguments(MaterialFileSchema, location="files")
@blueprint.response(201, MaterialSchema)
def add(files: dict[str, Any], project_id: str) -> Material:
    """Add slides, notes or a glossary for the whole project"""
    return materials.add(current.context(), current.project(project_id).id, upload(files["file"], "material"))


@blueprint.post("/recordings/<recording_id>/materials")
@blueprint.arguments(MaterialFileSchema, location="files")
@blueprint.response(201, MaterialSchema)
def add_to_recording(files: dict[str, Any], recording_id: str) -> Material:
    """Add slides, notes or a glossary for one recording"""
    recording = current.recording(recording_id)
    return materials.add(current.context(), recording.project_id, upload(files["file"], "material"), recording.id)


@blueprint.get("/projects/<project_id>/materials")
@blueprint.arguments(PagingSchema, location="query")
@blueprint.response(200, MaterialsPage)
def listing(paging: dict[str, Any], project_id: str) -> Page[Material]:
    """List a project's materials, with those of its recordings"""
    return materials.listing(current.context(), current.project(project_id).id, **paging)


@blueprint.get("/recordings/<recording_id>/materials")
@blueprint.arguments(PagingSchema, location="query")
@blueprint.response(200, MaterialsPage)
def listing_of_recording(paging: dict[str, int], recording_id: str) -> Page[Material]:
    """List the materials that serve a recording"""
    recording = current.recording(recording_id)
    return materials.listing(current.context(), recording.project_id, recording.id, **paging)


@blueprint.get("/materials/<material_id>")
@blueprint.response(200, MaterialSchema)
def show(material_id: str) -> Material:
    """Get a material"""
    return _own(material_id)


@blueprint.get("/materials/<material_id>/text")
@blueprint.response(200, {"type": "string"}, content_type="text/plain")
def text(material_id: str) -> Response:
    """Get the text that was read from a material"""
    material = _own(material_id)
    return download(materials.text_of(current.context(), material), "text/plain", f"{material.name}.txt")


@blueprint.delete("/materials/<material_id>")
@blueprint.response(204)
def delete(material_id: str) -> None:
    """Delete a material"""
    materials.delete(current.context(), _own(material_id))
