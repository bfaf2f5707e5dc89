"""Copying every row from one database to another of the same version, of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import JSON, LargeBinary, Table, column, delete, func, insert, select, table
from sqlalchemy.orm import Session

from dispatcher.store.database import Database
from dispatcher.store.tables import Base

ROWS_AT_ONCE = 2000
LARGE_ROWS_AT_ONCE = 8


@contextmanager
def snapshot(database: Database) -> Iterator[Session]:
    """A session that sees one moment throughout, and holds up no writer."""
    with database.read() as session:
        if database.is_sqlite:
            session.connection().exec_driver_sql("BEGIN")
        else:
            session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
        yield session


def replace_rows(source: Session, target: Session) -> None:
    for each in reversed(Base.metadata.sorted_tables):
        target.execute(delete(each))
    for each in Base.metadata.sorted_tables:
        _copy(each, source, target)
        serial = each.autoincrement_column
        if serial is not None and target.get_bind().dialect.name == "postgresql":
            target.execute(select(func.setval(func.pg_get_serial_sequence(each.name, serial.name), func.max(serial))))


def _copy(rows: Table, source: Session, target: Session) -> None:
    # A JSON column would otherwise turn SQL's NULL into JSON's.
    kinds = {c.name: JSON(none_as_null=bool(c.nullable)) if isinstance(c.type, JSON) else c.type for c in rows.columns}
    into = insert(table(rows.name, *(column(name, kind) for name, kind in kinds.items())))
    at_once = LARGE_ROWS_AT_ONCE if any(isinstance(kind, LargeBinary) for kind in kinds.values()) else ROWS_AT_ONCE
    found = source.execute(select(rows).order_by(*rows.primary_key).execution_options(yield_per=at_once))
    for part in found.mappings().partitions():
        target.execute(into, [dict(row) for row in part])
