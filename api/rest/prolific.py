"""A requester's Prolific account."""

from marshmallow import Schema, fields

from api import current
from api.rest.fields import Text, about, guarded
from dispatcher.errors import NotFound
from dispatcher.services.prolific import accounts
from dispatcher.store.tables import ProlificAccount

blueprint = guarded("prolific", current.requester, "The API token with which Earmark recruits and pays on Prolific.")


class ProlificTokenSchema(Schema):
    token = Text(1000, 1, required=True, metadata=about("A researcher's API token. It is never shown again."))


class FolderSchema(Schema):
    id = fields.String(metadata=about("Give it as a study's `folder_id`."))
    title = fields.String(metadata=about("Its name on Prolific."))
    workspace = fields.String(metadata=about("The name of the workspace that pays."))
    currency = fields.String(metadata=about("The workspace's currency."))


class ProlificAccountSchema(Schema):
    email = fields.String(metadata=about("Whose token it is."))
    folders = fields.List(fields.Nested(FolderSchema), metadata=about("What Prolific calls projects."))


@blueprint.put("/prolific")
@blueprint.arguments(ProlificTokenSchema)
@blueprint.response(200, ProlificAccountSchema)
def connect(body: dict[str, str]) -> ProlificAccount:
    """Store your Prolific token, or replace it

    It is tried at Prolific first, and stored encrypted.
    """
    return accounts.connect(current.context(), current.requester(), body["token"])


@blueprint.get("/prolific")
@blueprint.response(200, ProlificAccountSchema)
def show() -> ProlificAccount:
    """Get your Prolific account"""
    if account := accounts.of(current.context(), current.requester().id):
        return account
    raise NotFound("you have not entered a Prolific token")


@blueprint.post("/prolific/refresh")
@blueprint.response(200, ProlificAccountSchema)
def refresh() -> ProlificAccount | None:
    """Read your workspaces and projects from Prolific again"""
    return accounts.refresh(current.context(), current.requester())


@blueprint.delete("/prolific")
@blueprint.response(204)
def disconnect() -> None:
    """Forget your Prolific token

    Refused until every study has been settled or discarded.
    """
    accounts.disconnect(current.context(), current.requester())
