"""A project's workers, as the requester sees them."""

from marshmallow import Schema, fields

from api import current
from api.rest.fields import Name, PagingSchema, about, guarded, page_schema
from api.rest.projects import join_url
from dispatcher.services import access, crowd
from dispatcher.services.paging import Page
from dispatcher.store.tables import Worker

blueprint = guarded("workers", current.requester, "Who works on a project.")


class InvitationSchema(Schema):
    external_id = Name(required=True)


class WorkerSchema(InvitationSchema):
    id = fields.String()
    answers = fields.Integer()
    paid_seconds = fields.Float()
    revoked = fields.Boolean()
    consented_at = fields.Float(allow_none=True)
    seen_at = fields.Float(allow_none=True)


class LinkSchema(Schema):
    worker = fields.Nested(WorkerSchema)
    join_code = fields.String()
    join_url = fields.String(metadata=about("Personal, and shown only this once."))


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
