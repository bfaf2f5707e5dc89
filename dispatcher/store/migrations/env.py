"""Alembic's entry point. The caller supplies the connection and owns the transaction."""

from alembic import context

from dispatcher.store.tables import Base

context.configure(context.config.attributes["connection"], target_metadata=Base.metadata)
with context.begin_transaction():
    context.run_migrations()
