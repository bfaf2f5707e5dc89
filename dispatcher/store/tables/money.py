"""What is earned and paid, and the stints that platforms pay for."""

from enum import StrEnum

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Flag, Id, Items, Money, Serial, child_of
from dispatcher.store.tables.base import Base


class EntryKind(StrEnum):
    WORK = "work"
    INSTRUCTIONS = "instructions"
    PRACTICE = "practice"
    WAITING = "waiting"
    TOP_UP = "top_up"
    """The part of a base reward that a stint's time fell short of."""
    # The rest are money that has left the requester. They have no time.
    BASE_PAYMENT = "base_payment"
    PAYMENT = "payment"
    FEE = "fee"


class LedgerEntry(Base):
    """Append-only. A project's entries sum to the time it has spent; a downward revision is a negative entry."""

    __tablename__ = "ledger"
    id: Mapped[Serial]
    project_id: Mapped[str] = child_of("projects")
    worker_id: Mapped[str | None] = child_of("workers")
    batch_id: Mapped[str | None] = child_of("batches")
    kind: Mapped[str]
    ms: Mapped[Count]
    amount: Mapped[Money]
    reference: Mapped[str | None]
    """Names a payment, so that it is recorded once."""
    created_at: Mapped[float]

    @property
    def seconds(self) -> float:
        return self.ms / 1000


class PaySheet(Base):
    """What was owed at one moment, kept while the requester pays it."""

    __tablename__ = "pay_sheets"
    id: Mapped[Id]
    project_id: Mapped[str] = child_of("projects")
    rows: Mapped[Items]
    created_at: Mapped[float]
    paid_at: Mapped[float | None]


class Connector(Base):
    """How a platform's workers arrive and leave. With one, whoever joins by the open link works a stint."""

    __tablename__ = "connectors"
    project_id: Mapped[str] = child_of("projects", primary_key=True, index=False)
    platform: Mapped[str]
    id_parameter: Mapped[str]
    submission_parameter: Mapped[str | None]
    stint_ms: Mapped[int]
    base_reward: Mapped[Money]
    reward_given: Mapped[Flag]
    """The requester chose the base reward. Otherwise it is the stint's length at the hourly rate."""
    code: Mapped[str | None]
    """Without one, each stint gets its own."""
    redirect_url: Mapped[str | None]
    verified: Mapped[Flag]
    """Only arrivals that the platform has confirmed may start a stint, and the platform says when one is abandoned."""
    promised: Mapped[Count]
    held_ms: Mapped[Count]
    """For places that are on offer on the platform, and that nobody has taken yet."""

    @property
    def stint_seconds(self) -> float:
        return self.stint_ms / 1000


class StintState(StrEnum):
    OPEN = "open"
    FINISHED = "finished"
    ABANDONED = "abandoned"


class Stint(Base):
    """One visit from a platform. Finished, it earns its time or its base reward, whichever is more."""

    __tablename__ = "stints"
    __table_args__ = (Index(None, "state", "expires_at"),)
    id: Mapped[Id]
    project_id: Mapped[str] = child_of("projects")
    worker_id: Mapped[str] = child_of("workers")
    submission_id: Mapped[str | None]
    state: Mapped[str] = mapped_column(default=StintState.OPEN)
    reason: Mapped[str | None]
    """Why it ended."""
    length_ms: Mapped[int]
    base_reward: Mapped[Money]
    allowance_ms: Mapped[int]
    """What was set aside for it at the start: at least the time that its base reward would buy."""
    held_ms: Mapped[int]
    """What is left of that, outside its open batch."""
    worked_ms: Mapped[Count]
    waited_ms: Mapped[Count]
    earned: Mapped[Money]
    code: Mapped[str | None]
    redirect_url: Mapped[str | None]
    """Like the code, not set until it is finished. A voided stint keeps its code, so that it can be looked up."""
    created_at: Mapped[float]
    expires_at: Mapped[float | None]
    ended_at: Mapped[float | None]

    @property
    def seconds(self) -> float:
        return self.length_ms / 1000

    @property
    def worked_seconds(self) -> float:
        return self.worked_ms / 1000
