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
        segments = api.post("/batches", headers=servers.bearer(token)).json()["segments"]
        assert "large" in {segment["recording"] for segment in segments}

        children = servers.children_of(api.process.pid)
        assert len(children) >= 2
        api.process.kill()
        servers.until(lambda: not any(map(is_running, children)))
