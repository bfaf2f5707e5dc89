"""The workers' editor: one page, which does the rest through the REST interface."""

import mimetypes

from flask import Blueprint, current_app, render_template

from api import current
from api.pages.editor import wording
from dispatcher.errors import NotFound
from dispatcher.services import crowd

ALONE = "EDITOR_ALONE"
"""The app setting that leaves out names, consent, practice and pay, for `earmark fix`."""

# The registry of some Windows machines calls scripts plain text, and browsers refuse such modules.
mimetypes.add_type("text/javascript", ".js")

blueprint = Blueprint(
    "editor", __name__, template_folder="templates", static_folder="static", static_url_path="/editor"
)


@blueprint.get("/join/<code>")
def page(code: str) -> str:
    project, invited = crowd.behind_link(current.context(), code)
    return render_template(
        "editor/page.html",
        code=code,
        project=project,
        invited=invited,
        alone=current_app.config.get(ALONE, False),
        style_guide=project.style_guide or wording.DEFAULT_STYLE_GUIDE,
        consent=project.consent or wording.DEFAULT_CONSENT,
    )


@blueprint.get("/join/", defaults={"_": ""})
@blueprint.get("/join/<path:_>")
@blueprint.errorhandler(NotFound)
def bad_link(_: object) -> tuple[str, int]:
    return render_template("editor/bad_link.html"), 404
