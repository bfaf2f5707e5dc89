"""A project's pay, and its recruiting on a platform."""

from flask import Blueprint, redirect, render_template, url_for
from werkzeug import Response

from api import current
from api.pages.dashboard import query
from api.rest.payments import download
from api.rest.projects import join_url
from dispatcher.errors import NotFound
from dispatcher.platforms.presets import PRESETS
from dispatcher.services import pay_sheets, recruiting
from dispatcher.services.overview import accounts, listings

NEWEST_PAYMENTS = 10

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
        sheet_sums=sheet and {column: pay_sheets.total(sheet.rows, column) for column in pay_sheets.SUMS},
        paid_out=accounts.paid_out(context, project.id, per_page=NEWEST_PAYMENTS),
    )


@blueprint.get("/projects/<project_id>/pay/sheet")
def sheet(project_id: str) -> Response:
    """The download, here so that a link to a sheet that is no longer open is refused with a page."""
    found = pay_sheets.unpaid(current.context(), current.project(project_id).id, query.text("id") or None)
    if found is None:
        raise NotFound("there is no unpaid pay sheet")
    return download(found.rows, f"pay-sheet-{found.id}")


@blueprint.get("/projects/<project_id>/pay/history")
def history(project_id: str) -> str:
    project = current.project(project_id)
    paid_out = accounts.paid_out(current.context(), project.id, page=query.page())
    return render_template("dashboard/project/pay_history.html", project=project, paid_out=paid_out)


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
