"""A project's pay, and its recruiting on a platform."""

from flask import Blueprint, redirect, render_template, url_for
from werkzeug import Response

from api import current
from api.pages.dashboard import query
from api.rest.projects import join_url
from dispatcher.platforms.presets import PRESETS
from dispatcher.services import pay_sheets, recruiting
from dispatcher.services.overview import accounts, listings

blueprint = Blueprint("paying", __name__)


@blueprint.get("/projects/<project_id>/pay")
def pay(project_id: str) -> str:
    context, project = current.context(), current.project(project_id)
    sheet = pay_sheets.unpaid(context, project.id)
    return render_template(
        "dashboard/project/pay.html",
        project=project,
        accounts=accounts.of_project(context, project, query.text("q"), query.page()),
        connector=recruiting.connector_of(context, project.id),
        sheet=sheet,
        sheet_total=sheet and pay_sheets.total(sheet.rows, "owed"),
    )


@blueprint.get("/projects/<project_id>/platform")
def platform(project_id: str) -> str | Response:
    context, project = current.context(), current.project(project_id)
    found = recruiting.of_project(context, project)
    if found and found.connector.verified:
        return redirect(url_for("dashboard.prolific.page", project_id=project.id))
    chosen = query.text("platform")
    return render_template(
        "dashboard/project/platform.html",
        project=project,
        recruiting=found,
        entry_url=found and recruiting.entry_link(found.connector, join_url(project.join_code)),
        presets=PRESETS,
        platform=found.connector.platform if found else chosen if chosen in PRESETS else None,
        stints=recruiting.stints_of(context, project.id, query.text("q"), query.page(), listings.PER_PAGE),
    )
