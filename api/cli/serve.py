"""Commands that run the service."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from api.settings import DEFAULT_HOST, DEFAULT_PORT, Settings

if TYPE_CHECKING:
    from dispatcher.services.context import Context

PORT = click.IntRange(0, 65535)
QUEUES = ("plans", "models", "slow", "outside")
# MKL follows OpenMP's count, which the recogniser raises for its own threads. MKL_NUM_THREADS would override that.
THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


@click.command()
@click.option("--host", default=DEFAULT_HOST, help="The address to listen on.")
@click.option("--port", default=DEFAULT_PORT, type=PORT, help="0 takes any free port.")
def serve(host: str, port: int) -> None:
    """Serve the API, the editor and the dashboard.

    Jobs run here too, unless EARMARK_REDIS_URL is set.
    """
    settings = Settings.from_environment()
    with _service(settings) as context:
        from api import server
        from api.app import create_app
        from dispatcher.services import access

        if token := access.set_up_admin(context, settings.admin_token):
            click.echo(f"Your requester token, shown only this once: {token}")
        app = create_app(context, settings.public_url, settings.rate_limits, settings.redis_url)
        with server.serving(app, context, host, port, settings.redis_url, settings.trusted_proxy) as url:
            server.wait_until_stopped(greeting=f"Earmark is serving at {url} with its data in {settings.data}")


@click.command()
@click.option("--queue", "queues", multiple=True, type=click.Choice(QUEUES), help="Only this queue.")
def jobs(queues: tuple[str, ...]) -> None:
    """Run background jobs from Redis."""
    queues = tuple(dict.fromkeys(queues or QUEUES))
    _run(queues, f"Running jobs from: {', '.join(queues)}")


@click.command()
def sweep() -> None:
    """Only expire leases and queue overdue jobs, as every server and job runner also does."""
    _run((), "Sweeping")


def _run(queues: Sequence[str], greeting: str) -> None:
    settings = Settings.from_environment()
    if not settings.redis_url:
        raise click.ClickException("set EARMARK_REDIS_URL; without Redis, `earmark serve` runs the jobs itself")
    with _service(settings) as context:
        from api import server
        from workers import runners

        with runners.started(context, settings.redis_url, queues):
            server.wait_until_stopped(greeting=greeting)


@contextmanager
def _service(settings: Settings) -> Iterator["Context"]:
    # Each library reads these as it is loaded, and would otherwise start a thread for every core.
    for name in THREAD_SETTINGS:
        os.environ.setdefault(name, "1")
    from api import logs, monitoring

    logs.configure(settings.log_level)
    context = settings.open()
    with monitoring.exporting(context, settings.metrics_address):
        yield context
