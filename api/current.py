"""What a view needs to know about the request in hand: the context, the caller and the public address."""

from flask import current_app, g, request, session
from flask_wtf import CSRFProtect

from dispatcher.errors import Unauthorized
from dispatcher.services import access, sign_ins
from dispatcher.services.context import Context
from dispatcher.store.tables import Project, Recording, Requester, Worker

SIGNED_IN = "sign_in"

csrf = CSRFProtect()


def context() -> Context:
    return current_app.extensions["earmark"]


def public_url(path: str) -> str:
    return (current_app.config["PUBLIC_URL"] or request.root_url.rstrip("/")) + path


def requester() -> Requester:
    """By bearer token, or by the dashboard's cookie, which must come with a CSRF token to change anything."""
    if "requester" not in g:
        if _uses_cookie():
            csrf.protect()
        g.requester = named_requester()
    return g.requester


def named_requester() -> Requester:
    """Whose token or cookie came with the request. It reads no body, and is no proof that they meant to send it."""
    if _uses_cookie():
        return sign_ins.requester_for(context(), session[SIGNED_IN])
    return access.requester_for(context(), _bearer())


def worker() -> Worker:
    if "worker" not in g:
        g.worker = access.worker_for(context(), _bearer())
    return g.worker


def project(project_id: str) -> Project:
    return access.own_project(context(), requester(), project_id)


def recording(recording_id: str) -> Recording:
    return access.own_recording(context(), requester(), recording_id)


def _uses_cookie() -> bool:
    return "Authorization" not in request.headers and SIGNED_IN in session


def _bearer() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized("send a token in the header 'Authorization: Bearer TOKEN'")
    return token.strip()
