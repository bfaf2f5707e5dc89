"""The Flask app."""

from flask import Flask, Response
from werkzeug.routing import BaseConverter

from api import current, failures, intake, monitoring, pages, throttling
from api.rest import routes
from dispatcher.services import access
from dispatcher.services.context import Context

MAX_BODY_BYTES = 1 << 20

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self' blob:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Join links are secrets, and must not travel to other sites.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Key(BaseConverter):
    """Ids and codes. Anything else in their place is a 404 before it reaches SQL."""

    regex = r"[0-9A-Za-z_-]{1,64}"


def create_app(
    context: Context, public_url: str | None = None, rate_limits: bool = True, redis_url: str | None = None
) -> Flask:
    app = Flask("api")
    app.extensions["earmark"] = context
    app.url_map.converters["default"] = Key
    app.config.update(
        PUBLIC_URL=public_url,
        SECRET_KEY=access.shared_secret(context, "session"),
        MAX_CONTENT_LENGTH=MAX_BODY_BYTES,
        SESSION_COOKIE_NAME="earmark",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=(public_url or "").startswith("https:"),
        # Only requests that rely on the cookie are checked; see `current.requester`.
        WTF_CSRF_CHECK_DEFAULT=False,
        WTF_CSRF_TIME_LIMIT=None,
    )
    monitoring.register(app)
    app.before_request(intake.raise_refusal)
    if rate_limits:
        throttling.register(app, redis_url)
    current.csrf.init_app(app)
    routes.register(app)
    failures.register(app)
    pages.register(app)

    @app.after_request
    def secure(response: Response) -> Response:
        for name, value in SECURITY_HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return app
