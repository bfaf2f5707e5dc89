"""How many more workers a project can take: by its cap, and by the stints that its budget can pay for."""

import math
from decimal import ROUND_UP, Decimal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.services import pay
from dispatcher.services.time_box import GRACE_SECONDS
from dispatcher.store.tables import Connector, Plan, Project, Stint, StintState, Worker

MARGINS_PER_PLACE = 2
"""The worker's and the stint's."""
STINTS_PER_WORK = 2
"""Time also goes on instructions, checks and second opinions."""


def reward_ms(project: Project, reward: Decimal) -> int:
    return money.ms_bought(reward, project.rate, ROUND_UP)


def longest_stint_ms(project: Project, connector: Connector) -> int:
    """The most that a stint costs: its last segment may run over."""
    return max(reward_ms(project, connector.base_reward), connector.stint_ms + pay.milliseconds(GRACE_SECONDS))


def can_set_aside(project: Project, connector: Connector) -> bool:
    """Whether the budget has a newcomer's base reward."""
    needed_ms = reward_ms(project, connector.base_reward)
    return not needed_ms or project.free_ms >= needed_ms + _margins_ms(project)


def affordable(project: Project, connector: Connector) -> int:
    """How many more stints the free budget is sure to pay for in full."""
    return project.free_ms // _place_ms(project, connector)


def promise(project: Project, connector: Connector, count: int) -> int:
    """Hold the budget for this many empty places in all, or for as many as it can pay for. Says how many."""
    if count < connector.promised:
        pay.hold(project, connector, connector.held_ms * count // connector.promised - connector.held_ms)
    else:
        count = min(count, connector.promised + affordable(project, connector))
        pay.hold(project, connector, (count - connector.promised) * _place_ms(project, connector))
    connector.promised = count
    return count


def redeem(project: Project, connector: Connector) -> int:
    """Give up one promised place, if there is one. Says what it held for a stint, which a cut cannot take away."""
    held_ms = connector.held_ms
    promise(project, connector, max(0, connector.promised - 1))
    return max(0, held_ms - connector.held_ms - _margins_ms(project))


def under_cap(session: Session, project: Project) -> int | None:
    """None without a cap. Somebody who was shut out, or abandoned their stint, has given their place back."""
    if project.max_workers is None:
        return None
    taken = (
        select(func.count())
        .select_from(Worker)
        .outerjoin(Stint, Stint.id == Worker.stint_id)
        .where(Worker.project_id == project.id, ~Worker.revoked, Stint.state.is_distinct_from(StintState.ABANDONED))
    )
    return max(0, project.max_workers - session.execute(taken).scalar_one())


def left(session: Session, project: Project, connector: Connector) -> int:
    """The most empty places to have on the platform."""
    capped, paid_for = under_cap(session, project), 0 if project.outcome else affordable(project, connector)
    return paid_for if capped is None else min(capped, paid_for)


def needed(session: Session, project: Project, connector: Connector) -> int:
    """A generous estimate of how many stints the open work would fill. Any more earn their reward for nothing."""
    return math.ceil(STINTS_PER_WORK * open_seconds(session, project) / connector.stint_seconds)


def open_seconds(session: Session, project: Project) -> float:
    """Estimated: the time that checking all the open words would take."""
    curve = session.scalar(select(Plan.curve).where(Plan.owner_id == project.id))
    return curve[-1][0] if curve and not project.outcome else 0


def _place_ms(project: Project, connector: Connector) -> int:
    return longest_stint_ms(project, connector) + _margins_ms(project)


def _margins_ms(project: Project) -> int:
    if project.budget_amount is None:
        return 0
    return money.ms_bought(MARGINS_PER_PLACE * project.margin, project.rate_with_fee, ROUND_UP)
