"""One page of a listing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Select, func, select

from dispatcher.services.context import Context

PER_PAGE = 100

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    total: int
    page: int
    per_page: int

    @property
    def next_page(self) -> int | None:
        return self.page + 1 if self.page * self.per_page < self.total else None


def page_of(context: Context, query: Select[Any], page: int, per_page: int) -> Page[Any]:
    with context.read() as session:
        total = session.execute(select(func.count()).select_from(query.order_by(None).subquery())).scalar_one()
        items = session.scalars(query.offset((page - 1) * per_page).limit(per_page)).all()
    return Page(items, total, page, per_page)
