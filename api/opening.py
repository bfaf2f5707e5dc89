"""A signed note of when the server showed somebody the instructions, which they read before they have a token."""

from flask import current_app
from itsdangerous import BadData, URLSafeSerializer

from api import current


def note(join_code: str) -> str:
    return _signer(join_code).dumps(current.context().clock())


def opened_at(join_code: str, signed: str | None) -> float | None:
    """A note that cannot be read keeps nobody out. Their time then counts from when they join."""
    try:
        return _signer(join_code).loads(signed or "")
    except BadData:
        return None


def _signer(join_code: str) -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt=f"opened {join_code}")
