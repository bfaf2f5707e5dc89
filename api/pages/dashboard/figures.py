"""Numbers and text as people read them: the templates' filters."""

import unicodedata
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal

from api import current
from dispatcher import money as sums
from dispatcher.clock import clock
from dispatcher.services import pay
from dispatcher.services.overview import totals
from dispatcher.store.tables import Project


def duration(seconds: float) -> str:
    """In the two largest units."""
    minutes, rest = divmod(round(seconds), 60)
    parts = [(minutes, "min"), (rest, "s")]
    if minutes >= 60:
        parts = list(zip(divmod(round(seconds / 60), 60), ("h", "min"), strict=True))
    return " ".join(f"{count:,}\u00a0{unit}" for count, unit in parts if count) or "0\u00a0min"


def moment(seconds: float) -> str:
    """A place in a recording, with its fraction of a second if it has one."""
    whole, hundredths = divmod(round(100 * seconds), 100)
    return clock(whole) + f".{hundredths:02}".rstrip("0").rstrip(".")


def money(seconds: float, project: Project) -> str:
    """What workers earn for this time, at the present rate."""
    return amount(sums.price(project.rate, pay.milliseconds(seconds)), project)


def cost(seconds: float, project: Project) -> str:
    """The same with the fee."""
    return amount(sums.price(project.rate_with_fee, pay.milliseconds(seconds)), project)


def amount(value: Decimal | str, project: Project) -> str:
    return f"{sums.rounded(Decimal(value), project.currency):,}\u00a0{project.currency}"


def number(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float) -> str:
    """To a tenth below 10%."""
    return f"{100 * share:.{1 if share < 0.0995 else 0}f}%"


def chance(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{share:.0%}"


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if round(count) == 1 else 's'}"


def ago(when: float) -> str:
    seconds = current.context().clock() - when
    for noun, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(seconds // length, noun)} ago"
    return "just now"


def date(when: float) -> str:
    return f"{datetime.fromtimestamp(when, UTC):%Y-%m-%d %H:%M} UTC"


def direction(text: str) -> str:
    """By most letters, where `dir="auto"` would go by the first, which may belong to a foreign name."""
    kinds = [unicodedata.bidirectional(character) for character in text]
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "ltr"


FILTERS: dict[str, Callable[..., object]] = {
    function.__name__: function
    for function in (
        duration,
        moment,
        money,
        cost,
        amount,
        number,
        percent,
        chance,
        counted,
        ago,
        date,
        direction,
        totals.phase,
    )
}
