"""Real processes on loopback, for tests and benchmarks."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
EARMARK = str(Path(sys.executable).with_name("earmark"))
ADMIN_TOKEN = "a-token-for-tests"


def environment(**settings):
    """This process's environment with only the given EARMARK_ settings. Prolific and the recogniser are off."""
    settings = {"prolific_url": "off", "recogniser_model": "off"} | settings
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("EARMARK_")}
    return inherited | {f"EARMARK_{name.upper()}": str(value) for name, value in settings.items() if value}


def until(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)
    return result


@contextmanager
def process(command, ready, **options):
    """Run a command for the length of the block. Gives it, and its output up to the line matching `ready`."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as child:
        try:
            output = ""
            while not re.search(ready, output):
                line = child.stdout.readline()
                assert line, f"{command} ended after printing: {output}"
                output += line
            yield child, output
        finally:
            child.terminate()


def client(site):
    """A client of the API that carries the admin's token."""
    return httpx.Client(base_url=f"{site}/api/v1", headers=bearer(ADMIN_TOKEN), timeout=120, trust_env=False)


@contextmanager
def earmark(data, **settings):
    """`earmark serve`. Gives a client of the API that carries the admin's token; `.process` is the server."""
    env = environment(data=data, admin_token=ADMIN_TOKEN, **settings)
    with process([EARMARK, "serve", "--port", "0"], "serving at", env=env) as (child, output):
        url = re.search(r"http://\S+", output).group()
        with client(url) as api:
            api.process, api.site = child, url
            yield api


@contextmanager
def job_runner(data, **settings):
    with process([EARMARK, "jobs"], "Running jobs", env=environment(data=data, **settings)) as (child, _):
        yield child


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def trust(api, me):
    """The requester trusts the worker whose headers these are, so that their changes apply at once."""
    worker_id = api.get("/me", headers=me).json()["worker_id"]
    api.patch(f"/workers/{worker_id}", json={"standing": "trusted"}).raise_for_status()
    return me


def settled(api, project_id):
    """The project, once it has no pending jobs."""
    return until(lambda: (found := api.get(f"/projects/{project_id}").json())["pending_jobs"] == 0 and found)


def children_of(pid):
    listed = subprocess.run(["pgrep", "--parent", str(pid)], capture_output=True, text=True, check=False)
    return list(map(int, listed.stdout.split()))
