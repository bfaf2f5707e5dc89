"""Who may use this installation."""

from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Id, child_of
from dispatcher.store.tables.base import Base


class Secret(Base):
    """A random value that every process of one installation shares."""

    __tablename__ = "secrets"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Requester(Base):
    __tablename__ = "requesters"
    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    token_hash: Mapped[str | None] = mapped_column(unique=True)


class SignIn(Base):
    """One browser that is signed in to the dashboard."""

    __tablename__ = "sign_ins"
    hash: Mapped[str] = mapped_column(primary_key=True)
    """Of the key in its cookie."""
    requester_id: Mapped[str] = child_of("requesters")
    expires_at: Mapped[float]
