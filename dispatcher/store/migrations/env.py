"""Alembic's entry point. The caller supplies the connection and owns the transaction."""

from typing import Literal

from alembic import context

from dispatcher.store.columns import DecimalText, HalfFloats
from dispatcher.store.tables import Base


def render(_kind: str, item: object, _context: object) -> str | Literal[False]:
    """A migration must keep working when the code changes, so it names only SQLAlchemy's own types."""
    return f"sa.{item.impl_instance!r}" if isinstance(item, HalfFloats | DecimalText) else False


context.configure(context.config.attributes["connection"], target_metadata=Base.metadata, render_item=render)
with context.begin_transaction():
    context.run_migrations()
