"""A project: its settings, its budget and what is known of it as a whole."""

from decimal import Decimal
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from dispatcher import money
from dispatcher.store.columns import Count, DecimalText, Figure, Flag, Id, Items, Money, child_of, new_id
from dispatcher.store.tables.base import Base

UNITS_PER_MARGIN = 2


class ProjectState(StrEnum):
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Outcome(StrEnum):
    """Why the work has come to an end."""

    BUDGET_SPENT = "budget_spent"
    FINISHED = "finished"
    TARGET_REACHED = "target_reached"
    INCOMPLETE = "incomplete"
    """It would be one of those two, but some speech has no words, or some recordings cannot be handed out."""
    CLOSED = "closed"


class Project(Base):
    """Its row is the lock for every write to the project, so budget and slots change one at a time."""

    __tablename__ = "projects"
    id: Mapped[Id]
    requester_id: Mapped[str] = child_of("requesters")
    name: Mapped[str]
    state: Mapped[str] = mapped_column(default=ProjectState.OPEN)
    created_at: Mapped[float]
    join_code: Mapped[str] = mapped_column(unique=True, default=new_id)
    former_join_codes: Mapped[Items]
    invitation_only: Mapped[Flag]
    max_workers: Mapped[int | None]
    outcome: Mapped[str | None]
    reviewed_claims: Mapped[Count]
    reviewed_plan: Mapped[Count]
    """The versions of the claims and of the deep plan at which it was last asked whether work is left."""

    budget_ms: Mapped[int]
    budget_amount: Mapped[Decimal | None] = mapped_column(DecimalText)
    """If set, this is the budget, and `budget_ms` is 0."""
    spent_ms: Mapped[Count]
    reserved_ms: Mapped[Count]
    held_ms: Mapped[Count]
    """The part of what is reserved that is held for stints, outside any batch."""
    hourly_rate: Mapped[str] = mapped_column(default="12.00")
    currency: Mapped[str] = mapped_column(default="USD")
    fee_percent: Mapped[Money]
    study_fee_percent: Mapped[Decimal | None] = mapped_column(DecimalText)
    """While there is a Prolific study, the fee on its participants' pay. Other workers keep `fee_percent`."""
    earned: Mapped[Money]
    fees: Mapped[Money]
    """On what has been earned, whether or not it has been paid. Like `earned`, it is exact, and is never shown."""
    spent: Mapped[Money]
    """Earnings and fees as they are paid, which is rounded for each worker. This is the total that is shown."""
    margins: Mapped[Count]
    """One for each worker who may be paid and one for each stint, to cover the rounding of their payments."""

    batch_seconds: Mapped[float] = mapped_column(default=150.0)
    trust_reported_time: Mapped[Flag]
    external_audio: Mapped[Flag]
    quality_checks: Mapped[bool] = mapped_column(default=True)
    style_guide: Mapped[str | None]
    consent: Mapped[str | None]
    contact: Mapped[str | None]

    slots: Mapped[Count]
    """How many slots have been numbered. Recordings lie end to end in this numbering."""
    generation: Mapped[Count]
    """Rises with every event that outdates all plans."""
    claims_version: Mapped[Count]
    answers: Mapped[Count]
    learned_at: Mapped[Count]
    """The number of answers at which its models were last to be fitted."""

    target_error_rate: Mapped[float | None]
    error_rate: Mapped[float | None]
    """The errors per word that are estimated to remain, between the two bounds below."""
    error_rate_low: Mapped[float | None]
    error_rate_high: Mapped[float | None]
    samples: Mapped[Count]
    """How many random segments that estimate rests on."""
    unconfirmed: Mapped[Count]
    """How many recordings still await undisputed samples, or a listener for a gross error."""
    free_errors_removed: Mapped[Figure]
    """Derived: how many the machines' changes are estimated to have removed, less those that they added."""

    trust_settings: Mapped[Items]
    """Derived: the chance of each of the trust model's settings."""
    least_worth: Mapped[Figure]
    """Derived: a worker who is clearly worth less is far behind this crowd."""
    poor_crowd: Mapped[Flag]

    @property
    def rate(self) -> Decimal:
        return Decimal(self.hourly_rate)

    @property
    def highest_fee_percent(self) -> Decimal:
        return max(self.fee_percent, self.study_fee_percent or money.ZERO)

    @property
    def rate_with_fee(self) -> Decimal:
        """Unspent time is priced at the highest fee, since anybody may come to work it."""
        return self.rate * (1 + self.highest_fee_percent / 100)

    @property
    def margin(self) -> Decimal:
        return UNITS_PER_MARGIN * money.unit(self.currency)

    @property
    def spent_amount(self) -> Decimal:
        return money.rounded(self.spent, self.currency)

    @property
    def reserved_amount(self) -> Decimal:
        return money.rounded(money.price(self.rate_with_fee, self.reserved_ms), self.currency)

    def cost_of(self, total_ms: int) -> Decimal:
        """Of this much time, of which the spent part keeps its price."""
        return self.spent + money.price(self.rate_with_fee, total_ms - self.spent_ms)

    @property
    def most_cost(self) -> Decimal:
        cost = money.rounded(self.cost_of(self.spent_ms + self.reserved_ms + self.free_ms), self.currency)
        return max(cost, self.budget_amount or cost)

    def ms_within(self, amount: Decimal) -> int:
        """The time, spent time included, that a budget of this amount comes to."""
        # One margin more, for whoever is the next to start earning.
        left = amount - self.earned - self.fees - (self.margins + 1) * self.margin
        return self.spent_ms + money.ms_bought(max(left, money.ZERO), self.rate_with_fee)

    @property
    def limit_ms(self) -> int:
        return self.budget_ms if self.budget_amount is None else self.ms_within(self.budget_amount)

    @property
    def free_ms(self) -> int:
        return max(0, self.limit_ms - self.spent_ms - self.reserved_ms)

    @property
    def leased_ms(self) -> int:
        return self.reserved_ms - self.held_ms

    @property
    def budget_seconds(self) -> float:
        """A cut cannot take back what is spent or promised; it takes full effect as open batches end."""
        return max(self.limit_ms, self.spent_ms + self.reserved_ms) / 1000

    @property
    def spent_seconds(self) -> float:
        return self.spent_ms / 1000

    @property
    def reserved_seconds(self) -> float:
        return self.reserved_ms / 1000
