"""A store that 0.1.0 wrote: two batches done, one open, and an edit. With it is what that version made of it."""

import lzma
from decimal import Decimal
from pathlib import Path

import msgspec
from alembic import command
from sqlalchemy import MetaData, func, insert, select

from dispatcher.services import access, answers, batches, corrections, crowd, recordings, running
from dispatcher.services.context import Context
from dispatcher.store.columns import new_id
from dispatcher.store.database import Database, alembic_config
from dispatcher.store.tables import Base, LedgerEntry
from tests.auditing import audit
from tests.cast import Clock, work_batch


def stored_project():
    """Under a new id, since a process caches by id."""
    packed = lzma.decompress(Path(__file__).with_name("store-0001.msgpack.xz").read_bytes())
    [project] = msgspec.msgpack.decode(packed)["rows"]["projects"]
    return msgspec.msgpack.decode(packed.replace(project["id"].encode(), new_id().encode()))


def restore(stored, url):
    database, old = Database(url), MetaData()
    with database.write() as session:
        command.upgrade(alembic_config(session), "0001")
        old.reflect(session.connection())
        for name, rows in stored["rows"].items():
            if rows:
                session.execute(insert(old.tables[name]), rows)
            if name in ("answers", "changes", "ledger") and not database.is_sqlite:
                session.execute(select(func.setval(f"{name}_id_seq", len(rows))))
    database.close()


def test_a_store_of_the_first_release_opens_whole_and_work_goes_on(tmp_path, database_url):
    restore(stored := stored_project(), url := database_url or f"sqlite:///{tmp_path}/old.db")
    context = Context.open(tmp_path, url)
    context.clock = Clock()
    worker = access.worker_for(context, stored["token"])
    with context.read() as session:
        for name in stored["rows"].keys() - {"plans"}:
            assert session.scalar(select(func.count()).select_from(Base.metadata.tables[name])) == len(
                stored["rows"][name]
            )
        assert worker.earned == sum(session.scalars(select(LedgerEntry.amount)))
    assert crowd.totals(context, worker).amount == Decimal(stored["amount"])
    [recording] = recordings.every(context, worker.project_id)
    assert corrections.transcript(context, recording).text() == stored["transcript"]

    offer = batches.lease(context, worker)
    assert [shown.segment.text for shown in offer.segments] == stored["open_batch"]
    answers.submit(context, worker, offer.segments[-1].segment.id, "new words", 5)
    assert isinstance(batches.exchange(context, worker, offer.batch.id), batches.Wait)
    running.run_pending(context, worker.project_id)
    assert isinstance(work_batch(context, worker), batches.Work)
    audit(context, worker.project_id)
    context.database.close()
