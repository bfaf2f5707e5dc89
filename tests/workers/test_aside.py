import errno
import os
import signal
import subprocess
import time
from concurrent.futures.process import BrokenProcessPool

import pytest
from sqlalchemy.exc import OperationalError

from dispatcher.services import jobs, running
from dispatcher.services.context import JobRef
from dispatcher.store.database import Database
from dispatcher.store.outages import cause_of
from dispatcher.store.tables import Job, JobKind
from tests import servers
from tests.cast import ctm, joined, ready_project, work_batch
from workers import aside
from workers.aside import LARGE_SLOTS


def is_running(pid):
    state = subprocess.run(["ps", "-o", "state=", "-p", str(pid)], capture_output=True, text=True, check=False)
    return state.stdout.strip() not in ("", "Z")


def test_a_large_project_is_planned_in_child_processes_that_end_with_the_server(tmp_path):
    with servers.earmark(tmp_path) as api:
        project = api.post("/projects", json={"name": "p", "budget_seconds": 600, "external_audio": True}).json()
        api.post(f"/projects/{project['id']}/recordings", files={"draft": ctm("small")})
        servers.settled(api, project["id"])
        assert not servers.children_of(api.process.pid)

        api.post(f"/projects/{project['id']}/recordings", files={"draft": ctm("large", LARGE_SLOTS // 2)})
        servers.settled(api, project["id"])
        token = api.post(f"/join/{project['join_code']}", json={"external_id": "w"}).json()["token"]
        me = servers.bearer(token)
        batch = api.post("/batches", headers=me).json()
        assert "large" in {segment["recording"] for segment in batch["segments"]}
        api.put(f"/segments/{batch['segments'][0]['id']}/answer", json={"text": "said", "seconds": 3}, headers=me)
        api.post(f"/batches/{batch['id']}/return", headers=me)
        servers.settled(api, project["id"])
        assert api.get("/me", headers=me).json()["answers_in_plan"] == 1

        children = servers.children_of(api.process.pid)
        assert len(children) >= 3
        api.process.kill()
        servers.until(lambda: not any(map(is_running, children)))


@pytest.fixture
def handlers(monkeypatch):
    """With which any project counts as large."""
    monkeypatch.setattr(aside, "LARGE_SLOTS", 0)
    monkeypatch.setattr(aside, "_children", {})
    yield aside.handlers(beside_requests=True)
    for child in aside._children.values():
        for process in list((child.pool._processes or {}).values()):
            process.kill()


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def fail(*_):
    raise ValueError("the cause")


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def lose_the_database(*_):
    Database("sqlite:////no/such/folder/earmark.db").ping()


def succeed(*_):
    pass


@pytest.mark.parametrize("database_url", [None])
def test_a_childs_failure_keeps_its_cause_and_its_death_fails_only_the_job_in_hand(context, handlers, monkeypatch):
    project = ready_project(context)
    job = JobRef(JobKind.ADAPT, project.id)
    with context.locked(project.id) as (session, locked):
        jobs.ask(session, locked, JobKind.ADAPT, [project.id], context.clock())

    def run(handler):
        context.clock.now += running.HOLD_SECONDS
        monkeypatch.setitem(running.HANDLERS, job.kind, handler)
        return running.run(context, job, handlers)

    for handler, error, cause, attempts in [
        (fill_the_disk, OSError, "[Errno 28] No space left on device", 0),
        (lose_the_database, OperationalError, "unable to open database file", 0),
        (fail, ValueError, "the cause", 1),
    ]:
        with pytest.raises(error) as raised:
            run(handler)
        assert str(cause_of(raised.value)) == cause
        assert f"in {handler.__name__}" in str(raised.value.__cause__)
        with context.read() as session:
            assert session.get(Job, job).attempts == attempts

    # It dies with no job in hand.
    with pytest.raises(BrokenProcessPool):
        aside._children[job.kind].pool.submit(die).result()
    assert run(succeed)


@pytest.mark.parametrize("database_url", [None])
def test_no_workers_plan_waits_for_a_child_to_start(context, handlers, monkeypatch):
    project = ready_project(context)
    worker = joined(context, project)
    work_batch(context, worker)
    monkeypatch.setattr(aside, "_start_child", never_start)
    assert running.run(context, JobRef(JobKind.PLAN_WORKER, worker.id), handlers)


def never_start(_kind):
    time.sleep(60)
    os._exit(1)
