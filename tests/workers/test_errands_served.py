"""Webhooks from real processes."""

from contextlib import ExitStack

import pytest

from tests import servers
from tests.cast import ctm
from tests.receiver import receiver
from tests.servers import settled, until


@pytest.mark.parametrize("machines", ["one", "many"])
def test_receivers_that_hang_hold_up_neither_other_receivers_nor_plans(request, tmp_path, machines):
    with ExitStack() as stack:
        settings = {"webhook_networks": "127.0.0.1"}
        if machines == "many":
            settings |= {"database_url": request.getfixturevalue("postgres_url"), "secret_key": "k" * 32}
            settings |= {"redis_url": request.getfixturevalue("redis_url")}
            stack.enter_context(servers.job_runner(tmp_path / "runner", **settings))
        api = stack.enter_context(servers.earmark(tmp_path / "web", **settings))
        dead, alive = stack.enter_context(receiver()), stack.enter_context(receiver())
        dead.behave = lambda _: dead.over.wait()
        hooks = [api.post("/webhooks", json={"url": box.url}).json()["webhook"] for box in [dead] * 3 + [alive]]
        project = api.post("/projects", json={"name": "p", "budget_seconds": 600, "external_audio": True}).json()
        drafts = b"".join(ctm(f"talk{n}", 20) for n in range(20))
        api.post(f"/projects/{project['id']}/recordings", files={"draft": ("all.ctm", drafts)}).raise_for_status()
        until(lambda: len(alive.calls) == 20)
        settled(api, project["id"])
        waiting = api.get(f"/webhooks/{hooks[0]['id']}/deliveries").json()["deliveries"]
        assert (len(dead.calls), [delivery["attempts"] for delivery in waiting]) == (3, [0] * 20)
