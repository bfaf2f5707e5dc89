"""What Earmark reads of Prolific's replies. Prolific's sums are in cents or pence."""

from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, Generic, TypeVar

from msgspec import Meta, Struct, field

ID_PATTERN = r"^[0-9A-Za-z_-]{1,64}\Z"
"""Ids go into paths and into lines of CSV."""

Id = Annotated[str, Meta(pattern=ID_PATTERN)]
Row = TypeVar("Row")


def major(cents: float) -> Decimal:
    return Decimal(round(cents)).scaleb(-2)


def minor(amount: Decimal) -> int:
    return int(amount.scaleb(2))


class Listing(Struct, Generic[Row]):
    results: list[Row]
    links: dict[str, Any] = field(default_factory=dict, name="_links")

    @property
    def is_last(self) -> bool:
        """A short page proves nothing: only a link that says so, or an empty page."""
        return not self.results or ("next" in self.links and not (self.links["next"] or {}).get("href"))


class User(Struct):
    email: str


class Named(Struct):
    id: Id
    title: str = ""
    internal_name: str | None = None


class Funds(Struct):
    currency_code: str
    available_balance: float


class Cost(Struct):
    total_cost: float


class StudyStatus(StrEnum):
    UNPUBLISHED = "UNPUBLISHED"
    SCHEDULED = "SCHEDULED"
    PUBLISHING = "PUBLISHING"
    ACTIVE = "ACTIVE"
    PAUSED = "PAUSED"
    AWAITING_REVIEW = "AWAITING REVIEW"
    """Full or stopped, with submissions to review."""
    COMPLETED = "COMPLETED"


class Study(Struct):
    id: Id
    status: str
    """A StudyStatus, or else `UNKNOWN` or one that is newer than the contract."""
    reward: float
    total_available_places: float
    estimated_completion_time: float
    external_study_url: str


class SubmissionRow(Struct):
    id: Id
    participant_id: Id
    status: str


class Submission(Struct):
    id: Id
    study_id: str
    status: str
    parent_study_id: str | None = None
    """A quota or representative sample is split into child studies, and `study_id` is then the child's."""
    participant: str = ""
    bonus_payments: list[float] = []


class BulkBonus(Struct):
    id: Id
    total_amount: float
    amount: float | None = None
