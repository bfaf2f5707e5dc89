"""The names that recur in a project: those to be asked about, and those answered."""

from flask import Blueprint, render_template

from api import current
from api.pages.dashboard import query
from dispatcher.services.names import answering, asking
from dispatcher.services.overview.listings import PER_PAGE

blueprint = Blueprint("names", __name__)


@blueprint.get("/projects/<project_id>/names")
def listing(project_id: str) -> str:
    context, project = current.context(), current.project(project_id)
    if query.text("state") == "answered":
        names = answering.answered(context, project.id, query.page(), PER_PAGE)
        return render_template("dashboard/names/answered.html", project=project, names=names)
    questions = asking.questions(context, project, query.text("q"), query.page(), PER_PAGE)
    return render_template("dashboard/names/questions.html", project=project, questions=questions)
