"""The requesters' dashboard. Its views only read: the pages make every change through the REST interface."""

from flask import Blueprint, Response

from api.pages.dashboard import (
    charts,
    figures,
    names,
    paying,
    projects,
    prolific,
    recordings,
    signing_in,
    webhooks,
    workers,
)
from api.rest.routes import PREFIX

blueprint = Blueprint(
    "dashboard", __name__, template_folder="templates", static_folder="static", static_url_path="/static/dashboard"
)
for part in (signing_in, projects, recordings, names, workers, paying, prolific, webhooks, charts):
    blueprint.register_blueprint(part.blueprint)
for name, function in figures.FILTERS.items():
    blueprint.add_app_template_filter(function, name)
blueprint.add_app_template_global(PREFIX, "API")  # type: ignore[arg-type]


@blueprint.get("/favicon.ico")
def favicon() -> Response:
    return blueprint.send_static_file("favicon.ico")
