"""Making and discarding a draft study."""

import html
from contextlib import suppress
from decimal import Decimal

import httpx
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, Invalid, NotFound
from dispatcher.platforms import link_and_code
from dispatcher.platforms.presets import PRESETS
from dispatcher.platforms.prolific import Prolific
from dispatcher.platforms.prolific_calls import BadToken, Outage, Refused
from dispatcher.platforms.prolific_replies import StudyStatus
from dispatcher.receivers import addresses
from dispatcher.services import jobs, payments, recruiting
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.prolific import accounts, settling, sizing, ties
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Connector, JobKind, Project, Study, StudyState

NAME = "Correct short clips of a transcript"
DESCRIPTION = (
    "You will listen to short clips of speech, and correct what a computer has written down for them.\n"
    "You need headphones or speakers, a keyboard, and a good command of the language that is spoken.\n"
    "Reading the instructions and practising are paid time. Any time beyond the reward is paid as a bonus."
)
STINT_SECONDS = 600
AT_ONCE = 20
LOOK_AGAIN_SECONDS = 60
"""Longer than a call can take, so that the errand does not make a second draft beside the request's."""


def draft(
    context: Context,
    seen: Project,
    join_url: str,
    stint_seconds: int = STINT_SECONDS,
    base_reward: Decimal | None = None,
    places: int | None = None,
    folder_id: str | None = None,
    name: str = NAME,
    description: str = DESCRIPTION,
    at_once: int = AT_ONCE,
) -> None:
    """Costs nothing. `join_url` is where join links begin. If the answer is lost, the errand finds the draft."""
    code = link_and_code.new_code()
    study = Study(id=new_id(), project_id=seen.id, join_code=new_id(), name=name, description=description)
    study.minutes, study.at_once, study.created_at = stint_seconds // 60, at_once, context.clock()
    with accounts.calling(context, seen.requester_id) as api:
        check_reachable(context, join_url)
        folder = _folder(context, seen, folder_id)
        study.workspace_id, study.folder_id = folder["workspace_id"], folder["id"]
        fee_percent = sizing.fee_percent(api)
    with context.locked(seen.id) as (session, project):
        _check_free(session, project)
        if project.currency != seen.currency:
            raise Conflict("the currency has just been changed; try again", "currency")
        connector = recruiting.new_connector(project, "prolific", stint_seconds, base_reward, code=code, verified=True)
        study.base_reward, project.study_fee_percent = connector.base_reward, fee_percent
        session.add(connector)
        study.places = sizing.places_for(session, project, connector, places)
        study.entry_link = recruiting.entry_link(connector, join_url + study.join_code)
        session.add(study)
        jobs.ask_errand(session, JobKind.FOLLOW_STUDY, study.id, context.clock(), context.clock() + LOOK_AGAIN_SECONDS)
    try:
        with suppress(Outage), accounts.calling(context, seen.requester_id) as api:
            create(context, api, study, look_first=False)
    except (Refused, BadToken):
        _remove(context, study)
        raise


def create(context: Context, api: Prolific, seen: Study, look_first: bool = True) -> None:
    base_cost = api.cost(seen.base_reward, seen.places)
    with context.read() as session:
        code = existing(session, Connector, seen.project_id).code or ""
    prolific_id = (look_first and api.find_study(seen.folder_id, seen.internal_name)) or api.create_study(
        name=seen.name,
        internal_name=seen.internal_name,
        description="".join(f"<p>{html.escape(line)}</p>" for line in seen.description.splitlines() if line.strip()),
        external_study_url=seen.entry_link,
        project=seen.folder_id,
        minutes=seen.minutes,
        reward=seen.base_reward,
        places=seen.places,
        at_once=min(seen.at_once, seen.places),
        code=code,
    )
    with context.locked(seen.project_id) as (session, project):
        study = existing(session, Study, seen.id)
        if study.state == StudyState.CREATING:
            study.state, study.prolific_id, study.prolific_status = (
                StudyState.DRAFT,
                prolific_id,
                StudyStatus.UNPUBLISHED,
            )
            sizing.quote(project, session.get_one(Connector, project.id), study, base_cost)


def discard(context: Context, project: Project) -> None:
    with context.read() as session:
        study = ties.unsettled(session, project.id)
    if study is None:
        raise NotFound("the project has no study under way")
    _check_unpublished(study)
    with accounts.calling(context, project.requester_id) as api:
        try:
            _delete_from_prolific(api, study)
        except Refused as error:
            if error.status != httpx.codes.NOT_FOUND:
                raise
    _remove(context, study)


def _delete_from_prolific(api: Prolific, study: Study) -> None:
    # The draft may exist although the answer with its id was lost.
    if prolific_id := study.prolific_id or api.find_study(study.folder_id, study.internal_name):
        if api.study(prolific_id).status == StudyStatus.SCHEDULED:
            api.transition(prolific_id, "CANCEL_PUBLISH")
        api.delete_draft(prolific_id)


def _remove(context: Context, seen: Study) -> None:
    with context.locked(seen.project_id) as (session, project):
        study = existing(session, Study, seen.id)
        _check_unpublished(study)
        session.delete(study)
        settling.detach(session, project, study, context.clock())


def _check_unpublished(study: Study) -> None:
    if study.state not in ties.UNPUBLISHED:
        raise Conflict("a published study cannot be discarded; stop it instead")


def _check_free(session: Session, project: Project) -> None:
    if ties.unsettled(session, project.id):
        raise Conflict("the project already has a study; discard it, or stop it and let it settle")
    if session.get(Connector, project.id):
        raise Conflict("the project recruits by link and code; disconnect that first")
    if payments.unpaid_sheet(session, project.id):
        raise Conflict("mark the open pay sheet as paid, or discard it, so that nobody on it is paid twice")
    sizing.check_there_is_work(session, project)


def check_reachable(context: Context, join_url: str) -> None:
    if not addresses.looks_public(join_url) and addresses.looks_public(context.outside.prolific_url or ""):
        raise Conflict(f"Prolific's participants cannot reach {join_url}; set EARMARK_PUBLIC_URL to a public address")


def _folder(context: Context, project: Project, folder_id: str | None) -> dict[str, str]:
    account = accounts.of(context, project.requester_id)
    folders = [folder for folder in (account.folders if account else []) if folder_id in (None, folder["id"])]
    if not folders:
        raise Invalid("your Prolific account has no such project; make one there and refresh the account", "folder_id")
    fitting = [folder for folder in folders if folder["currency"] == project.currency]
    if not fitting:
        theirs = " and ".join(sorted({folder["currency"] for folder in folders}))
        raise Invalid(f"Prolific would pay in {theirs}, but this project's currency is {project.currency}", "currency")
    if project.currency not in PRESETS["prolific"].least_rates:
        raise Invalid("Earmark knows Prolific's least rate only in GBP and USD", "currency")
    if len({folder["workspace_id"] for folder in fitting}) > 1:
        raise Invalid("several of your workspaces could pay; choose a Prolific project with folder_id", "folder_id")
    return fitting[0]
