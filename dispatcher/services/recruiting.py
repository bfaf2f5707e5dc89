"""Connecting a project to a platform, and looking up its stints."""

from dataclasses import dataclass
from decimal import ROUND_UP, Decimal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.errors import Conflict, Invalid
from dispatcher.platforms import link_and_code
from dispatcher.platforms.presets import PRESETS
from dispatcher.services import milestones, pay, places
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.store.tables import Connector, Project, Stint, StintState, Worker


@dataclass(frozen=True)
class Recruiting:
    connector: Connector
    join_code: str
    places_left: int
    places_needed: int


def entry_link(connector: Connector, join_url: str) -> str:
    names = connector.id_parameter, connector.submission_parameter
    return link_and_code.entry_link(join_url, PRESETS[connector.platform], *names)


def new_connector(
    project: Project,
    platform: str,
    stint_seconds: float,
    base_reward: Decimal | None = None,
    id_parameter: str | None = None,
    submission_parameter: str | None = None,
    code: str | None = None,
    redirect_url: str | None = None,
    verified: bool = False,
) -> Connector:
    """Checked, but not stored. What is not given comes from the platform's preset."""
    preset, stint_ms = PRESETS[platform], pay.milliseconds(stint_seconds)
    reward_given = base_reward is not None
    if base_reward is None:
        base_reward = money.rounded(money.price(project.rate, stint_ms * preset.pays_money), project.currency, ROUND_UP)
    if preset.needs_code and not code:
        raise Invalid("this platform checks a completion code of its own; copy it from there", "code")
    if redirect_url := redirect_url or preset.redirect_url:
        link_and_code.check_redirect(redirect_url)
    if preset.needs_redirect_with_id and "{id}" not in (redirect_url or ""):
        raise Invalid("this platform gives credit through a redirect, with {id} for the worker's id", "redirect_url")
    connector = Connector(
        project_id=project.id,
        platform=platform,
        id_parameter=id_parameter or preset.id_parameter,
        submission_parameter=submission_parameter or preset.submission_parameter,
        stint_ms=stint_ms,
        base_reward=money.payable(base_reward, project.currency, "base_reward"),
        reward_given=reward_given,
        code=code,
        redirect_url=redirect_url,
        verified=verified,
    )
    check_rate(project, connector)
    return connector


def check_rate(project: Project, connector: Connector) -> None:
    if connector.base_reward and not project.rate:
        raise Invalid("a base reward needs an hourly rate above 0", "hourly_rate")
    least = PRESETS[connector.platform].least_rates.get(project.currency, money.ZERO)
    if project.rate < least:
        raise Invalid(f"this platform's least rate is {least} {project.currency} an hour", "hourly_rate")
    if connector.base_reward < (due := money.price(least, connector.stint_ms)):
        needed = money.rounded(due, project.currency, ROUND_UP)
        raise Invalid(f"this platform needs at least {needed} {project.currency} for a stint this long", "base_reward")


def connect(context: Context, project_id: str, **settings: object) -> Recruiting:
    """Open stints keep their length and reward."""
    with context.locked(project_id) as (session, project):
        _refuse_if_verified(session, project)
        connector = session.merge(new_connector(project, **settings))  # type: ignore[arg-type]
        milestones.review(session, project, context.clock())
        return _recruiting(session, project, connector)


def disconnect(context: Context, project_id: str) -> None:
    with context.locked(project_id) as (session, project):
        _refuse_if_verified(session, project)
        if has_open_stints(session, project):
            raise Conflict("some workers are in a stint and will need their code; wait until they have finished")
        if connector := session.get(Connector, project_id):
            places.promise(project, connector, 0)
            session.delete(connector)


def connector_of(context: Context, project_id: str) -> Connector | None:
    with context.read() as session:
        return session.get(Connector, project_id)


def of_project(context: Context, project: Project) -> Recruiting | None:
    with context.read() as session:
        connector = session.get(Connector, project.id)
        return _recruiting(session, project, connector) if connector else None


def has_open_stints(session: Session, project: Project) -> bool:
    query = select(Stint.id).where(Stint.project_id == project.id, Stint.state == StintState.OPEN)
    return session.scalar(query.limit(1)) is not None


def stints_of(
    context: Context, project_id: str, search: str = "", page: int = 1, per_page: int = PER_PAGE
) -> Page[tuple[Stint, Worker]]:
    """The newest first. `search` is a whole completion code, in either case, or a whole worker's id."""
    query = select(Stint).join(Worker, Stint.worker_id == Worker.id).where(Stint.project_id == project_id)
    if search := search.strip():
        query = query.where((func.upper(Stint.code) == func.upper(search)) | (Worker.external_id == search))
    found = page_of(context, query.order_by(Stint.created_at.desc(), Stint.id), page, per_page)
    with context.read() as session:
        named = select(Worker).where(Worker.id.in_([stint.worker_id for stint in found.items]))
        workers = {worker.id: worker for worker in session.scalars(named)}
    return Page([(stint, workers[stint.worker_id]) for stint in found.items], found.total, page, per_page)


def _recruiting(session: Session, project: Project, connector: Connector) -> Recruiting:
    left, needed = places.left(session, project, connector), places.needed(session, project, connector)
    return Recruiting(connector, project.join_code, left, needed)


def _refuse_if_verified(session: Session, project: Project) -> None:
    if (connector := session.get(Connector, project.id)) and connector.verified:
        raise Conflict("this project recruits through the platform's API, which manages its link and code")
