"""Health, metrics, rate limits, logs and requesters' tokens."""

import logging
import subprocess
import sys

import pytest
from click.testing import CliRunner
from limits import parse
from prometheus_client.parser import text_string_to_metric_families

from api import logs, throttling
from api.app import create_app
from api.cli import main
from api.rest import uploads
from api.settings import Settings
from dispatcher.errors import Invalid
from dispatcher.services import access, running
from tests import backends, servers
from tests.api.conftest import Caller
from tests.cast import wav
from tests.servers import ADMIN_TOKEN, bearer

on_sqlite = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


def metrics(owner):
    text = owner.app.test_client().get("/metrics", headers=owner.headers).text
    families = text_string_to_metric_families(text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def join_statuses(app, count, address="192.0.2.1"):
    post = app.test_client().post
    return [post("/api/v1/join/x", json={}, environ_base={"REMOTE_ADDR": address}).status_code for _ in range(count)]


def test_metrics_show_a_plan_that_falls_behind_and_catches_up(owner, context):
    project = owner.project()
    owner.upload(project)
    worker = owner.join(project)
    batch = worker("POST", "/batches").json
    for segment in batch["segments"][:3]:
        worker("PUT", f"/segments/{segment['id']}/answer", json={"text": "x", "seconds": 1})
    worker("POST", f"/batches/{batch['id']}/return")
    context.clock.now += 42
    before = metrics(owner)
    running.run_pending(context, project["id"])
    after = metrics(owner)
    keys = [
        ("earmark_queue_jobs", "plans"),
        ("earmark_queue_age_seconds", "plans"),
        ("earmark_plan_staleness_answers",),
    ]
    assert [(before[key], after[key]) for key in keys] == [(1, 0), (42, 0), (3, 0)]
    waited = "earmark_job_latency_seconds_sum", "plan_worker"
    assert after[waited] - before.get(waited, 0) == pytest.approx(42)
    assert after["earmark_request_seconds_count", "PUT", "/api/v1/segments/<segment_id>/answer", "200"] >= 3


@on_sqlite
def test_anyone_may_ask_for_health_but_only_the_admin_for_metrics(owner, outsider, nobody):
    get = owner.app.test_client().get
    assert get("/healthz").json == get("/readyz").json == {"status": "ok"}
    assert [get("/metrics", headers=who.headers).status_code for who in (nobody, outsider, owner)] == [401, 404, 200]


@on_sqlite
def test_five_hundred_can_join_from_one_address_but_a_flood_is_told_to_wait(owner, nobody):
    assert set(join_statuses(owner.app, 600, "127.0.0.1")) == {404}
    assert 0 < int(nobody("POST", "/join/x", 429, json={}).headers["Retry-After"]) <= 60
    assert join_statuses(owner.app, 1, "192.0.2.2") == [404]
    assert owner("GET", "/projects").json["projects"] == []


@on_sqlite
def test_an_ipv6_network_is_one_caller_and_limits_can_be_turned_off(context, monkeypatch):
    monkeypatch.setitem(throttling.LIMITS, throttling.JOINING, parse("1/minute"))
    app = create_app(context)
    addresses = ["2001:db8::1", "2001:db8::2", "2001:db8:0:1::1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"]
    assert [join_statuses(app, 1, address)[0] for address in addresses] == [404, 429, 404, 404, 404]
    monkeypatch.setenv("EARMARK_RATE_LIMITS", "OFF")
    assert join_statuses(create_app(context, rate_limits=Settings.from_environment().rate_limits), 2) == [404, 404]


@on_sqlite
def test_uploads_are_counted_for_each_requester(owner, outsider, nobody, monkeypatch):
    monkeypatch.setitem(throttling.LIMITS, throttling.UPLOADING, parse("1/minute"))
    project = owner.project()
    nobody.upload(project, 401)
    nobody.upload(project, 429)
    owner.upload(project)
    assert "uploads in a minute" in owner.upload(project, 429)["message"]
    outsider.upload(outsider.project())


@on_sqlite
def test_servers_count_together_and_then_alone_when_redis_is_down(context, tmp_path, monkeypatch):
    monkeypatch.setitem(throttling.LIMITS, throttling.JOINING, parse("2/minute"))
    with backends.Redis(tmp_path) as redis:
        one, other = (create_app(context, redis_url=redis.url) for _ in range(2))
        assert join_statuses(one, 2) + join_statuses(other, 1) == [404, 404, 429]
    assert join_statuses(other, 3) == [404, 404, 429]


@on_sqlite
def test_a_crash_is_logged_without_its_secrets(owner, nobody, monkeypatch, capsys):
    def crash(_context, code, **_):
        raise RuntimeError(f"/join/{code} {owner.headers} redis://:hunter2@host {token}")

    token, code = access.new_token(), owner.project()["join_code"]
    monkeypatch.setattr("dispatcher.services.crowd.join", crash)
    monkeypatch.setattr(logging.root, "handlers", [])
    logs.configure("warning")
    logging.captureWarnings(False)
    nobody("POST", f"/join/{code}", 500, json={})
    logged = capsys.readouterr().err
    assert "RuntimeError" in logged
    assert [secret for secret in (code, token, ADMIN_TOKEN, "hunter2") if secret in logged] == []


def test_a_rotated_token_replaces_the_old_one(owner, context, tmp_path, database_url):
    def earmark(*arguments, **env):
        env |= {"EARMARK_DATA": str(tmp_path / "data"), "EARMARK_DATABASE_URL": database_url}
        return CliRunner().invoke(main, arguments, env=env, catch_exceptions=False).output.strip()

    old = Caller(owner.app, earmark("add-requester", "lab"))
    old.project()
    assert earmark("list-requesters").split() == ["Name", "Projects", "admin", "0", "lab", "1"]
    new = bearer(earmark("rotate-token", "lab"))
    old("GET", "/projects", 401)
    old.headers = new
    assert len(old("GET", "/projects").json["projects"]) == 1
    assert "no requester called" in earmark("rotate-token", "nobody")
    assert "EARMARK_ADMIN_TOKEN" in earmark("rotate-token", "admin", EARMARK_ADMIN_TOKEN="set")
    owner("GET", "/projects", 200)


@pytest.mark.parametrize("command", ["rotate-token admin", "list-requesters", "backup copy"])
def test_a_command_that_lacks_the_servers_settings_does_not_succeed_on_a_new_store(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(main, command.split(), env={"EARMARK_DATA": "wrong", "EARMARK_DATABASE_URL": None})
    assert (done.exit_code, "there is no store" in done.stderr, list(tmp_path.iterdir())) == (1, True, [])


@pytest.mark.parametrize("name", ["RATE_LIMITS", "TRUSTED_PROXY", "METRICS_ADDRESS", "LOG_LEVEL"])
def test_a_bad_setting_is_refused_by_name(monkeypatch, name):
    monkeypatch.setenv(f"EARMARK_{name}", "maybe")
    with pytest.raises(Invalid, match=name):
        Settings.from_environment()


def test_a_service_gives_blas_openmp_and_numba_one_thread_each(tmp_path):
    script = """if True:
        from api.cli import serve
        with serve._service(serve.Settings.from_environment()):
            import numba, threadpoolctl
            print({numba.config.NUMBA_NUM_THREADS, *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())})
    """
    env = {name: value for name, value in servers.environment(data=tmp_path).items() if "THREADS" not in name}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True).strip() == "{1}"


@on_sqlite
def test_a_player_gets_long_audio_in_parts_and_a_program_gets_what_it_asks_for(owner):
    path = f"/recordings/{owner.upload(owner.project(), audio=wav(300))['id']}/audio"
    owner.headers["Range"] = "bytes=100-"
    assert owner("GET", path, 206).data == wav(300)[100:]
    owner.headers["Sec-Fetch-Dest"] = "audio"
    assert owner("GET", path, 206).data == wav(300)[100 : 100 + uploads.PLAYER_BYTES]
    owner.headers["Range"] = "bytes=99999999-"
    owner("GET", path, 416)
