"""How many places a study gets, and what they cost."""

import math
from decimal import ROUND_UP, Decimal

from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.errors import Conflict, Invalid
from dispatcher.platforms.prolific import Prolific
from dispatcher.services import places
from dispatcher.store.tables import Connector, Project, ProjectState, Study

SPARE_SHARE = 0.1
"""Of the places that the budget could pay for. Somebody who returns one is paid their time, and it is filled again."""
PROBE_REWARD, PROBE_PLACES = Decimal(100), 100


def fee_percent(api: Prolific) -> Decimal:
    """Fees and VAT together, from a sum so large that rounding does not show."""
    cost = api.cost(PROBE_REWARD, PROBE_PLACES)
    return (100 * cost / (PROBE_REWARD * PROBE_PLACES) - 100).quantize(Decimal("0.01"), ROUND_UP)


def check_there_is_work(session: Session, project: Project) -> None:
    if project.state != ProjectState.OPEN:
        raise Conflict(f"the project is {project.state}", "state")
    if project.outcome:
        raise Conflict(f"the project has no work to give ({project.outcome.replace('_', ' ')})")
    if not places.open_seconds(session, project):
        raise Conflict("there is no work yet; add recordings and a budget, and wait until they have been planned")


def places_for(session: Session, project: Project, connector: Connector, wanted: int | None) -> int:
    most = places.left(session, project, connector)
    if most < 1:
        needed = f"{_most_cost(project, connector, 1)} {project.currency}"
        raise Conflict(f"the budget or the cap on workers leaves no place; one costs up to {needed}", "places")
    if wanted and wanted > most:
        raise Invalid(f"the budget and the cap on workers leave at most {most} places", "places")
    affordable = places.affordable(project, connector)
    for_the_work = places.needed(session, project, connector)
    return wanted or max(1, min(most, affordable - math.ceil(SPARE_SHARE * affordable), for_the_work))


def quote(project: Project, connector: Connector, study: Study, base_cost: Decimal) -> None:
    study.fee_percent, study.base_cost = project.study_fee_percent or money.ZERO, base_cost
    study.most_cost = max(base_cost, _most_cost(project, connector, study.places))


def _most_cost(project: Project, connector: Connector, count: int) -> Decimal:
    worst = money.price(project.rate_with_fee, count * places.longest_stint_ms(project, connector))
    # As the budget does, allow for each payment and its fees being rounded up.
    return money.rounded(worst + count * places.MARGINS_PER_PLACE * project.margin, project.currency, ROUND_UP)
