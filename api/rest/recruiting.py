"""Recruiting on a platform by link and code."""

from typing import Any

from marshmallow import Schema, fields, validate

from api import current
from api.rest.amounts import Amount
from api.rest.fields import Name, PagingSchema, Text, about, guarded, number, page_schema
from api.rest.projects import join_url
from api.rest.stints import StintSchema
from dispatcher.errors import NotFound
from dispatcher.platforms.presets import PRESETS
from dispatcher.services import recruiting
from dispatcher.services.paging import Page

SHORTEST_STINT_SECONDS, LONGEST_STINT_SECONDS = 10, 8 * 3600

blueprint = guarded("recruiting", current.requester, "Workers who come from a platform for a stint.")


def parameter(description: str) -> fields.String:
    plain = validate.Regexp(r"[A-Za-z0-9_.-]{1,64}\Z", error="Must be up to 64 letters, digits, dots, - or _.")
    return fields.String(validate=plain, allow_none=True, metadata=about(description))


class ConnectorSchema(Schema):
    platform = fields.String(required=True, validate=validate.OneOf(PRESETS), metadata=about("Supplies the defaults."))
    stint_seconds = number(SHORTEST_STINT_SECONDS, LONGEST_STINT_SECONDS, required=True)
    base_reward = Amount(allow_none=True, metadata=about("By default, the stint's length at the hourly rate."))
    id_parameter = parameter("The query parameter that holds the worker's id.")
    submission_parameter = parameter("The one that holds the platform's id for this visit.")
    code = Name(allow_none=True, metadata=about("The completion code. Without one, each stint gets its own."))
    redirect_url = Text(2000, allow_none=True, metadata=about("May hold {code}, {id} and {submission}."))


class RecruitingSchema(ConnectorSchema):
    entry_url = fields.Function(
        lambda found: recruiting.entry_link(found.connector, join_url(found.join_code)),
        metadata={"type": "string", "description": "To give to the platform."},
    )
    places_left = fields.Integer(metadata=about("The most empty places that the budget and the cap allow now."))
    places_needed = fields.Integer(metadata=about("A generous estimate of how many stints the open work would fill."))

    def get_attribute(self, found: Any, name: str, default: Any) -> Any:
        return getattr(found if name.startswith("places_") else found.connector, name)


class StintQuerySchema(PagingSchema):
    search = Text(255, metadata=about("A completion code to verify, or a worker's external_id."))


class WorkedStintSchema(StintSchema):
    worker_id = fields.String()
    external_id = fields.String()
    submission_id = fields.String(allow_none=True)
    created_at = fields.Float()
    ended_at = fields.Float(allow_none=True)

    def get_attribute(self, pair: Any, name: str, default: Any) -> Any:
        stint, worker = pair
        return getattr(worker if name == "external_id" else stint, name)


@blueprint.put("/projects/<project_id>/connector")
@blueprint.arguments(ConnectorSchema)
@blueprint.response(200, RecruitingSchema)
def connect(settings: dict[str, Any], project_id: str) -> recruiting.Recruiting:
    """Recruit on a platform

    From now on, whoever joins by the open link works one stint.
    """
    return recruiting.connect(current.context(), current.project(project_id).id, **settings)


@blueprint.get("/projects/<project_id>/connector")
@blueprint.response(200, RecruitingSchema)
def show(project_id: str) -> recruiting.Recruiting:
    """Get the link for the platform, and the places left"""
    if found := recruiting.of_project(current.context(), current.project(project_id)):
        return found
    raise NotFound("this project does not recruit on a platform")


@blueprint.delete("/projects/<project_id>/connector")
@blueprint.response(204)
def disconnect(project_id: str) -> None:
    """Go back to workers who join without a stint"""
    recruiting.disconnect(current.context(), current.project(project_id).id)


@blueprint.get("/projects/<project_id>/stints")
@blueprint.arguments(StintQuerySchema, location="query")
@blueprint.response(200, page_schema("stints", WorkedStintSchema))
def stints(query: dict[str, Any], project_id: str) -> Page[Any]:
    """List stints, or verify a completion code"""
    return recruiting.stints_of(current.context(), current.project(project_id).id, **query)
