import io

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from api.app import create_app
from dispatcher.services import access, running
from tests.cast import ctm
from tests.servers import ADMIN_TOKEN, bearer


class Caller:
    """Calls the API as one person."""

    def __init__(self, app, token=None):
        self.app, self.headers = app, bearer(token) if token else {}

    def __call__(self, method, path, status=None, **options):
        if isinstance(options.get("data"), dict):
            # The test client would spool a large form to a file, and never close it.
            form = {key: FileStorage(*v) if isinstance(v, tuple) else v for key, v in options["data"].items()}
            boundary, options["data"] = encode_multipart(form)
            options["content_type"] = f"multipart/form-data; boundary={boundary}"
        reply = self.app.test_client().open(
            f"/api/v1{path}", method=method, headers=self.headers, buffered=True, **options
        )
        assert reply.status_code == status if status else reply.status_code < 300, reply.text
        return reply

    def project(self, **settings):
        defaults = {"name": "p", "budget_seconds": 3600, "external_audio": True, "trust_reported_time": True}
        return self("POST", "/projects", json=defaults | settings).json

    def upload(self, project, status=None, draft=None, filename="talk.ctm", audio=None, **form):
        form["draft"] = io.BytesIO(ctm() if draft is None else draft), filename
        if audio is not None:
            form["audio"] = io.BytesIO(audio), "talk.wav"
        reply = self("POST", f"/projects/{project['id']}/recordings", status, data=form)
        running.run_pending(self.app.extensions["earmark"], project["id"])
        return reply.json if status else reply.json["recordings"][0]

    def join(self, project, name="worker", **body):
        joined = Caller(self.app)("POST", f"/join/{project['join_code']}", json={"external_id": name, **body})
        return Caller(self.app, joined.json["token"])


@pytest.fixture
def owner(context):
    access.set_up_admin(context, ADMIN_TOKEN)
    return Caller(create_app(context), ADMIN_TOKEN)


@pytest.fixture
def outsider(context, owner):
    return Caller(owner.app, access.add_requester(context, "outsider"))


@pytest.fixture
def nobody(owner):
    return Caller(owner.app)
