"""The whole product as real processes: on one machine, and with PostgreSQL, Redis and a job runner."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
import redis

from dispatcher.services import access, projects
from dispatcher.services.context import Context
from dispatcher.services.jobs import OVERDUE_SECONDS
from tests import servers
from tests.cast import ctm
from tests.servers import bearer, settled, trust, until
from tests.topology import Node


@pytest.fixture(params=["one machine", "many machines"])
def api(request, tmp_path):
    with ExitStack() as stack:
        settings = {}
        if request.param == "many machines":
            settings = {
                "database_url": request.getfixturevalue("postgres_url"),
                "redis_url": request.getfixturevalue("redis_url"),
            }
            stack.enter_context(servers.job_runner(tmp_path, **settings))
        yield stack.enter_context(servers.earmark(tmp_path, **settings))


def new_project(api, budget):
    settings = {"name": "p", "budget_seconds": budget, "external_audio": True, "trust_reported_time": True}
    project = api.post("/projects", json=settings).json()
    drafts = ctm("one", 3000) + ctm("two", 3000, seed=1)
    added = api.post(f"/projects/{project['id']}/recordings", files={"draft": ("drafts.ctm", drafts)})
    return project, added.json()["recordings"]


def join(api, project, name):
    return bearer(api.post(f"/join/{project['join_code']}", json={"external_id": name}).json()["token"])


def work_to_the_end(api, me):
    answered = []
    for _ in range(1000):
        batch = api.post("/batches", headers=me).raise_for_status().json()
        if batch["status"] == "done":
            return answered
        if batch["status"] == "wait":
            time.sleep(0.05)
            continue
        active = 0
        for segment in batch["segments"]:
            if active < batch["seconds"]:
                seconds = 3 + 1.5 * len(segment["text"].split())
                body = {"text": segment["text"].replace("w", "v"), "seconds": seconds}
                api.put(f"/segments/{segment['id']}/answer", json=body, headers=me).raise_for_status()
                active += seconds
                answered.append(segment | {"seconds": seconds})
        api.post(f"/batches/{batch['id']}/return", headers=me).raise_for_status()
    pytest.fail("the work never ended")


def test_a_crowd_spends_the_budget_and_its_answers_reach_the_transcripts(api):
    project, recordings = new_project(api, 3000)
    crowd = [trust(api, join(api, project, f"worker-{n}")) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        answered = [segment for own in pool.map(lambda me: work_to_the_end(api, me), crowd) for segment in own]

    end = settled(api, project["id"])
    assert 0.97 * 3000 <= end["spent_seconds"] <= 3000
    assert end["spent_seconds"] == sum(segment["seconds"] for segment in answered)
    assert end["reserved_seconds"] == 0
    for recording in recordings:
        bought = [
            i for s in answered if s["recording"] == recording["name"] for i in range(s["first_word"], s["end_word"])
        ]
        words = api.get(f"/recordings/{recording['id']}/transcript").json()["words"]
        assert [word["text"] for word in words if word["text"][0] == "v"] == [f"v{i}" for i in sorted(bought)]
    for me in crowd:
        standing = api.get("/me", headers=me).json()
        assert standing["answers_in_plan"] == standing["answers"]


def test_an_acknowledged_answer_survives_a_killed_server(tmp_path, database_url):
    with servers.earmark(tmp_path, database_url=database_url) as api:
        project, _ = new_project(api, 3000)
        settled(api, project["id"])
        me = join(api, project, "worker")
        batch = api.post("/batches", headers=me).json()
        path, body = f"/segments/{batch['segments'][0]['id']}/answer", {"text": "kept", "seconds": 7}
        api.put(path, json=body, headers=me).raise_for_status()
        api.process.kill()
    with servers.earmark(tmp_path, database_url=database_url) as api:
        again = api.post("/batches", headers=me).json()
        assert (again["id"], again["segments"][0]["answer"]["text"]) == (batch["id"], "kept")
        api.put(path, json=body, headers=me).raise_for_status()
        assert api.get(f"/projects/{project['id']}").json()["spent_seconds"] == 7


def test_a_sweep_of_its_own_queues_what_a_command_asked_for(tmp_path, redis_url):
    with Node(tmp_path, ["sweep"], redis_url=redis_url) as sweep, redis.Redis.from_url(redis_url) as broker:
        store = Context.open(sweep.data)
        store.clock = lambda: time.time() - OVERDUE_SECONDS
        with closing(store.database):
            projects.update(store, projects.create(store, access.admin(store), "p", 60).id, budget_seconds=120)
        until(lambda: broker.llen("models"))
        sweep.process.terminate()
        assert sweep.process.wait(15) == 0


def test_jobs_whose_messages_were_lost_are_queued_again(tmp_path, redis_url):
    with servers.earmark(tmp_path, redis_url=redis_url) as api, redis.Redis.from_url(redis_url) as broker:
        project, _ = new_project(api, 3000)
        assert (broker.llen("slow"), broker.llen("plans")) == (2, 0)
        me = join(api, project, "worker")
        assert api.post("/batches", headers=me).json()["status"] == "wait"
        broker.flushall()
        with servers.job_runner(tmp_path, redis_url=redis_url):
            until(lambda: api.post("/batches", headers=me).json()["status"] == "work", pause=0.2)
