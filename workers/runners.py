"""Job runners and the sweep, as threads of the process that starts them."""

import ctypes
import gc
import logging
import platform
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from celery.worker import WorkController, state
from threadpoolctl import threadpool_limits

from dispatcher.services import erasing, replanning, running
from dispatcher.services.context import Context
from dispatcher.store.outages import cause_of, is_outage
from workers import aside, tasks

SWEEP_SECONDS = 2.0
STOP_SECONDS = 3.0
M_ARENA_MAX = -8
ERRANDS_AT_ONCE = 16
QUICK_COLLECTIONS_PER_FULL = 60

log = logging.getLogger(__name__)


@contextmanager
def started(context: Context, redis_url: str | None, queues: Iterable[str]) -> Iterator[None]:
    """Run the sweep, and a runner for each queue, so that a slow job never stands in front of a plan."""
    if platform.libc_ver()[0] == "glibc":
        # By default each thread keeps the memory that it has freed, which on a large archive adds 200 MB.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    queues = list(queues)
    queues += [tasks.SLOW_LISTENING] * (tasks.SLOW in queues)
    if queues:
        replanning.warm_up()
        # On matrices this small, BLAS threads only fight the web server for cores.
        threadpool_limits(1)
    # Otherwise each full collection walks every object of these libraries, and stalls all requests for 0.2 s.
    gc.freeze()
    # It still walks the cached drafts, for 40 ms at a million words, and finds little that the quick ones do not.
    gc.set_threshold(*gc.get_threshold()[:2], QUICK_COLLECTIONS_PER_FULL)
    tasks.connect(context, redis_url)
    stopping = threading.Event()
    # Each has a thread, so that a Redis or an audio store that hangs holds up none of the others.
    chores = [
        threading.Thread(target=_repeat, args=(chore, context, stopping), name=chore.__name__, daemon=True)
        for chore in (running.sweep, running.keep_holds, erasing.erase_overdue)
    ]
    runners = [
        threading.Thread(target=_runner(context, redis_url, queue).start, name=queue, daemon=True) for queue in queues
    ]
    for thread in (*chores, *runners):
        thread.start()
    try:
        yield
    finally:
        # A job that is cut short is found again by the sweep.
        stopping.set()
        state.should_stop = 0
        # Some libraries abort if the interpreter ends while a thread is inside them.
        running.stop(context, STOP_SECONDS)
        aside.stop()
        for thread in chores:
            thread.join(STOP_SECONDS / len(chores))


def _runner(context: Context, redis_url: str | None, queue: str) -> WorkController:
    # Errands mostly wait, so they share threads. Without an event loop a thread's task is acknowledged up to 2 s
    # late, and any limit on prefetching would stall the queue for that long.
    pool = (
        {"pool_cls": "threads", "concurrency": ERRANDS_AT_ONCE, "prefetch_multiplier": 0}
        if queue == tasks.OUTSIDE
        else {"pool_cls": "solo", "concurrency": 1}
    )
    # Celery keeps the choice of queues on the app, so each runner has its own.
    return tasks.make_app(context, redis_url, urgent=queue == tasks.PLANS).WorkController(
        hostname=f"{queue}@earmark",
        use_eventloop=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
        queues=[queue],
        **pool,
    )


def _repeat(chore: Callable[[Context], None], context: Context, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            chore(context)
        except Exception as error:
            cause = cause_of(error)
            log.error("%s failed, and will try again: %s", chore.__name__, cause, exc_info=not is_outage(error))
        stopping.wait(SWEEP_SECONDS)
