"""`earmark serve` on SQLite, with its jobs inside it."""

import os
import resource
from contextlib import closing

import pytest

from dispatcher.services import recordings
from dispatcher.services.context import Context
from tests import backends, servers
from tests.cast import ctm, upload, wav
from tests.faults.crowd import AUDIO, Crowd
from tests.servers import until
from tests.topology import Node


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with Node(tmp_path_factory.mktemp("server")) as node:
        yield node


@pytest.fixture
def crowd(node):
    store = Context.open(node.data)
    with closing(store.database), servers.client(node.url) as api:
        yield Crowd(api, store)


def test_the_server_is_killed_in_mid_work_and_in_mid_import(node, crowd):
    with crowd.working():
        added = crowd.upload("long")
        node.kill()
        backends.start(node)
    crowd.audit()
    assert crowd.api.get(f"/recordings/{added['id']}/audio").content == AUDIO


def test_no_file_can_grow(node, crowd):
    files = {"draft": ("a.ctm", ctm("more")), "audio": ("a.wav", wav(300))}
    with crowd.working():
        limits = resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
        try:
            crowd.works_until(lambda: crowd.statuses[503] + crowd.statuses[507])
            assert "disk is full" in crowd.api.post(f"{crowd.path}/recordings", files=files).json()["message"]
            assert crowd.api.get(f"/recordings/{crowd.recording['id']}/transcript").is_success
        finally:
            resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, limits)
    crowd.audit()
    assert len(crowd.store.media.names(crowd.project["id"])) == 1


def test_an_import_that_takes_for_ever_holds_up_no_plan(node, crowd):
    draft, audio = upload("a.ctm", ctm("endless")), upload("a.wav", b"")
    [endless] = recordings.add(crowd.store, crowd.project["id"], draft, audio)
    pipe = node.data / "media" / endless.project_id / endless.upload
    pipe.unlink()
    os.mkfifo(pipe)
    crowd.skip_waiting()
    # This returns once the decoder has opened the pipe, and is waiting for it.
    with pipe.open("wb"):
        for me in crowd.workers:
            crowd.work_batch(me)
            until(lambda me=me: crowd.api.get("/me", headers=me).json()["answers_in_plan"], seconds=15)
        assert crowd.api.get(f"/recordings/{endless.id}").json()["state"] == "importing"
    crowd.audit()
