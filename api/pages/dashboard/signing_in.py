"""Trading a requester's token for a cookie, and giving it up."""

import re

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from api import current
from dispatcher.errors import Unauthorized
from dispatcher.services import sign_ins

LOCAL_ADDRESS = re.compile(r"/(?!/)[\w/-]*(\?[\w=&%+.*~-]*)?", re.ASCII)

blueprint = Blueprint("signing_in", __name__)


@blueprint.get("/sign-in")
def form() -> str:
    return render_template("dashboard/sign_in.html")


@blueprint.post("/sign-in")
def sign_in() -> ResponseReturnValue:
    current.csrf.protect()
    token = request.form.get("token", "").strip()
    try:
        key = sign_ins.start(current.context(), token)
    except Unauthorized:
        return render_template("dashboard/sign_in.html", refused=True), 422
    _end_sign_in()
    session[current.SIGNED_IN] = key
    wanted = request.args.get("next", "")
    return redirect(wanted if LOCAL_ADDRESS.fullmatch(wanted) else url_for("dashboard.projects.listing"), 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    current.csrf.protect()
    _end_sign_in()
    return redirect(url_for(".form"), 303)


def _end_sign_in() -> None:
    if key := session.get(current.SIGNED_IN):
        sign_ins.end(current.context(), key)
    session.clear()
