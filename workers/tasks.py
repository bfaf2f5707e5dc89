"""The Celery app. A message only names a job; what is wanted, and whether it is done, is in SQL."""

import logging
import time
from concurrent.futures.process import BrokenProcessPool

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

from dispatcher.services import running
from dispatcher.services.context import Context, JobRef
from dispatcher.store.outages import cause_of, is_outage
from dispatcher.store.tables import JobKind
from workers import aside

PLANS, MODELS, SLOW, OUTSIDE = "plans", "models", "slow", "outside"
# The slow queue has a second lane, so that hours of recognition never stand in front of an import.
SLOW_LISTENING = "slow.listening"
QUEUE_OF: dict[str, str] = {
    JobKind.PLAN_WORKER: PLANS,
    JobKind.PLAN_PROJECT: MODELS,
    JobKind.IMPORT: SLOW,
    JobKind.ADAPT: SLOW,
    JobKind.LISTEN: SLOW_LISTENING,
    JobKind.READ_SCANS: SLOW,
    JobKind.DELIVER: OUTSIDE,
    JobKind.FOLLOW_STUDY: OUTSIDE,
}
QUEUES = (PLANS, MODELS, SLOW, OUTSIDE)

BROKER_TIMEOUT_SECONDS = 2
BROKER_REST_SECONDS = 5
# Each look at an in-memory queue takes the GIL from a request.
URGENT_POLL_SECONDS, POLL_SECONDS = 0.005, 0.03

log = logging.getLogger(__name__)


def make_app(context: Context, redis_url: str | None, urgent: bool = False) -> Celery:
    app = Celery("earmark", broker=redis_url or "memory://localhost/", set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options=(
            {
                "socket_connect_timeout": BROKER_TIMEOUT_SECONDS,
                "socket_timeout": BROKER_TIMEOUT_SECONDS,
                "max_retries": 0,
            }
            if redis_url
            else {"polling_interval": URGENT_POLL_SECONDS if urgent else POLL_SECONDS}
        ),
    )
    # Runner threads look tasks up in the default app.
    app.set_default()
    handlers = aside.handlers(beside_requests=not redis_url)

    def run(kind: str, key: str) -> None:
        facts, started = {"job": kind, "key": key}, time.perf_counter()
        try:
            if running.run(context, JobRef(kind, key), handlers):
                log.info("job done", extra=facts | {"seconds": round(time.perf_counter() - started, 4)})
        except Exception as error:
            if context.stopping and isinstance(error, BrokenProcessPool):
                return
            cause = cause_of(error)
            log.error(
                "a job failed, and the sweep will try it again: %s", cause, exc_info=not is_outage(error), extra=facts
            )

    for kind, queue in QUEUE_OF.items():
        app.task(name=f"earmark.{kind}", queue=queue, shared=False, lazy=False)(run)
    return app


def connect(context: Context, redis_url: str | None) -> None:
    """Have the context's services send a task after each commit that asks for a job."""
    app = make_app(context, redis_url)
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError as error:
        log.warning("cannot reach Redis (%s); jobs will wait until it is back", error)

    resting_until = 0.0

    def nudge(job: JobRef) -> None:
        nonlocal resting_until
        # A Redis that hangs would otherwise add its timeout to every request that asks for a job.
        if time.monotonic() < resting_until:
            return
        try:
            app.tasks[f"earmark.{job.kind}"].delay(*job)
        except (OperationalError, RedisError) as error:
            resting_until = time.monotonic() + BROKER_REST_SECONDS
            log.warning("could not queue %s (%s); the sweep will", job.kind, error)

    context.nudge = nudge
