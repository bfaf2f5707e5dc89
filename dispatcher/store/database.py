"""Connections and transactions, on SQLite or PostgreSQL."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session, sessionmaker

from dispatcher.errors import Invalid

MIGRATIONS = Path(__file__).parent / "migrations"
MIGRATION_LOCK = 0x4541524D
BUSY_SECONDS = 30
READERS_WAIT_MS = 1000
# Without these, a server that has vanished from the network holds each thread for many minutes.
POSTGRES_DEFAULTS = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "20000"}


class Database:
    def __init__(self, url: str | URL, *, durable: bool = True) -> None:
        """`durable=False` skips the wait for the disk, for data that is thrown away."""
        try:
            parsed = make_url(url)
        except (ArgumentError, ValueError):
            raise Invalid("the database URL cannot be read; it should look like postgresql://HOST/NAME") from None
        self.is_sqlite = parsed.get_backend_name() == "sqlite"
        self._writer: AbstractContextManager[object] = nullcontext()
        if self.is_sqlite:
            self.engine = create_engine(
                parsed,
                pool_size=16,
                hide_parameters=True,
                connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            )
            event.listen(self.engine, "connect", partial(_configure_sqlite, durable))
            # SQLite's own waiting is a sleep and retry; threads of one process queue here instead.
            self._writer = threading.Lock()
        elif parsed.get_backend_name() in ("postgresql", "postgres"):
            self.engine = create_engine(
                parsed.set(drivername="postgresql+psycopg", query=POSTGRES_DEFAULTS | dict(parsed.query)),
                pool_size=16,
                pool_pre_ping=True,
                hide_parameters=True,
            )
        else:
            raise Invalid(f"the database must be SQLite or PostgreSQL, not {parsed.get_backend_name()}")
        # The pool's connections are closed when this is dropped, since the drivers warn of any that they close.
        weakref.finalize(self, self.engine.dispose).atexit = False
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)
        reading = self.engine
        if not self.is_sqlite:
            # Each statement sees the latest commit either way, and this spares a BEGIN and a ROLLBACK.
            reading = self.engine.execution_options(isolation_level="AUTOCOMMIT")
            event.listen(reading, "before_cursor_execute", _ask_for_binary)
        self._readers = sessionmaker(reading, expire_on_commit=False)

    def read(self) -> Session:
        return self._readers()

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that commits when the block ends and rolls back if it raises."""
        with self._writer, self._sessions.begin() as session:
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session

    def migrate(self) -> None:
        with self.write() as session:
            if not self.is_sqlite:
                # Servers that start together migrate one after the other.
                session.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            try:
                command.upgrade(alembic_config(session), "head")
            except CommandError as error:
                raise Invalid(f"the database was written by a newer Earmark ({error})") from None

    def empty_log(self, *, rebuild: bool = False) -> bool:
        """Leave no older version of a page in SQLite's log or file. False if a reader still needs one.

        Deleted rows are overwritten with zeros, but SQLite may have left a copy where it once moved one. Only a
        `rebuild` removes those, and it holds up all writers for as long as it takes to copy the database.
        """
        with self._writer, self.engine.connect() as connection:
            if rebuild:
                connection.exec_driver_sql("VACUUM")
            # Writers wait for as long as this waits for readers.
            connection.exec_driver_sql(f"PRAGMA busy_timeout={READERS_WAIT_MS}")
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={1000 * BUSY_SECONDS}")

    def ping(self) -> None:
        with self.read() as session:
            session.execute(select(1))

    def close(self) -> None:
        self.engine.dispose()


def _configure_sqlite(durable: bool, connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")
    connection.execute(f"PRAGMA synchronous={'FULL' if durable else 'OFF'}")


def _ask_for_binary(_connection: object, cursor: Any, *_: object) -> None:
    # As text, a draft or a plan comes in hexadecimal, and takes ten times as long to read.
    cursor.format = type(cursor.format).BINARY


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def alembic_config(session: Session) -> Config:
    config = Config(attributes={"connection": session.connection()})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config
