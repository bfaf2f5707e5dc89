"""A project: its settings, its budget and what is known of it as a whole."""

from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Figure, Flag, Id, Items, child_of, new_id
from dispatcher.store.tables.base import Base


class ProjectState(StrEnum):
    OPEN = "open"
    PAUSED = "paused"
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
    invitation_only: Mapped[Flag]

    budget_ms: Mapped[int]
    spent_ms: Mapped[Count]
    reserved_ms: Mapped[Count]
    hourly_rate: Mapped[str] = mapped_column(default="12.00")
    currency: Mapped[str] = mapped_column(default="USD")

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
    learn_at: Mapped[int] = mapped_column(default=1)
    """The number of answers at which its models are next fitted."""

    target_error_rate: Mapped[float | None]
    error_rate: Mapped[float | None]
    """The errors per word that are estimated to remain, between the two bounds below."""
    error_rate_low: Mapped[float | None]
    error_rate_high: Mapped[float | None]
    samples: Mapped[Count]
    """How many random segments that estimate rests on."""

    trust_settings: Mapped[Items]
    """Derived: the chance of each of the trust model's settings."""
    least_worth: Mapped[Figure]
    """Derived: a worker who is clearly worth less is far behind this crowd."""
    poor_crowd: Mapped[Flag]

    @property
    def free_ms(self) -> int:
        return max(0, self.budget_ms - self.spent_ms - self.reserved_ms)

    @property
    def budget_seconds(self) -> float:
        """A cut cannot take back what is spent or promised; it takes full effect as open batches end."""
        return max(self.budget_ms, self.spent_ms + self.reserved_ms) / 1000

    @property
    def spent_seconds(self) -> float:
        return self.spent_ms / 1000

    @property
    def reserved_seconds(self) -> float:
        return self.reserved_ms / 1000
