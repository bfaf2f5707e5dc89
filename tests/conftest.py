"""What tests need from the machine. A test skips without it, and in CI a skip is a failure."""

import os
import shutil
import uuid

import GPy  # noqa: F401 - it silences libraries' deprecations as they are compiled, which in a test would be errors
import numpy as np
import psycopg
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from dispatcher.services import replanning  # noqa: F401 - loads BLAS, so that it can be limited
from dispatcher.services.context import Context
from tests import backends, servers
from tests.cast import Clock

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")
threadpool_limits(1)
# No test may fetch a model. Those of the recogniser name their own.
os.environ["EARMARK_RECOGNISER_MODEL"] = "off"


@pytest.fixture(scope="session")
def shared_data():
    if not servers.SHARED_DATA.is_dir():
        pytest.skip("the public test data is not in ../shared/data")
    return servers.SHARED_DATA


@pytest.fixture(scope="session")
def postgres_server():
    url = os.environ.get("EARMARK_TEST_POSTGRES_URL")
    if not url:
        pytest.skip("EARMARK_TEST_POSTGRES_URL names no PostgreSQL server (see .ci/run)")
    return url


@pytest.fixture
def postgres_url(postgres_server):
    """A new, empty database."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"{postgres_server}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def redis_url(tmp_path):
    with backends.Redis(tmp_path) as server:
        yield server.url


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with backends.S3(tmp_path_factory.mktemp("s3")) as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment.items():
            patch.setenv(name, value)
        yield server


@pytest.fixture
def s3_url(s3_server):
    """A new, empty folder in a bucket."""
    return f"s3://earmark/{uuid.uuid4().hex}"


@pytest.fixture(params=["disk", "s3"])
def media_url(request):
    return request.getfixturevalue("s3_url") if request.param == "s3" else None


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migrated")
    Context.open(folder, durable=False).database.close()
    return folder


@pytest.fixture
def context(tmp_path, database_url, migrated_folder):
    """An empty store on each database in turn, with a clock that the test moves."""
    if not database_url:
        shutil.copytree(migrated_folder, tmp_path / "data")
    context = Context.open(tmp_path / "data", database_url, durable=False)
    context.clock, context.random = Clock(), np.random.default_rng(0)
    yield context
    context.database.close()


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("EARMARK_TEST_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
