"""What only a real server does: storing bodies, believing a proxy, logging and stopping."""

import json
import re
import socket
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path

import httpx
import pytest

from api import intake, throttling
from tests import servers
from tests.cast import ctm, wav
from tests.servers import ADMIN_TOKEN, bearer, until
from tests.topology import Node

FORM = "multipart/form-data; boundary=x"


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with Node(tmp_path_factory.mktemp("server"), log_level="info", trusted_proxy="127.0.0.2") as node:
        yield node


@pytest.fixture
def api(node):
    with servers.client(node.url) as api:
        yield api


@pytest.fixture
def project(api):
    return api.post("/projects", json={"name": "p", "budget_seconds": 600}).json()


@contextmanager
def begun(node, path, **headers):
    """A POST whose head has been sent."""
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", node.port), timeout=30) as connection:
        connection.sendall(f"POST /api/v1{path} HTTP/1.1\r\nHost: test\r\n{lines}\r\n".encode())
        yield connection


def reply_on(connection):
    with HTTPResponse(connection) as reply:
        reply.begin()
        return reply.status, json.load(reply)


def bytes_written(node):
    """To files, which a socket's `send` is not counted in."""
    return int(re.search(r"wchar: (\d+)", Path(f"/proc/{node.process.pid}/io").read_text())[1])


@pytest.mark.parametrize("extra", [{}, {"Expect": "100-continue"}, {"Authorization": "Bearer wrong"}])
def test_a_strangers_huge_upload_is_refused_before_it_is_sent(node, project, extra):
    path = f"/projects/{project['id']}/recordings"
    with begun(node, path, Content_Type=FORM, Content_Length=10**10, **extra) as connection:
        assert reply_on(connection)[0] == 401


def test_only_a_requesters_large_body_reaches_the_disk(node, api, project):
    worker = api.post(f"/join/{project['join_code']}", json={"external_id": "w"}).json()["token"]
    path, files = f"/projects/{project['id']}/recordings", {"draft": ("a.ctm", ctm()), "audio": ("a.wav", wav(300))}
    before = bytes_written(node)
    for token in ("wrong", worker):
        assert api.post(path, files=files, headers=bearer(token)).json()["code"] == 401
        assert api.put("/segments/x/answer", content=bytes(5 << 20), headers=bearer(token)).json()["code"] == 413
    assert bytes_written(node) - before < intake.MAX_STRANGER_BYTES
    assert api.post(path, files=files).status_code == 201
    assert bytes_written(node) - before > len(wav(300))


def test_a_body_of_no_stated_length_is_cut_off_for_a_stranger_alone(node, api, project):
    with begun(node, "/join/x", Transfer_Encoding="chunked") as connection:
        connection.sendall(b"fffffff\r\n")
        connection.sendall(bytes(intake.MAX_STRANGER_BYTES - 8))
        assert reply_on(connection)[0] == 413
    form = api.build_request("POST", "/", files={"draft": ("a.ctm", ctm(words=20_000))})
    headers = {"Content-Type": form.headers["Content-Type"]}
    assert api.post(f"/projects/{project['id']}/recordings", content=iter([form.read()]), headers=headers).is_success


def test_the_dashboards_cookie_lets_a_large_upload_in(node, project):
    with httpx.Client(base_url=node.url, trust_env=False, follow_redirects=True) as browser:
        form = re.search(r'name="csrf_token" value="(.+?)"', browser.get("/sign-in").text)[1]
        page = browser.post("/sign-in", data={"csrf_token": form, "token": ADMIN_TOKEN}).text
        csrf = {"X-CSRFToken": re.search(r'name="csrf-token" content="(.+?)"', page)[1]}
        path, files = f"/api/v1/projects/{project['id']}/recordings", {"draft": ("a.ctm", ctm(words=20_000))}
        assert [browser.post(path, files=files, headers=sent).status_code for sent in ({}, csrf)] == [400, 201]


@pytest.mark.parametrize(("peer", "limited"), [("127.0.0.3", True), ("127.0.0.2", False)], ids=["anyone", "proxy"])
def test_a_forwarded_address_is_believed_only_from_the_proxy(node, peer, limited):
    with httpx.Client(base_url=node.url, transport=httpx.HTTPTransport(local_address=peer), trust_env=False) as client:
        for n in range(throttling.LIMITS[throttling.SIGNING_IN].amount + 1):
            # A proxy adds the address that it saw after any that the client made up.
            last = client.post("/sign-in", headers={"X-Forwarded-For": f"192.0.2.1, 198.51.100.{n}"})
    assert (last.status_code == 429) == limited


def test_the_log_is_json_and_holds_no_secret(node, api, project):
    link = api.post(f"/projects/{project['id']}/invitations", json={"external_id": "invited"}).json()["join_code"]
    secrets = [ADMIN_TOKEN, project["join_code"], link, "my-join-secret", "in-a-query"]
    for code in (project["join_code"], link):
        token = api.post(f"/join/{code}", json={"external_id": "w", "join_secret": "my-join-secret"}).json()["token"]
        secrets.append(token)
        api.get("/me", headers=bearer(token))
        for path in (f"/join/{code}?key=in-a-query", f"/join/{code}/more", f"/jion/{code}"):
            api.get(node.url + path)
    events = [json.loads(line) for line in node.output().splitlines() if not line.startswith("Earmark is serving")]
    assert {"/join/<code>", "/api/v1/me", "unknown"} <= {event.get("route") for event in events}
    assert [secret for secret in secrets if secret in node.output()] == []


def open_files(node):
    return len(list(Path(f"/proc/{node.process.pid}/fd").iterdir()))


def asking(node, stack, count):
    """Open connections, on each of which a request has been sent for a file that the server must open."""
    connections = [stack.enter_context(closing(HTTPConnection("127.0.0.1", node.port, 30))) for _ in range(count)]
    for connection in connections:
        connection.connect()
    # The server first accepts all that it will.
    counts = [-1]
    until(lambda: counts.append(open_files(node)) or counts[-1] == counts[-2], pause=0.5)
    for connection in connections:
        connection.request("GET", "/favicon.ico")
    return connections


def status_on(connection):
    with connection.getresponse() as reply:
        reply.read()
        return reply.status


def test_a_low_soft_limit_on_open_files_is_raised_to_hold_every_connection(tmp_path):
    with Node(tmp_path, open_files="256:4096") as node, ExitStack() as stack:
        assert [status_on(connection) for connection in asking(node, stack, 400)] == [200] * 400
        assert len(node.output().splitlines()) == 1


def test_under_a_low_hard_limit_on_open_files_connections_wait_their_turn(tmp_path):
    with Node(tmp_path, open_files="256:256") as node, ExitStack() as stack:
        for connection in asking(node, stack, 400):
            assert status_on(connection) == 200
            connection.close()
        assert "ulimit -n" in node.output()
        assert "Too many open files" not in node.output()


def test_stopping_finishes_a_request_that_is_under_way(tmp_path):
    body = json.dumps({"name": "late", "budget_seconds": 60}).encode()
    head = {"Content_Type": "application/json", "Content_Length": len(body), **bearer(ADMIN_TOKEN)}

    def refuses():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", node.port))

    with Node(tmp_path) as node, servers.client(node.url) as idle, begun(node, "/projects", **head) as connection:
        connection.sendall(body[:5])
        idle.get("/projects").raise_for_status()
        node.process.terminate()
        until(refuses)
        connection.sendall(body[5:])
        assert reply_on(connection)[1]["name"] == "late"
        assert node.process.wait(15) == 0
        assert len(node.output().splitlines()) == 1
