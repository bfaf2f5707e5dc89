"""The workers' editor: one page, which does the rest through the REST interface."""

import mimetypes

from flask import Blueprint, current_app, render_template, request

from api import current, opening
from api.pages.editor import wording
from dispatcher.errors import NotFound, Unauthorized
from dispatcher.services import crowd, extra_time, recruiting
from dispatcher.store.tables import Project, Worker

ALONE = "EDITOR_ALONE"
"""The app setting that leaves out names, consent, practice and pay, for `earmark fix`."""

# The registry of some Windows machines calls scripts plain text, and browsers refuse such modules.
mimetypes.add_type("text/javascript", ".js")

blueprint = Blueprint(
    "editor", __name__, template_folder="templates", static_folder="static", static_url_path="/editor"
)


@blueprint.get("/join/<code>")
def page(code: str) -> str:
    project, invited = _behind(code)
    platform = None if invited else recruiting.connector_of(current.context(), project.id)
    too_late = project.outcome and not platform
    return render_template(
        "editor/page.html",
        code=code,
        project=project,
        invited=invited,
        connector=platform,
        too_late=too_late,
        opened="" if too_late else opening.note(code),
        caps=[ms / 1000 for ms in extra_time.CAPS_MS],
        alone=current_app.config.get(ALONE, False),
        style_guide=project.style_guide or wording.DEFAULT_STYLE_GUIDE,
        consent=project.consent or wording.DEFAULT_CONSENT,
    )


@blueprint.get("/join/", defaults={"_": ""})
@blueprint.get("/join/<path:_>")
@blueprint.errorhandler(NotFound)
@blueprint.errorhandler(Unauthorized)
def bad_link(_: object) -> tuple[str, int]:
    return render_template("editor/bad_link.html", code=(request.view_args or {}).get("code")), 404


def _behind(code: str) -> tuple[Project, Worker | None]:
    """An open link that was turned off or replaced still serves those who joined by it, by `return.js`."""
    try:
        return crowd.behind_link(current.context(), code)
    except NotFound:
        totals = crowd.totals(current.context(), current.worker())
        if code not in (totals.project.join_code, *totals.project.former_join_codes):
            raise
        return totals.project, totals.worker
