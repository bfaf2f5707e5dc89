"""The Celery app. A message only names a job; what is wanted, and whether it is done, is in SQL."""

import logging
from urllib.parse import urlsplit

from celery import Celery
from kombu.exceptions import OperationalError

from dispatcher.errors import Invalid
from dispatcher.services import running
from dispatcher.services.context import Context, JobRef
from dispatcher.store.tables import JobKind

PLANS, MODELS, SLOW, OUTSIDE = "plans", "models", "slow", "outside"
QUEUE_OF = {
    JobKind.PLAN_WORKER: PLANS,
    JobKind.PLAN_PROJECT: MODELS,
    JobKind.IMPORT: SLOW,
    JobKind.ADAPT: SLOW,
    JobKind.READ_SCANS: SLOW,
    JobKind.DELIVER: OUTSIDE,
    JobKind.FOLLOW_STUDY: OUTSIDE,
}
QUEUES = (PLANS, MODELS, SLOW, OUTSIDE)

BROKER_TIMEOUT_SECONDS = 2
MEMORY_POLL_SECONDS = 0.004

log = logging.getLogger(__name__)


def make_app(context: Context, redis_url: str | None) -> Celery:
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
            else {"polling_interval": MEMORY_POLL_SECONDS}
        ),
    )
    # Runner threads look tasks up in the default app.
    app.set_default()

    def run(kind: str, key: str) -> None:
        running.run(context, JobRef(kind, key))

    for kind, queue in QUEUE_OF.items():
        app.task(name=f"earmark.{kind}", queue=queue, shared=False, lazy=False)(run)
    return app


def connect(context: Context, redis_url: str | None) -> None:
    """Have the context's services send a task after each commit that asks for a job."""
    if redis_url and urlsplit(redis_url).scheme not in ("redis", "rediss", "redis+socket"):
        raise Invalid("the Redis URL should look like redis://HOST:6379/0")
    app = make_app(context, redis_url)
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError as error:
        log.warning("cannot reach Redis (%s); jobs will wait until it is back", error)

    def nudge(job: JobRef) -> None:
        try:
            app.tasks[f"earmark.{job.kind}"].delay(*job)
        except OperationalError as error:
            log.warning("could not queue %s (%s); the sweep will", job.kind, error)

    context.nudge = nudge
