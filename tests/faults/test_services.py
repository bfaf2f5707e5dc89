"""Faults that need no process of their own."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event

from api.app import create_app
from dispatcher.errors import NotFound, Unavailable
from dispatcher.services import access, answers, batches, erasing, importing, media, projects, recordings, running
from dispatcher.services.context import JobRef
from dispatcher.store.tables import JobKind
from tests.api.conftest import Caller
from tests.cast import audit, ctm, fresh, joined, ready_project, upload, wav


def add_with_audio(context, project):
    return recordings.add(context, project.id, upload("a.ctm", ctm("heard", 50)), upload("a.wav", wav(40)))[0]


def test_a_lease_expires_as_its_answer_arrives_and_another_worker_asks(context):
    project, acknowledged = ready_project(context, words=3000, batch_seconds=20), {}
    for turn in range(12):
        slow, next_in_line = joined(context, project, f"slow-{turn}"), joined(context, project, f"next-{turn}")
        work = batches.lease(context, slow)
        segment, context.clock.now = work.segments[0].segment, work.batch.expires_at
        acts = [
            (answers.submit, context, slow, segment.id, "just in time", 7),
            (running.sweep, context),
            (batches.lease, context, next_in_line),
        ]
        together = threading.Barrier(len(acts))

        def act(call, together=together):
            together.wait()
            call[0](*call[1:])

        with ThreadPoolExecutor(len(acts)) as pool:
            list(pool.map(act, acts[turn % 3 :] + acts[: turn % 3]))
        acknowledged[segment.id] = "just in time"
        assert audit(context, project.id, acknowledged).spent_seconds == 7 * (turn + 1)


@pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
def test_a_full_database_refuses_an_answer_whole_and_takes_it_later(context):
    project = ready_project(context)
    worker = Caller(create_app(context)).join({"join_code": project.join_code})
    path = f"/segments/{worker('POST', '/batches').json['segments'][0]['id']}/answer"
    body = {"seconds": 3} | dict.fromkeys(["text", "before", "after"], "𠀀" * 2000)

    def no_more_pages(connection, *_):
        connection.execute("PRAGMA max_page_count=1")

    with context.database.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM")
    event.listen(context.database.engine, "checkout", no_more_pages)
    assert "disk is full" in worker("PUT", path, 507, json=body).json["message"]
    assert audit(context, project.id).spent_ms == 0
    event.remove(context.database.engine, "checkout", no_more_pages)
    context.database.close()
    worker("PUT", path, json=body)
    assert audit(context, project.id).spent_seconds == 3


def test_an_import_outlasts_any_outage_of_the_audio_store(context, monkeypatch):
    def down(*_):
        raise Unavailable("down")

    recording = add_with_audio(context, ready_project(context, count=0))
    job = JobRef(JobKind.IMPORT, recording.id)
    with monkeypatch.context() as patch:
        patch.setattr(context.media, "put", down)
        for _ in range(2 * running.MAX_ATTEMPTS):
            with pytest.raises(Unavailable):
                running.run(context, job)
            context.clock.now += 3600
            running.sweep(context)
    assert running.run(context, job)
    assert fresh(context, recording).has_audio


def test_a_job_is_taken_over_only_from_a_runner_that_has_gone_silent(context, monkeypatch):
    project, taken_over = ready_project(context), []
    projects.update(context, project.id, budget_seconds=100)
    job = JobRef(JobKind.PLAN_PROJECT, project.id)

    def slow(*_):
        monkeypatch.undo()
        for alive in (True, True, False):
            context.clock.now += running.HOLD_SECONDS
            if alive:
                running.keep_holds(context)
            taken_over.append(running.run(context, job))

    monkeypatch.setitem(running.HANDLERS, job.kind, slow)
    running.run(context, job)
    assert taken_over == [False, False, True]


@pytest.mark.parametrize("dies", [False, True])
def test_audio_that_is_stored_after_its_project_was_deleted_goes_too(context, monkeypatch, dies):
    project = projects.create(context, access.admin(context), "p", 60)
    recording, store = add_with_audio(context, project), media.store_decoded

    def too_late(*arguments):
        projects.delete(context, project.id)
        store(*arguments)
        if dies:
            raise SystemExit

    monkeypatch.setattr(media, "store_decoded", too_late)
    with pytest.raises(SystemExit if dies else NotFound):
        importing.import_recording(context, recording.id, 1)
    assert bool(context.media.names()) == dies
    context.clock.now += media.STRAGGLER_SECONDS
    erasing.erase_overdue(context)
    assert context.media.names() == []
