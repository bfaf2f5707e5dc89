"""Servers that Earmark depends on, each on loopback and the test's own, so that it can be stopped and started."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.servers import until

S3_KEY, S3_SECRET = "earmark", "a-secret-for-tests"


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed (see .ci/run)")


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Backend:
    """Keeps its port and its files from one start to the next. As a context manager, it runs for the block."""

    process = None

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [str(part) for part in command], log, options

    def launch(self):
        with self.log.open("a") as log:
            self._logged_before = log.tell()
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)

    def output(self):
        """Since its last start."""
        return self.log.read_bytes()[self._logged_before :].decode(errors="replace")

    def is_ready(self):
        assert self.process.poll() is None, self.output()[-2000:]
        with suppress(OSError, httpx.HTTPError, psycopg.OperationalError):
            return self.answers()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        try:
            start(self)
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()


def start(*backends):
    """All at once."""
    for backend in backends:
        backend.launch()
    until(lambda: all(backend.is_ready() for backend in backends), seconds=120, pause=0.05)


class Redis(Backend):
    def __init__(self, folder):
        (self.port,) = free_ports(1)
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", "", "--dir", folder]
        super().__init__(command, folder / "redis.log")

    def answers(self):
        with socket.create_connection(("127.0.0.1", self.port)):
            return True


class S3(Backend):
    """SeaweedFS. `environment` has all that a client needs, so that it looks nowhere else for credentials."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        parts = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        self.ports = ports = dict(zip(parts, free_ports(len(parts)), strict=True))
        self.url = f"http://127.0.0.1:{ports['s3.port']}"
        self.environment = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": S3_KEY,
            "AWS_SECRET_ACCESS_KEY": S3_SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        flags = ports | {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            # With no election to wait for, it takes writes at once.
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 1000,
            "volume.minFreeSpace": 0,
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.ip.bind": "127.0.0.1",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [program("weed"), "server", *(f"-{name}={value}" for name, value in flags.items())]
        super().__init__(command, folder / "weed.log", cwd=folder, env={"HOME": str(folder)} | self.environment)

    def answers(self):
        # A write that comes before the volume server has reported for duty waits for many seconds.
        master = httpx.get(f"http://127.0.0.1:{self.ports['master.port']}/dir/status", trust_env=False)
        return (
            master.is_success
            and master.json()["Topology"]["Max"]
            and httpx.get(f"{self.url}/healthz", trust_env=False).is_success
        )

    def kill(self):
        super().kill()
        for name, port in self.ports.items():
            Path(f"/tmp/seaweedfs-{name.partition('.')[0]}-grpc-{port}.sock").unlink(missing_ok=True)


class Postgres(Backend):
    def __init__(self, folder, programs, user):
        (port,) = free_ports(1)
        self.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        cluster, options = folder / "cluster", {"user": user, "cwd": folder}
        initdb = [programs / "initdb", "-D", cluster, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        command = [programs / "postgres", "-D", cluster, "-p", port, "-h", "127.0.0.1", "-k", ""]
        super().__init__(command, folder / "postgres.log", **options)

    def answers(self):
        with psycopg.connect(self.url):
            return True

    def kill(self):
        """With no checkpoint, so that the next start has to recover from the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


@contextmanager
def postgres():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [Path(program("initdb"))]
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        with Postgres(Path(folder), found[-1].parent, user) as server:
            yield server
