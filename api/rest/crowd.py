"""A project's workers, as the requester sees them."""

from typing import Any

from marshmallow import Schema, fields, validate

from api import current
from api.rest.fields import Name, PagingSchema, about, guarded, page_schema
from api.rest.projects import join_url
from dispatcher.quality import evidence
from dispatcher.services import access, crowd, problems, records
from dispatcher.services.paging import Page
from dispatcher.store.tables import Standing, Worker

blueprint = guarded("workers", current.requester, "Who works on a project.")


class InvitationSchema(Schema):
    external_id = Name(required=True)


class WorkerSchema(InvitationSchema):
    id = fields.String()
    answers = fields.Integer()
    paid_seconds = fields.Float()
    standing = fields.String(validate=validate.OneOf([standing.value for standing in Standing]))
    revoked = fields.Boolean()
    consented_at = fields.Float(allow_none=True)
    seen_at = fields.Float(allow_none=True)


class StandingSchema(Schema):
    standing = fields.String(required=True, validate=validate.OneOf(["checked", "trusted", "stopped", "reinstated"]))


class RecordSchema(Schema):
    fix = fields.Float(metadata=about("Estimated: the share of real errors that they fix."))
    fix_range = fields.List(fields.Float(), metadata=about("A 90% interval."))
    spoil = fields.Float(metadata=about("Estimated: the share of right words that they spoil."))
    spoil_range = fields.List(fields.Float())
    trusted = fields.Boolean(metadata=about("The evidence is enough for their changes to go straight in."))


class DossierSchema(Schema):
    worker = fields.Nested(WorkerSchema)
    record = fields.Nested(RecordSchema)
    evidence = fields.Dict(fields.String(), fields.Float())


class LinkSchema(Schema):
    worker = fields.Nested(WorkerSchema)
    join_code = fields.String()
    join_url = fields.String(metadata=about("Personal, and shown only this once."))


class ReportSchema(Schema):
    text = fields.String(attribute="problem.text")
    worker_id = fields.String(attribute="problem.worker_id")
    external_id = fields.String()
    recording_id = fields.String(allow_none=True, metadata=about("With `start`, the segment that it is about."))
    start = fields.Float(allow_none=True)
    created_at = fields.Float(attribute="problem.created_at")


@blueprint.get("/projects/<project_id>/problems")
@blueprint.arguments(PagingSchema, location="query")
@blueprint.response(200, page_schema("problems", ReportSchema))
def reported(paging: dict[str, Any], project_id: str) -> Page[problems.Report]:
    """List the problems that workers have reported, the newest first"""
    return problems.listing(current.context(), current.project(project_id).id, **paging)


@blueprint.get("/projects/<project_id>/workers")
@blueprint.arguments(PagingSchema, location="query")
@blueprint.response(200, page_schema("workers", WorkerSchema))
def listing(paging: dict[str, int], project_id: str) -> Page[Worker]:
    """List a project's workers"""
    return crowd.listing(current.context(), current.project(project_id).id, **paging)


@blueprint.post("/projects/<project_id>/invitations")
@blueprint.arguments(InvitationSchema)
@blueprint.response(201, LinkSchema)
def invite(body: dict[str, str], project_id: str) -> dict[str, object]:
    """Invite a worker by name"""
    return _link(*crowd.invite(current.context(), current.project(project_id).id, body["external_id"]))


@blueprint.get("/workers/<worker_id>")
@blueprint.response(200, DossierSchema)
def show(worker_id: str) -> dict[str, object]:
    """Get a worker's record, with its evidence"""
    worker = _own(worker_id)
    [record] = records.measured(current.project(worker.project_id), [worker])
    return {"worker": worker, "record": record, "evidence": evidence.summary(records.tally_of(worker))}


@blueprint.patch("/workers/<worker_id>")
@blueprint.arguments(StandingSchema)
@blueprint.response(200, WorkerSchema)
def set_standing(body: dict[str, str], worker_id: str) -> Worker:
    """Trust, stop or reinstate a worker"""
    return records.set_standing(current.context(), _own(worker_id), Standing(body["standing"]))


@blueprint.post("/workers/<worker_id>/link")
@blueprint.response(200, LinkSchema)
def new_link(worker_id: str) -> dict[str, object]:
    """Give a worker a new personal link, which ends their old links and tokens"""
    return _link(*crowd.new_link(current.context(), _own(worker_id)))


@blueprint.delete("/workers/<worker_id>/link")
@blueprint.response(200, WorkerSchema)
def revoke(worker_id: str) -> Worker:
    """End a worker's links and tokens"""
    return crowd.revoke(current.context(), _own(worker_id))


def _own(worker_id: str) -> Worker:
    return access.own_worker(current.context(), current.requester(), worker_id)


def _link(worker: Worker, code: str) -> dict[str, object]:
    return {"worker": worker, "join_code": code, "join_url": join_url(code)}
