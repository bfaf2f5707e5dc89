"""The list of projects, and a project's overview, review queue and settings."""

from decimal import Decimal

from flask import Blueprint, render_template

from api import current
from api.pages.dashboard import charts, query
from api.pages.editor import wording
from api.rest import amounts
from api.rest.projects import join_url
from dispatcher.services import pay, sampling, unresolved
from dispatcher.services.overview import listings, review, series, totals
from dispatcher.services.terms import MAX_BUDGET_SECONDS

ROWS_AT_A_GLANCE = 5

blueprint = Blueprint("projects", __name__)


@blueprint.get("/")
def listing() -> str:
    found = listings.projects(current.context(), current.requester(), query.text("q"), query.page())
    return render_template("dashboard/projects.html", projects=found)


@blueprint.get("/projects/<project_id>")
def overview(project_id: str) -> str:
    context, project = current.context(), current.project(project_id)
    return render_template(
        "dashboard/project/overview.html",
        project=project,
        join_url=join_url(project.join_code),
        totals=totals.of_project(context, project.id),
        left=unresolved.totals(context, project.id) if project.outcome else [],
        forecast=charts.of_project(project, "forecast"),
        samples_to_stop=sampling.SAMPLES_TO_STOP,
        progress=charts.of_project(project, "progress"),
        timings=charts.of_project(project, "timings"),
        recordings=listings.recordings(context, project.id, per_page=ROWS_AT_A_GLANCE).items,
        workers=listings.busiest_workers(context, project, ROWS_AT_A_GLANCE),
    )


@blueprint.get("/projects/<project_id>/quote")
def quote(project_id: str) -> str:
    """A sentence on what a budget would cost and buy, shown while the requester types one."""
    project = current.project(project_id)
    typed = query.seconds("budget_amount") if project.rate else None
    amount = None if typed is None else Decimal(str(min(typed, amounts.MOST)))
    seconds = query.seconds("budget_seconds") if amount is None else project.ms_within(amount) / 1000
    seconds = min(seconds or 0, MAX_BUDGET_SECONDS)
    return render_template(
        "dashboard/project/quote.html",
        project=project,
        budget_seconds=seconds,
        budget_amount=amount,
        cost=project.cost_of(pay.milliseconds(seconds)),
        forecast=series.forecast(current.context(), project),
    )


@blueprint.get("/projects/<project_id>/review")
def review_queue(project_id: str) -> str:
    project = current.project(project_id)
    machines = query.text("state") == "suggested" or not project.quality_checks
    cases = review.page_of(current.context(), project, query.page(), machines)
    return render_template("dashboard/project/review.html", project=project, cases=cases, machines=machines)


@blueprint.get("/projects/<project_id>/unresolved")
def list_unresolved(project_id: str) -> str:
    project = current.project(project_id)
    items = unresolved.listing(current.context(), project.id, query.page())
    return render_template("dashboard/project/unresolved.html", project=project, items=items)


@blueprint.get("/projects/<project_id>/settings")
def settings(project_id: str) -> str:
    project = current.project(project_id)
    return render_template(
        "dashboard/project/settings.html",
        project=project,
        totals=totals.of_project(current.context(), project.id),
        wording=wording,
    )
