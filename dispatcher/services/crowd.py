"""A project's workers: joining, personal links, and their own totals."""

import hmac
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, Invalid, NotFound
from dispatcher.services import pay
from dispatcher.services.access import existing, hashed, new_token
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Plan, Project, Worker, WorkerToken


@dataclass(frozen=True)
class Totals:
    worker: Worker
    project: Project
    answers_in_plan: int

    @property
    def amount(self) -> Decimal:
        return pay.amount(self.project, self.worker.paid_ms)


def behind_link(context: Context, code: str) -> tuple[Project, Worker | None]:
    """The project that a join code leads to, and the worker if the link is a personal one."""
    with context.read() as session:
        if project := session.scalar(select(Project).where(Project.join_code == code, ~Project.invitation_only)):
            return project, None
        if worker := session.scalar(select(Worker).where(Worker.link_hash == hashed(code))):
            return existing(session, Project, worker.project_id), worker
    raise NotFound("this link is not valid, or no longer is; ask the requester for a new one")


def join(
    context: Context, code: str, external_id: str | None = None, join_secret: str | None = None, consent: bool = False
) -> tuple[Worker, str]:
    """The worker and a new token of theirs. Earlier tokens stay valid."""
    project, invited = behind_link(context, code)
    with context.locked(project.id) as (session, _):
        now = context.clock()
        if invited:
            worker = existing(session, Worker, invited.id)
            if worker.link_hash != invited.link_hash:
                raise NotFound("this link has just been withdrawn")
        elif not external_id:
            raise Invalid("external_id is needed to join by the project's open link", "external_id")
        elif found := _named(session, project.id, external_id):
            worker = found
            offered = hashed(worker.id + (join_secret or ""))
            if not hmac.compare_digest(offered, worker.join_secret_hash or ""):
                raise Conflict(f"{external_id!r} has already joined, with another join_secret", "external_id")
        else:
            worker = Worker(id=new_id(), project_id=project.id, external_id=external_id, created_at=now)
            worker.join_secret_hash = hashed(worker.id + join_secret) if join_secret else None
            session.add(worker)
            session.flush()
        if consent and worker.consented_at is None:
            worker.consented_at = now
        token = new_token()
        session.add(WorkerToken(hash=hashed(token), worker_id=worker.id))
    return worker, token


def invite(context: Context, project_id: str, external_id: str) -> tuple[Worker, str]:
    """A named worker and the code of their personal link, which cannot be shown again."""
    code = new_token()
    with context.locked(project_id) as (session, _):
        if _named(session, project_id, external_id):
            raise Conflict(f"the project already has a worker called {external_id!r}", "external_id")
        worker = Worker(
            project_id=project_id, external_id=external_id, link_hash=hashed(code), created_at=context.clock()
        )
        session.add(worker)
    return worker, code


def new_link(context: Context, worker: Worker) -> tuple[Worker, str]:
    """Replace every way that the worker had of getting in by one new personal link."""
    code = new_token()
    return _reset_access(context, worker, hashed(code)), code


def revoke(context: Context, worker: Worker) -> Worker:
    """Shut the worker out until they are given a new link. Their answers and pay stay."""
    return _reset_access(context, worker, None)


def totals(context: Context, worker: Worker) -> Totals:
    with context.read() as session:
        in_plan = session.scalar(select(Plan.answers).where(Plan.owner_id == worker.id))
        return Totals(worker, existing(session, Project, worker.project_id), in_plan or 0)


def listing(context: Context, project_id: str, page: int = 1, per_page: int = PER_PAGE) -> Page[Worker]:
    query = select(Worker).where(Worker.project_id == project_id)
    return page_of(context, query.order_by(Worker.created_at, Worker.id), page, per_page)


def _named(session: Session, project_id: str, external_id: str) -> Worker | None:
    return session.scalar(select(Worker).where(Worker.project_id == project_id, Worker.external_id == external_id))


def _reset_access(context: Context, worker: Worker, link_hash: str | None) -> Worker:
    with context.locked(worker.project_id) as (session, _):
        worker = existing(session, Worker, worker.id)
        worker.link_hash, worker.join_secret_hash, worker.revoked = link_hash, None, link_hash is None
        session.execute(delete(WorkerToken).where(WorkerToken.worker_id == worker.id))
    return worker
