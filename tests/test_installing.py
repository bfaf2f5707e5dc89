"""Earmark as a user installs it: away from the checkout, with only the files that the package holds."""

import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests import servers

ROOT = Path(__file__).parents[1]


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
    env = servers.environment() | {"PYTHONPATH": str(target)}
    with servers.process([target / "bin" / "earmark", "demo"], "Ctrl-C", env=env, cwd=tmp_path) as (_, output):
        assert int(re.search(r"removed (\d+)", output).group(1)) > 0
        for link in re.findall(r"http://\S+", output):
            page = httpx.get(link, trust_env=False).raise_for_status()
            assets = re.findall(r'(?:src|href)="(/[^"]+\.(?:js|css))', page.text)
            assert assets
            assert all(httpx.get(page.url.join(asset), trust_env=False).is_success for asset in assets)
    assert list(target.glob("dispatcher/planning/__pycache__/*"))
