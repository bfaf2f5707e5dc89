"""A store from before there was money in the ledger."""

from decimal import Decimal

from alembic import command
from sqlalchemy import Boolean, MetaData, String, insert, select

from dispatcher.store.database import Database, alembic_config
from dispatcher.store.tables import LedgerEntry, Project, Worker


def add(session, table, **values):
    """With a plain value in every other column that needs one."""
    for column in table.columns:
        if not column.nullable and not column.primary_key:
            kind = column.type
            values.setdefault(
                column.name, "x" if isinstance(kind, String) else False if isinstance(kind, Boolean) else 0
            )
    session.execute(insert(table).values(values))


def test_earlier_work_is_priced_at_the_projects_rate(tmp_path, database_url):
    database, old = Database(database_url or f"sqlite:///{tmp_path}/old.db"), MetaData()
    with database.write() as session:
        command.upgrade(alembic_config(session), "0001")
        old.reflect(session.connection())
        add(session, old.tables["requesters"], id="x")
        add(session, old.tables["projects"], id="x", hourly_rate="12.00", currency="USD")
        add(session, old.tables["workers"], id="x")
        add(session, old.tables["batches"], id="x")
        for _ in range(3):
            add(session, old.tables["ledger"], worker_id="x", ms=500)
    database.migrate()
    with database.read() as session:
        project, worker = session.get(Project, "x"), session.get(Worker, "x")
        assert project.earned == worker.earned == sum(session.scalars(select(LedgerEntry.amount))) == Decimal("0.005")
        assert (project.margins, worker.has_margin, worker.extra_paid_ms) == (1, True, [])
    database.close()
