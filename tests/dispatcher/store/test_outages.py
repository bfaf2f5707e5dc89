"""Errors from the real drivers. An outage is retried for ever, and a mistake is given up and reported."""

import pickle
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import exc, text

from dispatcher.services import jobs, recordings, running
from dispatcher.store.database import Database, sqlite_url
from dispatcher.store.outages import is_full_disk, is_outage
from dispatcher.store.tables import JobKind
from tests.backends import free_ports
from tests.cast import ctm, fresh, ready_project, upload

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


def error_from(database, *statements):
    """As it comes back from a child process."""
    with pytest.raises(exc.DBAPIError) as raised, database.write() as session:
        for statement in statements:
            session.connection().exec_driver_sql(statement)
    return pickle.loads(pickle.dumps(raised.value))


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT nothing_like_it FROM projects",
        "SELECT * FROM nothing_like_it",
        "SELECT nothing_like_it()",
        "SELEKT 1",
        "SELECT abs(-9223372036854775807 - 1)",
        "INSERT INTO projects (id) VALUES (NULL)",
        pytest.param("SELECT " + ", ".join(["1"] * 3000), id="too many columns"),
    ],
)
def test_a_mistake_in_sql_is_no_outage(context, statement):
    assert not is_outage(error_from(context.database, statement))


@on_postgres
def test_a_statement_that_the_driver_refuses_to_send_is_no_outage(context):
    values = tuple(range(70_000))
    with pytest.raises(exc.OperationalError) as raised, context.write() as session:
        session.connection().exec_driver_sql(f"SELECT 1 WHERE 1 IN ({', '.join(['%s'] * len(values))})", values)
    assert not is_outage(raised.value)


@on_sqlite
def test_text_that_the_driver_cannot_decode_is_no_outage(context):
    with pytest.raises(exc.OperationalError) as raised, context.read() as session:
        session.execute(text("SELECT CAST(x'ff' AS TEXT)")).all()
    assert not is_outage(raised.value)


def test_a_database_that_cannot_be_reached_is_an_outage(tmp_path):
    for url in (sqlite_url(tmp_path / "gone" / "earmark.db"), f"postgresql://127.0.0.1:{free_ports(1)[0]}/earmark"):
        with closing(Database(url)) as database:
            assert is_outage(error_from(database, "SELECT 1"))


def test_a_locked_sqlite_is_an_outage(tmp_path, monkeypatch):
    monkeypatch.setattr("dispatcher.store.database.BUSY_SECONDS", 0)
    path = tmp_path / "earmark.db"
    with closing(Database(sqlite_url(path))) as database, closing(sqlite3.connect(path)) as other:
        database.ping()
        other.execute("BEGIN IMMEDIATE")
        assert is_outage(error_from(database, "SELECT 1"))


@on_sqlite
@pytest.mark.parametrize(("pragma", "full"), [("query_only=ON", False), ("max_page_count=1", True)])
def test_a_sqlite_that_takes_no_writes_is_an_outage(context, pragma, full):
    error = error_from(context.database, f"PRAGMA {pragma}", "CREATE TABLE large AS SELECT zeroblob(10000000)")
    assert (is_outage(error), is_full_disk(error)) == (True, full)


@on_postgres
@pytest.mark.parametrize(
    "statements",
    [
        ["SELECT pg_terminate_backend(pg_backend_pid())"],
        ["SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(5)"],
        ["SET TRANSACTION READ ONLY", "DELETE FROM projects"],
    ],
    ids=["stopped", "cancelled", "standby"],
)
def test_a_postgresql_that_turns_work_away_is_an_outage(context, statements):
    assert is_outage(error_from(context.database, *statements))


@on_postgres
def test_postgresqls_code_for_a_full_disk_is_known(context):
    error = error_from(context.database, "DO $$ BEGIN RAISE disk_full; END $$")
    assert is_outage(error) and is_full_disk(error)


def test_a_job_with_a_mistake_in_its_sql_is_given_up(context, monkeypatch):
    def mistaken(*_):
        with context.read() as session:
            session.execute(text("SELECT nothing_like_it FROM projects"))

    project = ready_project(context, count=0)
    [recording] = recordings.add(context, project.id, upload("talk.ctm", ctm()))
    monkeypatch.setitem(running.HANDLERS, JobKind.IMPORT, mistaken)
    for _ in range(running.MAX_ATTEMPTS):
        with pytest.raises(exc.DBAPIError):
            running.run_pending(context, project.id)
        context.clock.now += 3600
    running.sweep(context)
    assert (fresh(context, recording).state, jobs.pending_of(context, project.id)) == ("failed", [])
