"""Two servers and two job runners that share no disk, behind Caddy, while each part fails in turn."""

import signal
import time
from contextlib import closing, contextmanager

import httpx
import psycopg
import pytest
import redis
from sqlalchemy import select

from dispatcher.services.context import Context
from dispatcher.services.media import STRAGGLER_SECONDS
from dispatcher.store.tables import Erasure, Job
from tests import backends
from tests.faults.crowd import AUDIO, Crowd
from tests.servers import until
from tests.topology import many_machines


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with many_machines(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def crowd(site, tmp_path, monkeypatch):
    # Here and not where they are killed, so that the last test waits for no restart.
    backends.start(*(server for server in site.servers if server.process.poll() is not None))
    for name, value in site.s3.environment.items():
        monkeypatch.setenv(name, value)
    store = Context.open(tmp_path, site.postgres.url, "s3://earmark")
    with closing(store.database):
        yield Crowd(site.api, store)


@contextmanager
def down(*parts):
    for part in parts:
        part.kill()
    try:
        yield
    finally:
        backends.start(*parts)


@contextmanager
def frozen(site):
    """The runners, at a moment when none is in a transaction. One that held a project's lock would stop its crowd."""
    busy = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND state != 'idle'"

    def tell(what):
        for runner in site.runners:
            runner.process.send_signal(what)

    def freezes():
        tell(signal.SIGCONT)
        time.sleep(0.05)
        tell(signal.SIGSTOP)
        # A statement that was just sent has to reach the database.
        time.sleep(0.2)
        return connection.execute(f"{busy} AND pid != pg_backend_pid()").fetchone() == (0,)

    try:
        with psycopg.connect(site.postgres.url, autocommit=True) as connection:
            until(freezes)
        yield
    finally:
        tell(signal.SIGCONT)


def jobs(crowd, *conditions):
    with crowd.store.read() as session:
        return session.scalars(select(Job).where(Job.project_id == crowd.project["id"], *conditions)).all()


def test_every_machine_takes_part_and_none_keeps_a_file(site, crowd):
    with crowd.working():
        crowd.gets_on()
    crowd.audit()
    assert set(crowd.statuses) == {200, 201}
    part = site.api.get(f"/recordings/{crowd.recording['id']}/audio", headers={"Range": "bytes=0-2999999"})
    assert (part.status_code, part.content == AUDIO[:3_000_000]) == (206, True)
    assert all(any('/answer",status="200"' in name for name in node.metrics()) for node in site.servers)
    assert all(node.metrics()['earmark_job_latency_seconds_count{kind="plan_worker"}'] for node in site.runners)
    assert [path for node in site.servers + site.runners for path in node.data.rglob("*") if path.is_file()] == []


def test_the_runners_are_killed_in_mid_job_and_workers_carry_on_without_any(site, crowd):
    with frozen(site):
        for me in crowd.workers:
            crowd.work_batch(me)
        lock = crowd.store.locked(crowd.project["id"])
        lock.__enter__()
    try:
        # A job that has begun cannot store its plan.
        until(lambda: jobs(crowd, Job.held_until > 0))
        for runner in site.runners:
            runner.kill()
    finally:
        lock.__exit__(None, None, None)
    with down(*site.runners), crowd.working():
        crowd.workers.append(newcomer := crowd.join("newcomer"))
        crowd.work_batch(newcomer)
        assert site.api.get("/me", headers=newcomer).json()["answers"]
        assert site.servers[0].metrics()['earmark_queue_age_seconds{queue="plans"}'] > 0
    crowd.audit()


def test_redis_is_flushed(site, crowd):
    with redis.Redis.from_url(site.redis.url) as broker, crowd.working():
        crowd.works_until(lambda: broker.flushall() and len(crowd.batches) > 16)
    crowd.audit()
    assert set(crowd.statuses) == {200, 201}


def test_redis_is_down(site, crowd):
    with down(site.redis), crowd.working():
        crowd.join("newcomer")
        assert site.api.get(f"{site.proxy.url}/readyz").is_success
    crowd.audit()
    assert set(crowd.statuses) == {200, 201}


def test_every_message_is_delivered_three_times_and_in_reverse(site, crowd):
    with redis.Redis.from_url(site.redis.url) as broker, frozen(site):
        for me in crowd.workers * 2:
            crowd.work_batch(me)
        messages = broker.lrange("plans", 0, -1)
        assert messages
        broker.rpush("plans", *messages, *messages)
    crowd.audit()


def test_postgresql_crashes_and_comes_back(site, crowd):
    with crowd.working(), down(site.postgres):
        crowd.works_until(lambda: crowd.statuses[503])
        refused = site.api.post("/batches", headers=crowd.workers[0])
        assert (refused.json()["code"], refused.headers["Retry-After"]) == (503, "2")
        health = [httpx.get(f"{site.servers[0].url}/{path}", trust_env=False) for path in ("healthz", "readyz")]
        assert [reply.status_code for reply in health] == [200, 503]
        assert site.runners[0].metrics()["earmark_database_up"] == 0
    crowd.audit()


def test_a_server_is_killed_and_then_the_other_while_a_deletion_waits_for_the_audio_store(site, crowd):
    with crowd.working():
        site.servers[0].kill()
        # The proxy has not yet noticed, and logs what it cannot pass on.
        crowd.join("newcomer")
        crowd.gets_on()
    crowd.audit()
    assert crowd.project["join_code"] not in site.proxy.output()

    me = crowd.workers[0]
    segment = crowd.call("POST", "/batches", headers=me).json()["segments"][0]
    doomed = Crowd(site.api, crowd.store)
    assert crowd.store.media.names(doomed.project["id"])
    with down(site.s3):
        assert "audio store" in site.api.get(segment["clip_url"], headers=me).json()["message"]
        assert site.api.delete(doomed.path).status_code == 204
        site.servers[1].kill()
    with crowd.store.read() as session:
        due = session.scalars(select(Erasure.due_at - crowd.store.clock()).order_by(Erasure.due_at)).all()
    assert due[0] < 60 < due[1] < STRAGGLER_SECONDS
    until(lambda: crowd.skip_waiting() or not crowd.store.media.names(doomed.project["id"]), pause=0.5)
    assert crowd.store.media.names(crowd.project["id"])
