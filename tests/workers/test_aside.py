import subprocess

from tests import servers
from tests.cast import ctm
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
