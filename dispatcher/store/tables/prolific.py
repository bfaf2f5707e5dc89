"""A requester's Prolific account, and a project's studies there. All but the account need the project's lock."""

from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Figure, Flag, Id, Items, Money, child_of, new_id
from dispatcher.store.tables.base import Base


class ProlificAccount(Base):
    __tablename__ = "prolific_accounts"
    requester_id: Mapped[str] = child_of("requesters", primary_key=True, index=False)
    sealed_token: Mapped[str]
    email: Mapped[str]
    folders: Mapped[Items]
    """What Prolific calls projects, each with its workspace and currency."""
    resting_until: Mapped[Figure]
    """No process calls before this, as the last call failed."""


class StudyState(StrEnum):
    """What is wanted of a study. Prolific's own status follows."""

    CREATING = "creating"
    DRAFT = "draft"
    RUNNING = "running"
    PAUSED = "paused"
    STOPPED = "stopped"
    SETTLED = "settled"
    """Stopped, and with nothing left to pay or follow."""


class Study(Base):
    """A project has at most one that is not settled."""

    __tablename__ = "studies"
    id: Mapped[Id]
    project_id: Mapped[str] = child_of("projects")
    state: Mapped[str] = mapped_column(default=StudyState.CREATING)
    join_code: Mapped[str] = mapped_column(unique=True, default=new_id)
    """Its own, so that the project's open link is never shown on Prolific, and can be replaced or turned off."""
    entry_link: Mapped[str]
    name: Mapped[str]
    description: Mapped[str]
    workspace_id: Mapped[str]
    folder_id: Mapped[str]
    prolific_id: Mapped[str | None]
    prolific_status: Mapped[str | None]
    places: Mapped[int]
    at_once: Mapped[int]
    minutes: Mapped[int]
    base_reward: Mapped[Money]
    fee_percent: Mapped[Money]
    base_cost: Mapped[Money]
    most_cost: Mapped[Money]
    may_start: Mapped[Flag]
    """Earmark may end its pause: any but one that the requester made on Prolific and has not resumed here."""
    notice: Mapped[str | None]
    """Why it is not recruiting."""
    trouble: Mapped[str | None]
    """Why the last look at it failed."""
    failures: Mapped[Count]
    created_at: Mapped[float]
    checked_at: Mapped[float | None]
    quiet_since: Mapped[float | None]

    @property
    def stint_seconds(self) -> int:
        return 60 * self.minutes

    @property
    def internal_name(self) -> str:
        """What finds it on Prolific before its id there is known."""
        return f"Earmark {self.id}"


class Submission(Base):
    """One person's place in a study, under Prolific's id and status."""

    __tablename__ = "submissions"
    id: Mapped[str] = mapped_column(primary_key=True)
    study_id: Mapped[str] = child_of("studies")
    participant_id: Mapped[str]
    status: Mapped[str]
    created_at: Mapped[float]
    approve_anyway: Mapped[Flag]
    left_unpaid: Mapped[Flag]
    """The requester has taken what is owed out of Earmark's hands."""
    question: Mapped[str | None]
    """What the requester must decide before more is done."""
    message: Mapped[str | None]


class BonusState(StrEnum):
    INTENDED = "intended"
    SENT = "sent"
    """Committed before the call that pays. That call may or may not have been made, or have had its effect."""
    PAID = "paid"


class Bonus(Base):
    """The intent to pay, which becomes a ledger entry once the money shows on the submission."""

    __tablename__ = "bonuses"
    id: Mapped[Id]
    submission_id: Mapped[str] = child_of("submissions")
    worker_id: Mapped[str] = child_of("workers")
    state: Mapped[str] = mapped_column(default=BonusState.INTENDED)
    amount: Mapped[Money]
    base_part: Mapped[Money]
    """Of the amount, a base reward that could not be paid by approval."""
    fee: Mapped[Money]
    insisted: Mapped[Flag]
    """The requester has said to pay it, despite the doubt that was put to them."""
    bulk_id: Mapped[str | None]
    earlier: Mapped[Items]
    """The submission's bonuses just before it was last sent, in minor units."""
    reply: Mapped[str | None]
    """`accepted` or `throttled`. Null where the call had no clear answer."""
    created_at: Mapped[float]
    sent_at: Mapped[float | None]
