"""schemathesis on the OpenAPI document: no request gives a 500, and none gets a stranger in.

The app runs in this process with no job runner, so no webhook is ever sent. Its Prolific is the made-up one.
"""

import gc
import io
import os
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable

from api.app import create_app
from api.rest.describing import WORKERS_TAGS
from dispatcher.services import access
from tests.api.conftest import Caller
from tests.cast import ctm, wav
from tests.prolific.conftest import Scene
from tests.prolific.fake import prolific
from tests.servers import ADMIN_TOKEN

EXAMPLES = int(os.environ.get("EARMARK_TEST_EXAMPLES", "3"))
# These take away what the others need, so they come last, and in this order.
ENDINGS = ("/return", "/pause", "/stop", "/abandon", "/join-link", "/link", "/close")


@pytest.fixture
def fake(context, monkeypatch):
    """The only address that Python may look up or connect to."""
    with prolific(context.clock) as fake:
        context.outside.prolific_url = fake.url
        allowed, strays = ("127.0.0.1", urlsplit(fake.url).port), []

        def guard(holder, name, is_allowed):
            real = getattr(holder, name)

            def guarded(*arguments, **options):
                if not is_allowed(*arguments):
                    strays.append(arguments)
                    raise OSError("not the made-up Prolific")
                return real(*arguments, **options)

            monkeypatch.setattr(holder, name, guarded)

        guard(socket, "getaddrinfo", lambda host, *_: host == allowed[0])
        guard(socket.socket, "connect", lambda _, address: address == allowed)
        yield fake
    assert strays == []


def furnish(owner):
    """A project with one of most things. Gives their ids, a worker, and a colleague of theirs."""
    project = owner.project(budget_seconds=36_000)
    path, recording = f"/projects/{project['id']}", owner.upload(project, draft=ctm(words=200), audio=wav(100))
    worker, colleague = owner.join(project), owner.join(project, "colleague")
    batch = worker("POST", "/batches").json
    worker("PUT", f"/segments/{batch['segments'][1]['id']}/answer", json={"text": "new", "seconds": 9})
    worker("POST", f"/batches/{batch['id']}/return")
    batch = worker("POST", "/batches").json
    edit = {"first_word": 0, "end_word": 1, "text": "x"}
    ids = {
        "project_id": project["id"],
        "join_code": project["join_code"],
        "recording_id": recording["id"],
        "worker_id": worker("GET", "/me").json["worker_id"],
        "batch_id": batch["id"],
        "segment_id": batch["segments"][0]["id"],
        "change_id": owner("POST", f"/recordings/{recording['id']}/changes", json=edit).json["id"],
        "material_id": owner("POST", f"{path}/materials", data={"file": (io.BytesIO(b"x"), "x")}).json["id"],
        "webhook_id": owner("POST", "/webhooks", json={"url": "https://hooks.invalid/"}).json["webhook"]["id"],
    }
    return ids, worker, colleague


def turn(operation):
    if operation.method.upper() == "DELETE":
        return 2, operation.path.endswith("{project_id}"), -len(operation.path)
    ending = [index for index, end in enumerate(ENDINGS) if operation.path.endswith(end)]
    return (1, *ending) if ending else (0, operation.method.upper() == "GET")


# The test client spools a large form to a file, and never closes it.
@pytest.mark.filterwarnings("ignore:unclosed file:ResourceWarning")
def test_no_request_crashes_the_server_or_lets_a_stranger_in(context, fake):
    access.set_up_admin(context, ADMIN_TOKEN)
    app = create_app(context, rate_limits=False)
    owner, outsider = Caller(app, ADMIN_TOKEN), Caller(app, access.add_requester(context, "outsider"))
    ids, worker, colleague = furnish(owner)
    scene = Scene(context, owner, fake).project().publish()
    study_ids = {"project_id": scene.id, "submission_id": scene.finisher()["id"]}
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", app)
    schema.config.generation.update(with_security_parameters=False)
    operations = sorted((result.ok() for result in schema.get_all_operations()), key=turn)
    faults, succeeded = {}, set()

    def attempt(case):
        operation = case.operation
        for_workers = bool(WORKERS_TAGS & set(operation.tags))
        right, wrong_kind, stranger = (worker, owner, colleague) if for_workers else (owner, worker, outsider)
        # Made-up ids would stop at the first look-up.
        real = study_ids if "/study" in operation.path else ids
        known = {name: real[name] for name in case.path_parameters or () if name in real}
        case.path_parameters = {**(case.path_parameters or {}), **known}
        if operation.definition.raw.get("security") != []:
            for headers in [{}, wrong_kind.headers] + [stranger.headers] * bool(known):
                if not 400 <= (status := case.call(headers=headers).status_code) < 500:
                    faults[operation.label] = f"{status} for the wrong caller"
        reply = case.call(headers=right.headers)
        if reply.status_code == 500:
            faults[operation.label] = f"500 for {case.path_parameters} {case.query} {case.body!r}"
        elif reply.status_code < 300:
            succeeded.add(operation.label)

    briefly = settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    for operation in operations:
        for mode in reversed(schemathesis.GenerationMode):
            # Some operations take nothing that could be wrong.
            with suppress(Unsatisfiable):
                briefly(given(operation.as_strategy(generation_mode=mode))(attempt))()
    gc.collect()
    assert faults == {}
    assert len(succeeded) > len(operations) / 2
