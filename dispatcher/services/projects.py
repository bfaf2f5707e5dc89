"""A requester's projects."""

from typing import Any

from sqlalchemy import select

from dispatcher.errors import Conflict, NotFound
from dispatcher.services import jobs, media
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.services.pay import milliseconds
from dispatcher.store.tables import Project, ProjectState, Requester


def create(context: Context, requester: Requester, name: str, budget_seconds: float, **settings: Any) -> Project:
    project = Project(
        requester_id=requester.id,
        name=name,
        budget_ms=milliseconds(budget_seconds),
        created_at=context.clock(),
        **settings,
    )
    with context.write() as session:
        session.add(project)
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
        for name, value in settings.items():
            setattr(project, name, value)
        if budget_seconds is not None and milliseconds(budget_seconds) != project.budget_ms:
            project.budget_ms = milliseconds(budget_seconds)
            jobs.outdate_plans(session, project, context.clock())
    return project


def set_state(context: Context, project_id: str, state: ProjectState) -> Project:
    """Pause, resume or close. Open batches can still be answered, and are paid."""
    with context.locked(project_id) as (_, project):
        if project.state == ProjectState.CLOSED and state != ProjectState.CLOSED:
            raise Conflict("the project is closed, and closing is final", "state")
        project.state = state
    return project


def delete(context: Context, project_id: str) -> None:
    """Remove the project with its drafts, audio, answers and ledger."""
    with context.locked(project_id) as (session, project):
        session.delete(project)
        media.discard_project(context, session, project_id)
