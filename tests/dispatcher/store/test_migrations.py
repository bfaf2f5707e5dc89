import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from dispatcher.errors import Invalid
from dispatcher.store.database import Database
from dispatcher.store.tables import Base


def test_the_migrations_make_exactly_the_tables(context):
    context.database.migrate()
    with context.write() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []


def test_a_store_from_a_newer_version_is_refused(context):
    with context.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Invalid, match="newer Earmark"):
        context.database.migrate()


@pytest.mark.parametrize("url", ["nonsense", "mysql://localhost/earmark"])
def test_other_databases_are_refused(url):
    with pytest.raises(Invalid, match=r"(?i)postgresql"):
        Database(url)
