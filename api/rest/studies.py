"""A project's study on Prolific."""

from decimal import Decimal
from typing import Any

from api import current
from api.rest.fields import PagingSchema, guarded, page_schema
from api.rest.projects import join_url
from api.rest.study_schemas import ConfirmationSchema, DecisionSchema, NewStudySchema, StudySchema, SubmissionSchema
from dispatcher.services.paging import Page
from dispatcher.services.prolific import deciding, drafting, reports, studies
from dispatcher.store.tables import Study

STUDY = "/projects/<project_id>/study"

blueprint = guarded("studies", current.requester, "Recruiting and paying on Prolific. A 202 reaches it in seconds.")


@blueprint.post(STUDY)
@blueprint.arguments(NewStudySchema)
@blueprint.response(201, StudySchema)
def draft(settings: dict[str, Any], project_id: str) -> Study:
    """Draft a study, sized to the budget

    This costs nothing. The project takes Prolific's fee, and admits no new workers by its open link until the study
    is settled or discarded. The state is `creating` while Prolific has not answered.
    """
    drafting.draft(current.context(), current.project(project_id), join_url(""), **settings)
    return _study(project_id)


@blueprint.get(STUDY)
@blueprint.response(200, StudySchema)
def show(project_id: str) -> Study:
    """Get the project's latest study"""
    return _study(project_id)


@blueprint.delete(STUDY)
@blueprint.response(204)
def discard(project_id: str) -> None:
    """Discard a draft, here and on Prolific"""
    drafting.discard(current.context(), current.project(project_id))


@blueprint.post(f"{STUDY}/publish")
@blueprint.arguments(ConfirmationSchema)
@blueprint.response(202, StudySchema)
def publish(body: dict[str, Decimal], project_id: str) -> Study:
    """Publish the draft, which spends real money

    If Prolific refuses, the study is a `draft` again, and its `notice` says why.
    """
    studies.publish(current.context(), current.project(project_id), body["most_cost"])
    return _study(project_id)


@blueprint.post(f"{STUDY}/pause")
@blueprint.response(202, StudySchema)
def pause(project_id: str) -> Study:
    """Recruit nobody new for now"""
    studies.pause(current.context(), current.project(project_id).id)
    return _study(project_id)


@blueprint.post(f"{STUDY}/resume")
@blueprint.response(202, StudySchema)
def resume(project_id: str) -> Study:
    """Recruit again, as far as the budget allows"""
    studies.resume(current.context(), current.project(project_id).id)
    return _study(project_id)


@blueprint.post(f"{STUDY}/stop")
@blueprint.response(202, StudySchema)
def stop(project_id: str) -> Study:
    """Recruit nobody new, for good

    Those who have a place can finish, and are paid.
    """
    studies.stop(current.context(), current.project(project_id).id)
    return _study(project_id)


@blueprint.post(f"{STUDY}/check")
@blueprint.response(202, StudySchema)
def check(project_id: str) -> Study:
    """Look at Prolific now, without waiting for the next poll"""
    studies.check_now(current.context(), current.project(project_id).id)
    return _study(project_id)


@blueprint.post(f"{STUDY}/abandon")
@blueprint.response(200, StudySchema)
def abandon(project_id: str) -> Study:
    """Stop following a study that cannot be reached or will not settle

    Nothing is sent to Prolific. Stopping it there, and paying what the pay sheet then shows, is up to you.
    """
    studies.abandon(current.context(), current.project(project_id).id)
    return _study(project_id)


@blueprint.get(f"{STUDY}/submissions")
@blueprint.arguments(PagingSchema, location="query")
@blueprint.response(200, page_schema("submissions", SubmissionSchema))
def submissions(paging: dict[str, int], project_id: str) -> Page[reports.Row]:
    """List the study's submissions, those with a question first"""
    return reports.rows(current.context(), _study(project_id), **paging)


@blueprint.post(f"{STUDY}/submissions/<submission_id>/decision")
@blueprint.arguments(DecisionSchema)
@blueprint.response(202, StudySchema)
def decide(body: dict[str, str], project_id: str, submission_id: str) -> Study:
    """Answer a submission's question"""
    deciding.decide(current.context(), current.project(project_id).id, submission_id, body["decision"])
    return _study(project_id)


def _study(project_id: str) -> Study:
    return studies.latest(current.context(), current.project(project_id).id)
