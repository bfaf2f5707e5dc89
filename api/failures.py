"""Every failure as a status, a message and, where one is at fault, the field. Pages fail as pages."""

import logging

from flask import Flask, Response, jsonify, make_response, redirect, render_template, request, url_for
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.http import HTTP_STATUS_CODES

from api import monitoring
from api.rest.fields import by_field
from dispatcher.errors import Conflict, EarmarkError, Invalid, NotFound, TooLarge, Unauthorized, Unavailable
from dispatcher.store.outages import is_full_disk, is_outage

STATUS = {TooLarge: 413, Invalid: 422, NotFound: 404, Conflict: 409, Unauthorized: 401}
FOR_PROGRAMS = ("api", "healthz", "readyz", "metrics")
RETRY_SECONDS = 2

log = logging.getLogger(__name__)


def register(app: Flask) -> None:
    app.register_error_handler(EarmarkError, _refusal)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(RecursionError, lambda _: _respond(400, "the JSON is nested too deeply"))
    app.register_error_handler(Unavailable, _fault)
    app.register_error_handler(Exception, _fault)


def _refusal(error: EarmarkError) -> Response:
    status = next(status for kind, status in STATUS.items() if isinstance(error, kind))
    return _respond(status, str(error), {error.field: str(error)} if error.field else None)


def _http_error(error: HTTPException) -> Response:
    status = error.code or 500
    if locations := getattr(error, "data", {}).get("messages"):
        errors = dict(pair for messages in locations.values() for pair in by_field(messages))
        return _respond(status, " ".join(f"{field}: {cause}" for field, cause in errors.items()), errors)
    if isinstance(error, RequestEntityTooLarge):
        return _respond(status, f"this request may have at most {request.max_content_length:,} bytes")
    response = _respond(status, error.description or error.name)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _fault(error: Exception) -> Response:
    """A client can send the same request again after a 503 or a 507."""
    if is_full_disk(error):
        status, message = 507, "the server's disk is full; try again when its operator has made room"
    elif isinstance(error, Unavailable):
        status, message = 503, str(error)
    elif is_outage(error):
        status, message = 503, "the database is not available; try again"
    else:
        # Flask's own report would name the path, which may hold a join code.
        log.error("a request failed", exc_info=error, extra={"route": monitoring.route()})
        return _respond(500, "something went wrong; the server's log has the cause")
    log.error("%s: %s", message, error.__cause__ or error)
    response = _respond(status, message)
    response.headers["Retry-After"] = str(RETRY_SECONDS)
    return response


def _respond(status: int, message: str, errors: dict[str, str] | None = None) -> Response:
    if request.path.split("/")[1] not in FOR_PROGRAMS:
        return _page(status, message)
    response = jsonify(code=status, message=message, errors=errors or {})
    response.status_code = status
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _page(status: int, message: str) -> Response:
    if status == 401:
        wanted = request.full_path.rstrip("?")
        sign_in = url_for("dashboard.signing_in.form", next=None if wanted == "/" else wanted)
        return make_response(redirect(sign_in, 303))
    title = HTTP_STATUS_CODES.get(status, "Error")
    return make_response(render_template("dashboard/error.html", title=title, message=message), status)
