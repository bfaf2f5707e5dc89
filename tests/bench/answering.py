"""Answers a second over HTTP, with no think time and replanning included: python -m tests.bench.answering"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from tests import servers
from tests.bench.measuring import earnings_ctm

WORKERS, SECONDS = 8, 15


def work(api, project, name, until):
    joined = api.post(f"/join/{project['join_code']}", json={"external_id": name})
    me, answers = servers.bearer(joined.json()["token"]), 0
    while time.monotonic() < until:
        batch = api.post("/batches", headers=me).raise_for_status().json()
        for segment in batch.get("segments", [])[:15]:
            body = {"text": " ".join(segment["text"].split()[answers % 2 :]), "seconds": 10}
            api.put(f"/segments/{segment['id']}/answer", json=body, headers=me).raise_for_status()
            answers += 1
        if batch["status"] == "work":
            api.post(f"/batches/{batch['id']}/return", headers=me).raise_for_status()
    return answers


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data, servers.earmark(data) as api, ThreadPoolExecutor(WORKERS) as pool:
        # These workers do not listen, and with quality checks would soon be given no more.
        settings = {"external_audio": True, "trust_reported_time": True, "quality_checks": False}
        project = api.post("/projects", json={"name": "bench", "budget_seconds": 100_000, **settings}).json()
        for file in earnings_ctm(170_000):
            api.post(f"/projects/{project['id']}/recordings", files={"draft": file})
        servers.settled(api, project["id"])
        began = time.monotonic()
        answers = sum(pool.map(lambda n: work(api, project, f"w{n}", began + SECONDS), range(WORKERS)))
        print(f"{answers / (time.monotonic() - began):.0f} answers a second from {WORKERS} workers")
