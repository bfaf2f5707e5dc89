"""A project's workers: joining, personal links, and their own totals."""

from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import select

from dispatcher import money
from dispatcher.errors import Conflict, NotFound
from dispatcher.services import joining, pay
from dispatcher.services.access import existing, hashed, new_token
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.services.prolific import arrivals, ties
from dispatcher.store.tables import Plan, Project, Stint, Worker


@dataclass(frozen=True)
class Totals:
    worker: Worker
    project: Project
    answers_in_plan: int
    stint: Stint | None

    @property
    def amount(self) -> Decimal:
        return money.rounded(self.worker.earned, self.project.currency)

    @property
    def paid(self) -> Decimal:
        return money.rounded(self.worker.paid, self.project.currency)


def behind_link(context: Context, code: str) -> tuple[Project, Worker | None]:
    """The project that a join code leads to, and the worker if the link is a personal one."""
    with context.read() as session:
        if project := session.scalar(select(Project).where(Project.join_code == code, ~Project.invitation_only)):
            return project, None
        if worker := session.scalar(select(Worker).where(Worker.link_hash == hashed(code))):
            return existing(session, Project, worker.project_id), worker
        if study := ties.behind_link(session, code):
            return existing(session, Project, study.project_id), None
    raise NotFound("this link is not valid, or no longer is; ask the requester for a new one")


def join(
    context: Context,
    code: str,
    external_id: str | None = None,
    join_secret: str | None = None,
    consent: bool = False,
    submission_id: str | None = None,
    opened_at: float | None = None,
) -> tuple[Worker, str]:
    """The worker and a new token of theirs. `opened_at` is when they were shown the instructions, with work to do."""
    project, invited = behind_link(context, code)
    if admitted := arrivals.admit(context, project, code, external_id, submission_id, consent, opened_at):
        return admitted
    with context.locked(project.id) as (session, project):
        now = context.clock()
        if invited:
            worker = existing(session, Worker, invited.id)
            if worker.link_hash != invited.link_hash:
                raise NotFound("this link has just been withdrawn")
            joining.start_again(session, project, worker, submission_id, now)
        else:
            worker = joining.by_open_link(session, project, external_id, join_secret, submission_id, now)
        if consent:
            worker.consented_at = worker.consented_at or now
        too_late = project.outcome and not worker.stint_id
        return worker, joining.new_session(session, worker, opened_at or (None if too_late else now))


def record_consent(context: Context, worker: Worker) -> None:
    """For those who joined before they had read the terms."""
    with context.locked(worker.project_id) as (session, _):
        worker = existing(session, Worker, worker.id)
        worker.consented_at = worker.consented_at or context.clock()


def invite(context: Context, project_id: str, external_id: str) -> tuple[Worker, str]:
    """A named worker and the code of their personal link, which cannot be shown again."""
    code = new_token()
    with context.locked(project_id) as (session, _):
        if joining.named(session, project_id, external_id):
            raise Conflict(f"the project already has a worker called {external_id!r}", "external_id")
        worker = Worker(
            project_id=project_id, external_id=external_id, link_hash=hashed(code), created_at=context.clock()
        )
        session.add(worker)
    return worker, code


def new_link(context: Context, worker: Worker) -> tuple[Worker, str]:
    """Replace every way that the worker had of getting in by one new personal link."""
    code = new_token()
    with context.locked(worker.project_id) as (session, _):
        worker = existing(session, Worker, worker.id)
        joining.reset_access(session, worker, hashed(code))
    return worker, code


def revoke(context: Context, worker: Worker) -> Worker:
    """Shut the worker out until they are given a new link. Their answers and pay stay."""
    with context.locked(worker.project_id) as (session, project):
        worker = existing(session, Worker, worker.id)
        joining.shut_out(session, project, worker, context.clock())
    return worker


def totals(context: Context, worker: Worker) -> Totals:
    with context.read() as session:
        in_plan = session.scalar(select(Plan.answers).where(Plan.owner_id == worker.id))
        worker = existing(session, Worker, worker.id)
        project = existing(session, Project, worker.project_id)
        return Totals(worker, project, in_plan or 0, pay.latest_stint(session, worker))


def listing(context: Context, project_id: str, page: int = 1, per_page: int = PER_PAGE) -> Page[Worker]:
    query = select(Worker).where(Worker.project_id == project_id)
    return page_of(context, query.order_by(Worker.created_at, Worker.id), page, per_page)
