"""Background work."""

from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Figure, child_of
from dispatcher.store.tables.base import Base


class JobKind(StrEnum):
    IMPORT = "import"
    LISTEN = "listen"
    READ_SCANS = "read_scans"
    PLAN_PROJECT = "plan_project"
    ADAPT = "adapt"
    PLAN_WORKER = "plan_worker"
    DELIVER = "deliver"
    FOLLOW_STUDY = "follow_study"


class Job(Base):
    """Background work, pending while `wanted` is ahead of `done`. The broker only carries nudges."""

    __tablename__ = "jobs"
    kind: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    project_id: Mapped[str | None] = child_of("projects")
    """The project that waits for it. Null for an errand, which is a call to another system."""
    wanted: Mapped[Count]
    done: Mapped[Count]
    attempts: Mapped[Count]
    """Starts since it last finished. Counted at the start, so that a job that kills its runner counts too."""
    held_until: Mapped[Figure]
    """No runner may start it before this: another has it, or it is backing off."""
    asked_at: Mapped[float | None]
    """Since when it has been pending."""
    due_at: Mapped[float | None] = mapped_column(index=True)
    """When the sweep should queue it again. Null once it is done."""
    wake_at: Mapped[float | None] = mapped_column(index=True)
    """When the sweep should ask for it anew."""
