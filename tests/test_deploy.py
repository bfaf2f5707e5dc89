"""The files in deploy/ are checked by the programs that read them. No image is built and no container is run."""

import json
import os
import subprocess

import pytest

from api.cli import main
from api.cli.serve import QUEUES
from api.settings import Settings
from tests.backends import program
from tests.topology import DEPLOY, caddy_environment
from workers import tasks

IMAGE = "earmark:local"
SECRETS = ("EARMARK_ADMIN_TOKEN", "EARMARK_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD", "S3_SECRET")


def compose(home, secrets):
    command = [program("docker-compose"), "--file", "compose.yaml", "--env-file", "env.example", "--profile", "admin"]
    env = {"HOME": str(home), "PATH": os.defpath} | dict.fromkeys(secrets, "5" * 64)
    return subprocess.run([*command, "config", "--format", "json"], cwd=DEPLOY, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    done = compose(tmp_path_factory.mktemp("home"), SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(tmp_path, missing):
    done = compose(tmp_path, set(SECRETS) - {missing})
    assert done.returncode
    assert missing in done.stderr


def test_only_the_proxy_is_published_and_it_knows_every_server(services):
    assert [name for name, service in services.items() if service.get("ports")] == ["proxy"]
    serving = [f"{name}:8000" for name, service in services.items() if "serve" in (service["command"] or ())]
    assert services["proxy"]["environment"]["EARMARK_SERVERS"].split() == serving


def test_earmark_takes_each_command_and_setting_and_every_queue_has_a_runner(services, monkeypatch):
    queues = set()
    for service in services.values():
        if service["image"] == IMAGE and not service.get("profiles"):
            name, *arguments = service["command"]
            queues |= set(main.commands[name].make_context(name, arguments).params.get("queues", ()))
    assert queues == set(QUEUES) == set(tasks.QUEUES)
    for name, value in services["plans"]["environment"].items():
        monkeypatch.setenv(name, value)
    settings = Settings.from_environment()
    assert all([settings.database_url, settings.redis_url, settings.media_url, settings.secret_key])


def test_an_upgrade_builds_the_one_image_that_commands_run_too_and_it_is_never_pulled(services):
    (built,) = (service for service in services.values() if "build" in service)
    assert not built.get("profiles")
    ours = [service for service in services.values() if "EARMARK_DATABASE_URL" in service.get("environment", {})]
    assert {(service["image"], service["pull_policy"]) for service in ours} == {(built["image"], "never")}


def test_the_s3_server_knows_each_of_its_flags(services):
    usage = subprocess.run([program("weed"), "server", "-h"], capture_output=True, text=True).stderr.split()
    assert {flag.partition("=")[0] for flag in services["s3"]["command"][1:]} <= set(usage)


def test_the_image_does_not_run_as_root():
    users = [line.split()[1] for line in (DEPLOY / "Dockerfile").read_text().splitlines() if line.startswith("USER ")]
    assert int(users[-1]) > 0


def test_caddy_accepts_its_file(tmp_path):
    # Validating loads the modules but starts none, so no certificate is asked for.
    env = caddy_environment(tmp_path, "https://earmark.invalid")
    done = subprocess.run([program("caddy"), "validate"], cwd=DEPLOY, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
