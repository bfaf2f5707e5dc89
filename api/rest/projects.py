"""A requester's projects."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema

from api import current
from api.rest.amounts import Amount
from api.rest.fields import Name, PagingSchema, Text, about, guarded, number, page_schema
from dispatcher.services import jobs, plan_store, projects
from dispatcher.services.paging import Page
from dispatcher.services.terms import MAX_BUDGET_SECONDS
from dispatcher.store.tables import Outcome, Project, ProjectState

blueprint = guarded("projects", current.requester, "Budgets and settings.")


class ProjectChangeSchema(Schema):
    name = Name()
    budget_seconds = number(0, MAX_BUDGET_SECONDS)
    budget_amount = Amount(metadata=about("Instead of budget_seconds. Covers all pay, fees and rounding."))
    hourly_rate = Amount(10**9, metadata=about("12.00 by default. A change applies to new work only."))
    currency = fields.String(validate=validate.Regexp(r"[A-Za-z]{3}\Z", error="Must be a code such as USD."))
    fee_percent = Amount(100, metadata=about("What the platform adds to each payment, tax included."))
    max_workers = fields.Integer(allow_none=True, strict=True, validate=validate.Range(0, 10**9))
    batch_seconds = number(1, 3600, metadata=about("Active time per batch. 150 by default."))
    target_error_rate = number(0, 1, allow_none=True, metadata=about("Stop spending at this many errors per word."))
    invitation_only = fields.Boolean(metadata=about("Turns the open join link off."))
    style_guide = Text(20_000, allow_none=True, metadata=about("Shown to workers. Null gives the default."))
    consent = Text(20_000, allow_none=True, metadata=about("What workers agree to. Null gives the default."))
    contact = Text(1000, allow_none=True, metadata=about("How workers can reach the requester."))

    @post_load
    def as_stored(self, settings: dict[str, Any], **_: Any) -> dict[str, Any]:
        if "currency" in settings:
            settings["currency"] = settings["currency"].upper()
        return settings


class NewProjectSchema(ProjectChangeSchema):
    name = Name(required=True)
    trust_reported_time = fields.Boolean(metadata=about("Pay reported time even if the server saw less pass."))
    external_audio = fields.Boolean(metadata=about("Hand out recordings that have no audio here."))
    quality_checks = fields.Boolean()

    @validates_schema
    def has_budget(self, settings: dict[str, Any], **_: Any) -> None:
        if not settings.keys() & {"budget_seconds", "budget_amount"}:
            raise ValidationError("Missing data for required field. Give it, or budget_amount.", "budget_seconds")


class ProjectSchema(NewProjectSchema):
    id = fields.String()
    state = fields.String(validate=validate.OneOf([state.value for state in ProjectState]))
    join_code = fields.String()
    join_url = fields.Function(lambda project: join_url(project.join_code), metadata={"type": "string"})
    spent_seconds = fields.Float()
    reserved_seconds = fields.Float()
    budget_amount = Amount(allow_none=True, metadata=about("Null if the budget is given as time."))
    spent_amount = Amount(metadata=about("All that has been earned, with its fees, rounded as it is paid."))
    reserved_amount = Amount()
    outcome = fields.String(
        allow_none=True,
        validate=validate.OneOf([outcome.value for outcome in Outcome]),
        metadata=about("Why the work has ended. Null while it goes on."),
    )
    pending_jobs = fields.Function(
        lambda project: len(jobs.pending_of(current.context(), project.id)),
        metadata={"type": "integer", "description": "0 when imports and plans are up to date."},
    )
    error_rate = fields.Float(allow_none=True, metadata=about("Estimated errors per word that remain."))
    error_rate_low = fields.Float(allow_none=True, metadata=about("With error_rate_high, a 90% interval."))
    error_rate_high = fields.Float(allow_none=True)
    free_errors_removed = fields.Float(metadata=about("Estimated: by machine changes, net."))
    poor_crowd = fields.Boolean(metadata=about("Most of the work so far has been of little use."))
    samples = fields.Integer(metadata=about("Random segments behind the estimate."))
    created_at = fields.Float()


class CurvePointSchema(Schema):
    budget_seconds = fields.Float()
    expected_errors = fields.Float()


def join_url(code: str) -> str:
    return current.public_url(f"/join/{code}")


@blueprint.post("/projects")
@blueprint.arguments(NewProjectSchema)
@blueprint.response(201, ProjectSchema)
def create(settings: dict[str, Any]) -> Project:
    """Create a project"""
    return projects.create(current.context(), current.requester(), **settings)


@blueprint.get("/projects")
@blueprint.arguments(PagingSchema, location="query")
@blueprint.response(200, page_schema("projects", ProjectSchema))
def listing(paging: dict[str, int]) -> Page[Project]:
    """List your projects"""
    return projects.listing(current.context(), current.requester(), **paging)


@blueprint.get("/projects/<project_id>")
@blueprint.response(200, ProjectSchema)
def show(project_id: str) -> Project:
    """Get a project"""
    return current.project(project_id)


@blueprint.patch("/projects/<project_id>")
@blueprint.arguments(ProjectChangeSchema)
@blueprint.response(200, ProjectSchema)
def update(settings: dict[str, Any], project_id: str) -> Project:
    """Change the budget or other settings

    A budget that is cut below what is spent and reserved takes full effect as the open batches end.
    """
    return projects.update(current.context(), current.project(project_id).id, **settings)


@blueprint.post("/projects/<project_id>/join-link")
@blueprint.response(200, ProjectSchema)
def replace_join_link(project_id: str) -> Project:
    """Replace a join link that has leaked

    Workers who have joined keep their tokens.
    """
    return projects.replace_join_link(current.context(), current.project(project_id).id)


@blueprint.post("/projects/<project_id>/pause")
@blueprint.response(200, ProjectSchema)
def pause(project_id: str) -> Project:
    """Hand out no new batches for now"""
    return projects.set_state(current.context(), current.project(project_id).id, ProjectState.PAUSED)


@blueprint.post("/projects/<project_id>/resume")
@blueprint.response(200, ProjectSchema)
def resume(project_id: str) -> Project:
    """Hand out batches again"""
    return projects.set_state(current.context(), current.project(project_id).id, ProjectState.OPEN)


@blueprint.post("/projects/<project_id>/close")
@blueprint.response(200, ProjectSchema)
def close(project_id: str) -> Project:
    """Hand out no new batches, for good"""
    return projects.set_state(current.context(), current.project(project_id).id, ProjectState.CLOSED)


@blueprint.delete("/projects/<project_id>")
@blueprint.response(204)
def delete(project_id: str) -> None:
    """Delete a project with its audio, answers and ledger

    A draft study is deleted from Prolific first.
    """
    projects.delete(current.context(), current.project(project_id).id)


@blueprint.get("/projects/<project_id>/curve")
@blueprint.response(200, CurvePointSchema(many=True))
def curve(project_id: str) -> list[dict[str, float]]:
    """Estimate the errors that further budgets would remove"""
    points = plan_store.budget_curve(current.context(), current.project(project_id).id)
    return [{"budget_seconds": seconds, "expected_errors": errors} for seconds, errors in points]
