"""A requester's API token, and calling Prolific with it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import delete, select, update

from dispatcher.errors import Conflict, Invalid
from dispatcher.platforms import prolific_calls
from dispatcher.platforms.prolific import Prolific
from dispatcher.platforms.prolific_calls import BadToken, Outage, Unreached
from dispatcher.services import jobs, sealing
from dispatcher.services.context import Context
from dispatcher.store.tables import JobKind, Project, ProlificAccount, Requester, Study, StudyState
from dispatcher.transcripts import tokens

REST_SECONDS = 5
LONGEST_REST_SECONDS = 900


def of(context: Context, requester_id: str) -> ProlificAccount | None:
    with context.read() as session:
        return session.get(ProlificAccount, requester_id)


def connect(context: Context, requester: Requester, token: str) -> ProlificAccount:
    """Stored only once Prolific has accepted it."""
    token = token.strip().removeprefix("Token ")
    if not re.fullmatch(r"[!-~]+", token):
        raise Invalid("a token has no spaces or accents; copy it again from Prolific", "token")
    with prolific_calls.connection(_base_url(context), token) as http:
        api = Prolific(http)
        try:
            account = ProlificAccount(requester_id=requester.id, email=tokens.clean(api.user().email), resting_until=0)
        except BadToken:
            raise Invalid("Prolific does not accept this token", "token") from None
        account.folders = _folders(api)
    account.sealed_token = sealing.seal(context, token)
    with context.write() as session:
        session.get(Requester, requester.id, with_for_update={"key_share": True})
        account = session.merge(account)
    for study in _unsettled(context, requester):
        with context.locked(study.project_id) as (session, _):
            jobs.ask_errand(session, JobKind.FOLLOW_STUDY, study.id, context.clock())
    return account


def refresh(context: Context, requester: Requester) -> ProlificAccount | None:
    with calling(context, requester.id) as api:
        folders = _folders(api)
    with context.write() as session:
        session.execute(update(ProlificAccount).filter_by(requester_id=requester.id).values(folders=folders))
    return of(context, requester.id)


def disconnect(context: Context, requester: Requester) -> None:
    if _unsettled(context, requester):
        raise Conflict("the token is needed until every study has been settled or discarded")
    with context.write() as session:
        session.execute(delete(ProlificAccount).filter_by(requester_id=requester.id))


@contextmanager
def calling(context: Context, requester_id: str, timeout_seconds: float | None = None) -> Iterator[Prolific]:
    """After an outage every process leaves the account alone for a moment, or for as long as Prolific asked."""
    base_url, account = _base_url(context), of(context, requester_id)
    if account is None:
        raise Conflict("enter your Prolific API token first", "token")
    if (left := account.resting_until - context.clock()) > 0:
        resting = Unreached("Prolific is not answering; try again shortly")
        resting.retry_after = left
        raise resting
    token = sealing.unseal(context, account.sealed_token, "the Prolific token", "enter the token again")
    try:
        with prolific_calls.connection(base_url, token, timeout_seconds) as http:
            yield Prolific(http)
    except Outage as outage:
        outage.retry_after = min(max(outage.retry_after, REST_SECONDS), LONGEST_REST_SECONDS)
        until = context.clock() + outage.retry_after
        with context.write() as session:
            theirs = update(ProlificAccount).filter_by(requester_id=requester_id)
            session.execute(theirs.where(ProlificAccount.resting_until < until).values(resting_until=until))
        raise


def _base_url(context: Context) -> str:
    if not context.outside.prolific_url:
        raise Conflict("the operator has switched Prolific off on this server, with EARMARK_PROLIFIC_URL")
    return context.outside.prolific_url


def _folders(api: Prolific) -> list[dict[str, str]]:
    folders = []
    for workspace in api.workspaces():
        shared = {"workspace_id": workspace.id, "workspace": workspace.title}
        shared["currency"] = api.funds(workspace.id).currency_code.upper()
        folders += [{"id": folder.id, "title": folder.title, **shared} for folder in api.projects(workspace.id)]
    return folders


def _unsettled(context: Context, requester: Requester) -> list[Study]:
    query = select(Study).join(Project).where(Project.requester_id == requester.id, Study.state != StudyState.SETTLED)
    with context.read() as session:
        return list(session.scalars(query))
