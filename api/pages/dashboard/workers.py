"""A project's workers, and one worker."""

from flask import Blueprint, render_template

from api import current
from api.pages.dashboard import charts, query
from api.rest.projects import join_url
from dispatcher.quality import evidence
from dispatcher.services import access, records
from dispatcher.services.overview import listings

blueprint = Blueprint("workers", __name__)


@blueprint.get("/projects/<project_id>/workers")
def listing(project_id: str) -> str:
    project = current.project(project_id)
    return render_template(
        "dashboard/project/workers.html",
        project=project,
        join_url=join_url(project.join_code),
        workers=listings.workers(current.context(), project, query.text("q"), query.page()),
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
        evidence=evidence.summary(records.tally_of(worker)),
        timings=charts.of_worker(worker),
    )
