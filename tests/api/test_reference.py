import re
import shutil
from pathlib import Path

import pytest

from dispatcher.simulation.showcase import SAMPLE
from tests import servers

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def database_url():
    return None


def operations(document):
    for path, methods in document["paths"].items():
        yield from ((method, path, methods[method]) for method in methods if method != "parameters")


def test_every_route_and_field_is_described(nobody):
    """A new field needs `metadata=about(...)`, unless api/rest/meanings.py already fits it."""
    document = nobody("GET", "/openapi.json").json
    bare = [f"{method} {path}" for method, path, operation in operations(document) if not operation.get("summary")]
    for _, path, operation in operations(document):
        bare += [f"{path}?{one['name']}" for one in operation.get("parameters", []) if "description" not in one]
    for owner, schema in document["components"]["schemas"].items():
        bare += [f"{owner}.{name}" for name, one in schema.get("properties", {}).items() if "description" not in one]
    assert bare == []


def test_the_page_has_every_route_and_event_and_needs_nothing_from_elsewhere(nobody):
    document, reply = nobody("GET", "/openapi.json").json, nobody("GET", "/docs")
    page, ids = reply.text, re.findall(r' id="([^"]+)"', reply.text)
    for method, path, _ in operations(document):
        assert f"<b>{method.upper()}</b> {path.removeprefix('/api/v1')}</code>" in page
    assert {f"event-{name}" for name in document["webhooks"]} <= set(ids)
    assert (len(ids), "<script" in page) == (len(set(ids)), False)
    assert "<code>Authorization: Bearer TOKEN</code>" in page
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    for link in set(re.findall(r'(?:href|src)="([^"]+)"', page)):
        if link.startswith("#"):
            assert link[1:] in ids
        else:
            assert re.match("/(?!/)", link)
            assert nobody.app.test_client().get(link, buffered=True).status_code < 400


def test_the_integration_guide_runs_as_written(tmp_path, monkeypatch, capsys):
    program = "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / "integrating.md").read_text(), re.DOTALL))
    for name in ("lecture.json", "lecture.opus"):
        shutil.copy(SAMPLE / name, tmp_path)
    typed = iter(["zebra", "?", "-"])
    with servers.earmark(tmp_path / "data") as api:
        monkeypatch.chdir(tmp_path)
        for name, value in {"EARMARK_URL": api.site, "EARMARK_TOKEN": servers.ADMIN_TOKEN, "no_proxy": "*"}.items():
            monkeypatch.setenv(name, value)
        exec(program, {"input": lambda _: next(typed, "")})
    done, transcript = capsys.readouterr().out.splitlines()[-2:]
    assert done.startswith("Done (finished)")
    assert "zebra" in transcript.lower()
    assert "zebra" in (tmp_path / "lecture.srt").read_text().lower()
    assert (tmp_path / "clip.wav").read_bytes().startswith(b"RIFF")
