"""What an operator's tools ask of a process: whether it is alive and ready, and its metrics."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Flask, Response, g, request
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    REGISTRY,
    CollectorRegistry,
    Histogram,
    generate_latest,
    start_http_server,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy.exc import SQLAlchemyError

from api import current
from dispatcher.errors import Invalid, NotFound
from dispatcher.services import access, backlog
from dispatcher.services.context import Context
from workers.tasks import QUEUE_OF

SLOW_SECONDS = 5.0
REQUEST_SECONDS = Histogram(
    "earmark_request_seconds",
    "Time in the app, without the wait for a thread",
    ["method", "route", "status"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)

log = logging.getLogger(__name__)
blueprint = Blueprint("monitoring", __name__)


@blueprint.get("/healthz")
def health() -> dict[str, str]:
    """Needs nothing else, since a restart does not mend a database."""
    return {"status": "ok"}


@blueprint.get("/readyz")
def readiness() -> dict[str, str]:
    """Needs the database alone, since answers are still taken without Redis or the audio store."""
    current.context().database.ping()
    return {"status": "ok"}


@blueprint.get("/metrics")
def metrics() -> Response:
    if current.requester().id != access.ADMIN:
        raise NotFound("only the first requester may read the metrics")
    return Response(generate_latest(_registry(current.context())), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def register(app: Flask) -> None:
    app.before_request(_start_timing)
    app.after_request(_record)
    app.register_blueprint(blueprint)


def route() -> str:
    return request.url_rule.rule if request.url_rule else "unknown"


@contextmanager
def exporting(context: Context, address: tuple[str, int] | None) -> Iterator[None]:
    """Serve the metrics on a port of their own, which asks for no token."""
    if address is None:
        yield
        return
    host, port = address
    try:
        server, _ = start_http_server(port, host, _registry(context))
    except OSError as error:
        raise Invalid(f"cannot serve metrics on {host} port {port}: {error.strerror}") from None
    with server:
        try:
            yield
        finally:
            server.shutdown()


class Backlog(Collector):
    """Read from the database, so every process reports the same."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            found = backlog.measure(self._context)
        except SQLAlchemyError:
            found = None
        yield GaugeMetricFamily("earmark_database_up", "Whether the database answered", int(found is not None))
        if found is None:
            return
        length = GaugeMetricFamily("earmark_queue_jobs", "Jobs waiting or running", labels=["queue"])
        age = GaugeMetricFamily("earmark_queue_age_seconds", "Since the oldest was asked for", labels=["queue"])
        for queue in sorted(set(QUEUE_OF.values())):
            kinds = [kind for kind in found.jobs if QUEUE_OF.get(kind) == queue]
            length.add_metric([queue], sum(found.jobs[kind] for kind in kinds))
            age.add_metric([queue], max((found.oldest_seconds[kind] for kind in kinds), default=0))
        yield from (length, age)
        yield GaugeMetricFamily(
            "earmark_plan_staleness_answers", "The most answers that a plan due for renewal lacks", found.stale_answers
        )
        yield GaugeMetricFamily("earmark_open_batches", "Batches that are leased", found.open_batches)
        yield GaugeMetricFamily("earmark_overdue_erasures", "Deletions that have not reached the audio", found.erasures)


def _registry(context: Context) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(REGISTRY)
    registry.register(Backlog(context))
    return registry


def _start_timing() -> None:
    g.started = time.perf_counter()


def _record(response: Response) -> Response:
    seconds, status = time.perf_counter() - g.started, response.status_code
    # A caller can make up any method, and each would be a new series.
    method = request.method if request.url_rule else "other"
    REQUEST_SECONDS.labels(method, route(), status).observe(seconds)
    level = logging.WARNING if status >= 500 or seconds > SLOW_SECONDS else logging.INFO
    if log.isEnabledFor(level):
        facts = {"method": method, "route": route(), "status": status, "client": request.remote_addr}
        log.log(level, "request", extra=facts | {"seconds": round(seconds, 4)})
    return response
