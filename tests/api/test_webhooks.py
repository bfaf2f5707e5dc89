import time

import jsonschema
import pytest
from sqlalchemy import select
from standardwebhooks import Webhook

from dispatcher.services import delivering, events, running, webhooks
from dispatcher.services.context import JobRef
from dispatcher.store.tables import Base, Job
from tests.cast import ctm, joined, ready_project, work_batch
from tests.receiver import LOOPBACK, receiver


@pytest.fixture
def box(context):
    context.outside.allowed_networks, context.clock.now = LOOPBACK, time.time()
    with receiver() as box:
        yield box


def add(owner, box, **settings):
    made = owner("POST", "/webhooks", json={"url": box.url, **settings}).json
    return f"/webhooks/{made['webhook']['id']}", made["secret"]


def after(context, seconds=0):
    """Move the clock, and run the errands that are then due."""
    context.clock.now += seconds
    running.sweep(context)
    with context.read() as session:
        due = session.execute(select(Job.kind, Job.key).where(Job.project_id.is_(None))).all()
    for job in due:
        running.run(context, JobRef(*job))


def deliveries(owner, path):
    return owner("GET", f"{path}/deliveries").json["deliveries"]


def test_events_arrive_signed_and_as_the_reference_describes_them(owner, outsider, context, box):
    _, secret = add(owner, box)
    project = owner.project()
    recording = owner.upload(project)
    owner.upload(project, draft=ctm("broken"), audio=b"not audio")
    outsider.upload(outsider.project())
    worker_id = owner.join(project, "Zoë")("GET", "/me").json["worker_id"]
    for _ in range(2):
        owner("PATCH", f"/workers/{worker_id}", json={"standing": "stopped"})
    after(context)
    told = {call.type: call.data for call in box.calls}
    assert sorted(call.type for call in box.calls) == ["recording.failed", "recording.ready", "worker.stopped"]
    assert (told["recording.ready"]["recording_id"], told["worker.stopped"]["external_id"]) == (recording["id"], "Zoë")
    described = owner("GET", "/openapi.json").json["webhooks"]
    for call in box.calls:
        schema = described[call.type]["post"]["requestBody"]["content"]["application/json"]["schema"]
        jsonschema.validate(Webhook(secret).verify(call.body, call.headers), schema)


def test_spending_the_budget_and_finishing_the_work_are_each_told_once(owner, context, box):
    add(owner, box, events=["project.budget_spent", "project.finished"])
    project = ready_project(context, budget=100, words=600)
    worker = joined(context, project)
    for budget in (100, 10_000):
        owner("PATCH", f"/projects/{project.id}", json={"budget_seconds": budget})
        for _ in range(12):
            running.run_pending(context, project.id)
            work_batch(context, worker)
            after(context, 1)
    assert [call.type for call in box.calls] == ["project.budget_spent", "project.finished"]
    assert (box.calls[0].data["budget_seconds"], box.calls[1].data["reason"]) == (100, "finished")


def test_a_webhook_hears_only_what_it_asked_for_and_only_what_was_committed(owner, context, box):
    path, _ = add(owner, box, events=["project.budget_spent"])
    project = owner.project()
    owner.upload(project)
    with pytest.raises(ZeroDivisionError), context.locked(project["id"]) as (session, row):
        events.budget_spent(session, row, context.clock())
        session.flush()
        raise ZeroDivisionError
    assert deliveries(owner, path) == []


def test_a_failing_delivery_backs_off_is_given_up_and_can_be_resent(owner, context, box):
    path, _ = add(owner, box)
    box.status = 500
    sent = owner("POST", f"{path}/test").json
    after(context)
    for count, pause in enumerate(delivering.RETRY_SECONDS, 1):
        after(context, pause - 1)
        assert len(box.calls) == count
        after(context, 1.001)
    after(context, 10**6)
    [failed] = deliveries(owner, path)
    assert (failed["state"], failed["outcome"], failed["attempts"]) == ("failed", "HTTP 500", len(box.calls))
    box.status = 200
    owner("POST", f"{path}/deliveries/{sent['id']}/resend", 202)
    after(context)
    assert owner("GET", path).json["deliveries"] == {"pending": 0, "delivered": 1, "failed": 0}
    assert {call.headers["webhook-id"] for call in box.calls} == {sent["id"]}


def test_a_silent_receiver_costs_one_attempt_for_all_that_wait_and_one_bad_event_blocks_none(owner, context, box):
    path, _ = add(owner, box)
    ids = []
    for _ in range(5):
        ids.append(owner("POST", f"{path}/test").json["id"])
        context.clock.now += 1

    def hang_up_on_the_first(handler):
        handler.close_connection = True
        if handler.headers["webhook-id"] != ids[0]:
            handler.reply(200)

    box.behave = hang_up_on_the_first
    after(context)
    assert len(box.calls) == 1
    after(context, 6)
    assert owner("GET", path).json["deliveries"] == {"pending": 1, "delivered": 4, "failed": 0}


def test_a_crash_after_sending_repeats_the_delivery_under_its_id(owner, context, box, monkeypatch):
    path, _ = add(owner, box)
    sent = owner("POST", f"{path}/test").json
    with monkeypatch.context() as crash, pytest.raises(ZeroDivisionError):
        crash.setattr(delivering, "_record", lambda *_: 1 / 0)
        after(context)
    after(context, 60)
    assert [call.headers["webhook-id"] for call in box.calls] == [sent["id"]] * 2
    context.clock.now += delivering.KEEP_SECONDS
    later = owner("POST", f"{path}/test").json
    after(context)
    assert [delivery["id"] for delivery in deliveries(owner, path)] == [later["id"]]


def test_a_private_address_is_refused_when_added_and_again_when_used(owner, context, box):
    path, _ = add(owner, box)
    context.outside.allowed_networks = ()
    for method, route in [("POST", "/webhooks"), ("PATCH", path)]:
        assert "private" in owner(method, route, 422, json={"url": box.url}).json["errors"]["url"]
    owner("POST", f"{path}/test")
    after(context)
    assert (box.calls, "private" in deliveries(owner, path)[0]["outcome"]) == ([], True)


def test_the_secret_is_sealed_and_a_lost_key_is_explained_and_can_be_got_over(owner, context, box):
    path, secret = add(owner, box)
    with context.read() as session:
        stored = str([session.execute(select(table)).all() for table in Base.metadata.tables.values()])
    key_file = context.outside.key_file
    assert secret[6:] not in stored + owner("GET", path).text + owner("GET", "/webhooks").text
    assert (key_file.read_text().strip() in stored, key_file.stat().st_mode & 0o777) == (False, 0o600)
    key_file.unlink()
    owner("POST", f"{path}/test")
    after(context)
    assert "EARMARK_SECRET_KEY" in deliveries(owner, path)[0]["outcome"]
    secret = owner("POST", f"{path}/secret").json["secret"]
    context.outside.secret_key = key_file.read_text().strip()
    key_file.unlink()
    owner("POST", f"{path}/resend")
    after(context)
    [call] = box.calls
    assert Webhook(secret).verify(call.body, call.headers)["type"] == "webhook.test"


def test_webhooks_are_limited_and_a_deleted_one_sends_nothing(owner, context, box):
    paths = [add(owner, box)[0] for _ in range(webhooks.MAX_WEBHOOKS)]
    owner("POST", "/webhooks", 409, json={"url": box.url})
    owner("POST", f"{paths[0]}/test")
    owner("DELETE", paths[0], 204)
    after(context)
    assert box.calls == []
