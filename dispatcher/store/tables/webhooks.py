"""Where a requester wants to hear of events, and the outbox."""

from enum import StrEnum

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Id, Items, child_of
from dispatcher.store.tables.base import Base


class DeliveryState(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


class Webhook(Base):
    """Its row is the lock for its deliveries. It is taken after a project's, never before."""

    __tablename__ = "webhooks"
    id: Mapped[Id]
    requester_id: Mapped[str] = child_of("requesters")
    url: Mapped[str]
    events: Mapped[Items]
    """Empty means all."""
    sealed_secret: Mapped[str]
    created_at: Mapped[float]


class Delivery(Base):
    """One event for one webhook, written in the transaction of the event."""

    __tablename__ = "deliveries"
    __table_args__ = (Index(None, "webhook_id", "due_at"), Index(None, "webhook_id", "created_at"))
    id: Mapped[Id]
    webhook_id: Mapped[str] = child_of("webhooks", index=False)
    project_id: Mapped[str | None] = child_of("projects")
    type: Mapped[str]
    body: Mapped[str]
    created_at: Mapped[float]
    state: Mapped[str] = mapped_column(default=DeliveryState.PENDING)
    attempts: Mapped[Count]
    due_at: Mapped[float | None]
    """Null unless it is pending."""
    sent_at: Mapped[float | None]
    outcome: Mapped[str | None]
    """Of the last attempt, in words."""
