"""Charts as images. An address names its data, so a browser fetches a chart again only when that changes."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

from flask import Blueprint, Response, request, url_for

from api import current
from dispatcher.errors import NotFound
from dispatcher.services import access
from dispatcher.services.context import Context
from dispatcher.services.overview import series
from dispatcher.store.tables import Project, Worker

Series = series.Forecast | series.Progress | series.Timings

OF_PROJECT: dict[str, Callable[[Context, Project], Series]] = {
    "forecast": series.forecast,
    "progress": series.progress,
    "timings": series.project_timings,
}

blueprint = Blueprint("charts", __name__)


class Chart(NamedTuple):
    data: Series
    url: str


def of_project(project: Project, name: str) -> Chart:
    data = OF_PROJECT[name](current.context(), project)
    return Chart(data, url_for("dashboard.charts.project", project_id=project.id, name=name, v=_version(data)))


def of_worker(worker: Worker) -> Chart:
    data = series.worker_timings(current.context(), worker)
    return Chart(data, url_for("dashboard.charts.worker", worker_id=worker.id, v=_version(data)))


@blueprint.get("/projects/<project_id>/charts/<name>.svg", endpoint="project")
def project_image(project_id: str, name: str) -> Response:
    project = current.project(project_id)
    if name not in OF_PROJECT:
        raise NotFound("no such chart")
    return _image(of_project(project, name).data)


@blueprint.get("/workers/<worker_id>/timings.svg", endpoint="worker")
def worker_image(worker_id: str) -> Response:
    return _image(of_worker(access.own_worker(current.context(), current.requester(), worker_id)).data)


def _version(data: Series) -> str:
    return hashlib.sha256(repr(data).encode()).hexdigest()[:16]


def _image(data: Series) -> Response:
    if not data:
        raise NotFound("there is nothing to draw yet")
    # Imported here, because matplotlib takes half a second to load and most processes never draw.
    from api.pages.dashboard import drawing

    response = Response(drawing.svg(data, "narrow" in request.args), mimetype="image/svg+xml")
    # matplotlib colours its shapes with style attributes. The image holds no text of any user's.
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
    if request.args.get("v") == _version(data):
        response.headers["Cache-Control"] = "private, max-age=86400, immutable"
    return response
