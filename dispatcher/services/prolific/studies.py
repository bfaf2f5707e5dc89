"""What a requester does with a study once it is drafted."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, NotFound
from dispatcher.platforms.prolific_replies import StudyStatus, major
from dispatcher.services import places
from dispatcher.services.context import Context
from dispatcher.services.prolific import accounts, bonuses, settling, sizing, steering, ties
from dispatcher.store.tables import BonusState, Connector, Project, Study, StudyState


def latest(context: Context, project_id: str) -> Study:
    newest = select(Study).where(Study.project_id == project_id).order_by(Study.created_at.desc()).limit(1)
    with context.read() as session:
        study = ties.unsettled(session, project_id) or session.scalar(newest)
    if study is None:
        raise NotFound("the project has no study")
    return study


def publish(context: Context, seen: Project, most_cost: Decimal) -> None:
    """Hold the budget for every place, and have the errand publish. `most_cost` is what the requester agreed to."""
    draft = latest(context, seen.id)
    _expect(draft, StudyState.DRAFT)
    with accounts.calling(context, seen.requester_id) as api:
        remote, funds = api.study(draft.prolific_id or ""), api.funds(draft.workspace_id)
        fee_percent, base_cost = sizing.fee_percent(api), api.cost(draft.base_reward, draft.places)
    if remote.status != StudyStatus.UNPUBLISHED:
        check_now(context, seen.id)
        raise Conflict(f"Prolific has this study as {remote.status.lower()}, so it cannot be published from here")
    if edited := steering.edits(draft, remote):
        raise Conflict(edited)
    with _changing(context, seen.id, StudyState.DRAFT) as (session, project, study):
        if study.id != draft.id:
            raise Conflict("the draft has just been replaced; look at the new one")
        sizing.check_there_is_work(session, project)
        project.study_fee_percent, study.prolific_status = fee_percent, remote.status
        connector = session.get_one(Connector, project.id)
        sizing.quote(project, connector, study, base_cost)
        if study.most_cost == most_cost:
            if (available := major(funds.available_balance)) < most_cost:
                raise Conflict(f"the Prolific workspace has only {available} {project.currency}; add funds there")
            places.promise(project, connector, 0)
            places.promise(project, connector, sizing.places_for(session, project, connector, study.places))
            study.state, study.notice = StudyState.RUNNING, None
            return
    # Raised after the commit, which keeps the new cost for the requester to see.
    raise Conflict(f"the study costs up to {study.most_cost} {project.currency}; confirm that amount", "most_cost")


def pause(context: Context, project_id: str) -> None:
    with _changing(context, project_id, StudyState.RUNNING, StudyState.PAUSED) as (_, _, study):
        study.state = StudyState.PAUSED


def resume(context: Context, project_id: str) -> None:
    with _changing(context, project_id, StudyState.RUNNING, StudyState.PAUSED) as (_, _, study):
        study.state, study.may_start = StudyState.RUNNING, True


def stop(context: Context, project_id: str) -> None:
    with _changing(context, project_id, StudyState.RUNNING, StudyState.PAUSED, StudyState.STOPPED) as (_, _, study):
        study.state, study.notice = StudyState.STOPPED, None


def check_now(context: Context, project_id: str) -> None:
    with _changing(context, project_id, *StudyState):
        pass


def abandon(context: Context, project_id: str) -> None:
    """For a study that can no longer be reached or will not settle. What is owed goes on the pay sheet."""
    with _changing(context, project_id, *StudyState) as (session, project, study):
        if not (study.trouble or study.prolific_status in steering.ENDED):
            raise Conflict("the study can still be reached, and has not ended; stop it instead")
        for bonus in bonuses.under_way(session, study):
            if bonus.state == BonusState.SENT:
                raise Conflict("a bonus is on its way, or may be; wait until it shows or you are asked about it")
            session.delete(bonus)
        settling.close(session, project, study, context.clock())
        study.notice = "Earmark was told to stop following this study. See on Prolific that it is stopped and paid."


@contextmanager
def _changing(context: Context, project_id: str, *states: StudyState) -> Iterator[tuple[Session, Project, Study]]:
    with context.locked(project_id) as (session, project):
        study = ties.unsettled(session, project_id)
        if study is None:
            raise NotFound("the project has no study under way")
        _expect(study, *states)
        yield session, project, study
        ties.wake(session, project, context.clock())


def _expect(study: Study, *states: StudyState) -> None:
    if study.state not in states:
        raise Conflict(f"this needs a study that is {' or '.join(states)}, and its state is {study.state}", "state")
