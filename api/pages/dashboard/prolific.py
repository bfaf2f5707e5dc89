"""A project's study on Prolific, from token to last payment."""

from contextlib import suppress

from flask import Blueprint, render_template

from api import current
from api.pages.dashboard import query
from dispatcher.errors import NotFound
from dispatcher.services.overview import listings
from dispatcher.services.prolific import accounts, drafting, reports, studies
from dispatcher.store.tables import Project

blueprint = Blueprint("prolific", __name__)


@blueprint.get("/projects/<project_id>/prolific")
def page(project_id: str) -> str:
    context, project, study = current.context(), current.project(project_id), None
    with suppress(NotFound):
        study = studies.latest(context, project.id)
    return render_template(
        "dashboard/prolific/page.html",
        project=project,
        account=accounts.of(context, project.requester_id),
        study=study,
        tally=study and reports.tally(context, study),
        rows=study and reports.rows(context, study, query.page(), listings.PER_PAGE),
        defaults=drafting,
    )


@blueprint.app_template_global()
def study_alarm(project: Project) -> str | None:
    return reports.alarm(current.context(), project.id)
