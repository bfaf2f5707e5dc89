"""Stores that released versions wrote, each with what that version made of it."""

import lzma
from decimal import Decimal
from pathlib import Path

import msgspec
from alembic import command
from sqlalchemy import MetaData, func, insert, select

from dispatcher.audio import decoding
from dispatcher.services import access, answers, batches, corrections, crowd, media, recordings, running
from dispatcher.services.context import Context
from dispatcher.simulation.showcase import SAMPLE
from dispatcher.store.columns import new_id
from dispatcher.store.database import Database, alembic_config
from dispatcher.store.tables import Base, LedgerEntry
from tests.auditing import audit
from tests.cast import Clock, fresh, work_batch


def stored_project(schema):
    """Under new ids, since a process caches by id."""
    packed = lzma.decompress(Path(__file__).with_name(f"store-{schema}.msgpack.xz").read_bytes())
    rows = msgspec.msgpack.decode(packed)["rows"]
    for row in (*rows["projects"], *rows["recordings"]):
        packed = packed.replace(row["id"].encode(), new_id().encode())
    return msgspec.msgpack.decode(packed)


def upgraded(schema, folder, database_url):
    stored, url = stored_project(schema), database_url or f"sqlite:///{folder}/old.db"
    database, old = Database(url), MetaData()
    with database.write() as session:
        command.upgrade(alembic_config(session), schema)
        old.reflect(session.connection())
        for name, rows in stored["rows"].items():
            if rows:
                session.execute(insert(old.tables[name]), rows)
            if name in ("answers", "changes", "ledger") and not database.is_sqlite:
                session.execute(select(func.setval(f"{name}_id_seq", max(row["id"] for row in rows))))
    database.close()
    context = Context.open(folder, url)
    context.clock = Clock()
    return stored, context


def assert_whole(stored, context):
    worker = access.worker_for(context, stored["token"])
    with context.read() as session:
        for name in stored["rows"].keys() - {"plans"}:
            assert session.scalar(select(func.count()).select_from(Base.metadata.tables[name])) == len(
                stored["rows"][name]
            )
        assert worker.earned == sum(session.scalars(select(LedgerEntry.amount).filter_by(worker_id=worker.id)))
    assert crowd.totals(context, worker).amount == Decimal(stored["amount"])
    [recording] = recordings.every(context, worker.project_id)
    assert corrections.transcript(context, recording).text() == stored["transcript"]
    offer = batches.lease(context, worker)
    assert [shown.segment.text for shown in offer.segments] == stored["open_batch"]
    return worker, recording, offer


def test_a_store_of_the_first_release_opens_whole_and_work_goes_on(tmp_path, database_url):
    """Two batches are done and one is open, and there is an edit."""
    stored, context = upgraded("0001", tmp_path, database_url)
    worker, _, offer = assert_whole(stored, context)
    answers.submit(context, worker, offer.segments[-1].segment.id, "new words", 5)
    assert isinstance(batches.exchange(context, worker, offer.batch.id), batches.Wait)
    running.run_pending(context, worker.project_id)
    assert isinstance(work_batch(context, worker), batches.Work)
    audit(context, worker.project_id)
    context.database.close()


def test_a_store_from_before_screening_opens_whole_and_its_gap_is_handed_out(tmp_path, database_url):
    """The demo's lecture without 25 s of its words, after a careful worker, a sloppy one and an unclear answer."""
    stored, context = upgraded("0008", tmp_path, database_url)
    context.clock.now -= 230
    worker, recording, offer = assert_whole(stored, context)
    decoding.decode(SAMPLE / "lecture.opus", wav := tmp_path / "lecture.wav")
    media.store_decoded(context, recording, wav)
    running.run_pending(context, worker.project_id)

    recording = fresh(context, recording)
    assert (recording.state, recording.offset_seconds, recording.incomplete) == ("ready", 0, True)
    assert 0 < recording.checked_share < 1
    assert corrections.transcript(context, recording).text().startswith("Good evening.")
    answers.submit(context, worker, offer.segments[-1].segment.id, "new words", 5)
    batches.give_back(context, worker, offer.batch.id)
    running.run_pending(context, worker.project_id)
    assert work_batch(context, worker).segments[0].segment.reason == "gross_error"
    audit(context, worker.project_id)
    context.database.close()
