"""A project's workers, and one worker."""

from flask import Blueprint, render_template

from api import current
from api.pages.dashboard import charts, query
from api.rest.projects import join_url
from dispatcher.quality import evidence
from dispatcher.services import access, payments, problems, records
from dispatcher.services.overview import accounts, listings

NEWEST_PROBLEMS = 10

blueprint = Blueprint("workers", __name__)


@blueprint.get("/projects/<project_id>/workers")
def listing(project_id: str) -> str:
    project = current.project(project_id)
    return render_template(
        "dashboard/project/workers.html",
        project=project,
        join_url=join_url(project.join_code),
        workers=listings.workers(current.context(), project, query.text("q"), query.page()),
        problems=problems.listing(current.context(), project.id, per_page=NEWEST_PROBLEMS),
    )


@blueprint.get("/workers/<worker_id>")
def show(worker_id: str) -> str:
    worker = access.own_worker(current.context(), current.requester(), worker_id)
    project = current.project(worker.project_id)
    [row] = listings.worker_rows(current.context(), project, [worker])
    return render_template(
        "dashboard/worker.html",
        project=project,
        row=row,
        balance=payments.of_worker(current.context(), worker),
        paid_out=accounts.paid_out(current.context(), project.id, worker.id, query.page()),
        problems=problems.listing(current.context(), project.id, worker.id),
        evidence=evidence.summary(records.tally_of(worker)),
        timings=charts.of_worker(worker),
    )
