"""A requester's projects."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, NotFound
from dispatcher.services import jobs, media, milestones, terms
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.services.prolific import drafting, ties
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Project, ProjectState, Requester

FORMER_LINKS_KEPT = 20


def create(
    context: Context, requester: Requester, name: str, budget_seconds: float | None = None, **settings: Any
) -> Project:
    project = Project(requester_id=requester.id, name=name, budget_ms=0, created_at=context.clock())
    with context.write() as session:
        session.add(project)
        session.flush()
        _apply(session, project, {"budget_seconds": budget_seconds, **settings})
    return project


def listing(context: Context, requester: Requester, page: int = 1, per_page: int = PER_PAGE) -> Page[Project]:
    query = select(Project).where(Project.requester_id == requester.id)
    return page_of(context, query.order_by(Project.created_at, Project.id), page, per_page)


def find(context: Context, requester: Requester, id_or_name: str) -> Project:
    query = select(Project).where((Project.id == id_or_name) | (Project.name == id_or_name))
    with context.read() as session:
        found = session.scalars(query.where(Project.requester_id == requester.id)).all()
    if not found:
        raise NotFound(f"no project has the id or name {id_or_name!r}")
    if len(found) > 1:
        raise Conflict(f"{len(found)} projects are called {id_or_name!r}; give the id")
    return found[0]


def update(context: Context, project_id: str, budget_seconds: float | None = None, **settings: Any) -> Project:
    with context.locked(project_id) as (session, project):
        before_ms, now = project.limit_ms, context.clock()
        _apply(session, project, {"budget_seconds": budget_seconds, **settings})
        if project.limit_ms != before_ms or "target_error_rate" in settings:
            jobs.outdate_plans(session, project, now)
        milestones.review(session, project, now)
        ties.wake(session, project, now)
    return project


def replace_join_link(context: Context, project_id: str) -> Project:
    """Nobody new gets in by the old link. Those who have joined carry on in the same browser."""
    with context.locked(project_id) as (_, project):
        project.former_join_codes = [*project.former_join_codes, project.join_code][-FORMER_LINKS_KEPT:]
        project.join_code = new_id()
    return project


def set_state(context: Context, project_id: str, state: ProjectState) -> Project:
    """Pause, resume or close. Open batches can still be answered, and are paid."""
    with context.locked(project_id) as (session, project):
        if project.state == ProjectState.CLOSED and state != ProjectState.CLOSED:
            raise Conflict("the project is closed, and closing is final", "state")
        project.state = state
        milestones.review(session, project, context.clock())
        ties.wake(session, project, context.clock())
    return project


def delete(context: Context, project_id: str) -> None:
    """Remove the project with its drafts, audio, answers and ledger, and its draft study from Prolific."""
    with context.read() as session:
        project, study = existing(session, Project, project_id), ties.unsettled(session, project_id)
    if study and study.state in ties.UNPUBLISHED:
        drafting.discard(context, project)
    with context.locked(project_id) as (session, project):
        ties.before_deleting(session, project)
        session.delete(project)
        media.discard_project(context, session, project_id)


def _apply(session: Session, project: Project, settings: dict[str, Any]) -> None:
    terms.change(session, project, **{name: settings.pop(name) for name in terms.NAMES if name in settings})
    for name, value in settings.items():
        setattr(project, name, value)
