"""The many-machine set-up as processes on loopback, for tests and benchmarks.

with many_machines(folder) as site:
    site.api.post("/projects", json=...)  # through the proxy, as the admin
"""

import json
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests import backends, servers
from tests.backends import Backend, free_ports, program

DEPLOY = Path(__file__).parents[1] / "deploy"
SECRET_KEY = "a-key-for-tests-that-is-long-enough"


class Node(Backend):
    """A server, or with `command` a job runner, that has a data folder, a log and a metrics port of its own."""

    def __init__(self, folder, command=(), variables=None, open_files=None, **settings):
        """`open_files` is its limit, as SOFT:HARD."""
        folder.mkdir(exist_ok=True)
        port, metrics_port = free_ports(2)
        self.data, self.port, self.url = folder / "data", port, f"http://127.0.0.1:{port}"
        self.metrics_url = f"http://127.0.0.1:{metrics_port}/metrics"
        settings = {"data": self.data, "admin_token": servers.ADMIN_TOKEN, "metrics_address": metrics_port} | settings
        env = servers.environment(**settings) | (variables or {})
        limited = [program("prlimit"), f"--nofile={open_files}"] if open_files else []
        super().__init__([*limited, servers.EARMARK, *(command or ["serve", "--port", port])], folder / "log", env=env)

    def answers(self):
        return any(greeting in self.output() for greeting in ("serving at", "Running jobs", "Sweeping"))

    def metrics(self):
        """Each sample's value, by its name and labels as they are written."""
        lines = httpx.get(self.metrics_url, trust_env=False, timeout=30).text.splitlines()
        return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2]) for line in lines if line[0] != "#"}


class Proxy(Backend):
    """Caddy with deploy/Caddyfile, but on plain HTTP, on loopback only, and without its admin port."""

    def __init__(self, folder, port, upstreams):
        self.url = f"http://127.0.0.1:{port}"
        env = caddy_environment(folder, self.url) | {"EARMARK_SERVERS": " ".join(upstreams)}
        adapt = [program("caddy"), "adapt", "--config", DEPLOY / "Caddyfile"]
        config = json.loads(subprocess.run(adapt, env=env, check=True, capture_output=True).stdout)
        for server in config["apps"]["http"]["servers"].values():
            server |= {"listen": [f"127.0.0.1:{port}"], "automatic_https": {"disable": True}}
        (folder / "caddy.json").write_text(json.dumps(config | {"admin": {"disabled": True}}))
        super().__init__([program("caddy"), "run", "--config", folder / "caddy.json"], folder / "caddy.log", env=env)

    def answers(self):
        return httpx.get(f"{self.url}/healthz", trust_env=False).is_success


def caddy_environment(folder, public_url):
    return {"HOME": str(folder), "EARMARK_PUBLIC_URL": public_url}


@dataclass
class Site:
    api: httpx.Client
    proxy: Proxy
    servers: list[Node]
    runners: list[Node]
    postgres: backends.Postgres
    redis: backends.Redis
    s3: backends.S3


@contextmanager
def many_machines(folder, server_count=2, runner_queues=((), ()), **settings):
    """A proxy, servers and job runners that share no folder, and their own PostgreSQL, Redis and S3.

    Each entry of `runner_queues` is a runner, of those queues or else of all. `settings` are more EARMARK_ ones.
    """
    with ExitStack() as stack:
        s3 = stack.enter_context(backends.S3(folder / "s3"))
        postgres, redis = stack.enter_context(backends.postgres()), stack.enter_context(backends.Redis(folder))
        (port,) = free_ports(1)
        settings = {
            "database_url": postgres.url,
            "redis_url": redis.url,
            "media_url": "s3://earmark",
            "public_url": f"http://127.0.0.1:{port}",
            "trusted_proxy": "127.0.0.1",
            "secret_key": SECRET_KEY,
            "variables": s3.environment,
        } | settings
        web = [Node(folder / f"server-{n}", **settings) for n in range(server_count)]
        runners = [
            Node(folder / f"runner-{n}", ["jobs", *(f"--queue={queue}" for queue in queues)], **settings)
            for n, queues in enumerate(runner_queues)
        ]
        for node in (*web, *runners):
            stack.callback(node.kill)
        backends.start(*web, *runners)
        proxy = stack.enter_context(Proxy(folder, port, [f"127.0.0.1:{node.port}" for node in web]))
        yield Site(stack.enter_context(servers.client(proxy.url)), proxy, web, runners, postgres, redis, s3)
