"""Earmark as a user installs it: away from the checkout, with only the files that the package holds."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests import servers

ROOT = Path(__file__).parents[1]
OLDEST_PYTHON, NEWEST_PYTHON = "3.11", os.environ.get("EARMARK_TEST_NEWEST_PYTHON")

needs_registry = pytest.mark.skipif(
    not NEWEST_PYTHON, reason="fresh installs download packages, so they run only with EARMARK_TEST_NEWEST_PYTHON"
)


@pytest.fixture(params=["wheel", "git"])
def source(request, tmp_path):
    if request.param == "wheel":
        build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
        subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
        return next(tmp_path.glob("*.whl"))
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


def test_the_demo_runs(source, tmp_path):
    # The dependencies are the ones already here; Earmark itself comes first from the new folder.
    target = tmp_path / "installed"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", target]
    subprocess.run([*install, source], check=True, capture_output=True)
    check_demo(target / "bin" / "earmark", tmp_path, PYTHONPATH=str(target))
    assert list(target.glob("dispatcher/planning/__pycache__/*"))


@needs_registry
def test_the_demo_runs_on_the_newest_python_with_the_newest_versions(tmp_path):
    """With pip, as the README says."""
    venv = tmp_path / "venv"
    subprocess.run([NEWEST_PYTHON, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin" / "pip", "install", "--quiet", "--no-compile", ROOT], check=True)
    check_demo(venv / "bin" / "earmark", tmp_path)


@needs_registry
def test_the_demo_runs_on_the_oldest_python_with_the_lowest_versions(tmp_path):
    venv, uv = tmp_path / "venv", [sys.executable, "-m", "uv", "--quiet", "--no-python-downloads"]
    subprocess.run([*uv, "venv", "--python", OLDEST_PYTHON, venv], check=True)
    install = [*uv, "pip", "install", "--python", venv, "--resolution", "lowest-direct"]
    subprocess.run([*install, "--requirements", ROOT / "pyproject.toml", ROOT], check=True)
    check_demo(venv / "bin" / "earmark", tmp_path)


def check_demo(earmark, folder, **variables):
    env = servers.environment(admin_token=servers.ADMIN_TOKEN) | variables
    with servers.process([earmark, "demo"], "Ctrl-C", env=env, cwd=folder) as (_, output):
        assert int(re.search(r"removed (\d+)", output).group(1)) > 0
        links = re.findall(r"http://\S+", output)
        for link in links:
            page = httpx.get(link, trust_env=False).raise_for_status()
            assets = re.findall(r'(?:src|href)="(/[^"]+\.(?:js|css))', page.text)
            assert assets
            assert all(httpx.get(page.url.join(asset), trust_env=False).is_success for asset in assets)
        site, _, code = links[0].partition("/join/")
        with servers.client(site) as api:
            me = servers.bearer(api.post(f"/join/{code}", json={"external_id": "visitor"}).json()["token"])
            segment = api.post("/batches", headers=me).json()["segments"][0]
            assert api.get(segment["clip_url"], headers=me).content.startswith(b"RIFF")
            answer = {"text": "corrected", "seconds": 5}
            api.put(f"/segments/{segment['id']}/answer", json=answer, headers=me).raise_for_status()
            for project in api.get("/projects").json()["projects"]:
                api.get(f"/projects/{project['id']}/export").raise_for_status()
            api.get(f"{site}/metrics").raise_for_status()
