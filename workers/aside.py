"""A large project's planning, in child processes. In threads it would hold the GIL against every request."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from sqlalchemy import select
from threadpoolctl import threadpool_limits

from dispatcher.services import replanning, running
from dispatcher.services.context import Context, JobRef
from dispatcher.store.database import Database
from dispatcher.store.files import Files
from dispatcher.store.tables import Job, JobKind, Project

LARGE_SLOTS = 150_000
"""Below this a pass over the whole archive is over sooner than a process starts."""
PASSES = JobKind.PLAN_PROJECT, JobKind.ADAPT
PASS_NICENESS = 10

Result = TypeVar("Result")


class _Child(NamedTuple):
    pool: ProcessPoolExecutor
    started: Future[int]


log = logging.getLogger(__name__)
_children: dict[str, _Child] = {}
_starting = threading.Lock()


def handlers(beside_requests: bool) -> dict[str, running.Handler]:
    """Workers' plans are short, so they move out only from a process that also serves."""
    found = running.HANDLERS | {kind: partial(_pass, kind, beside_requests) for kind in PASSES}
    if beside_requests:
        found[JobKind.PLAN_WORKER] = partial(replanning.plan_worker, draw_up=_draw_up)
    return found


def stop() -> None:
    """A job that is cut short is found again by the sweep."""
    for child in multiprocessing.active_children():
        child.kill()


def _pass(kind: str, beside_requests: bool, context: Context, project_id: str, version: int) -> None:
    if not _is_large(context, kind, project_id):
        running.HANDLERS[kind](context, project_id, version)
        return
    _, asked = _submit(kind, context, running.HANDLERS[kind], project_id, version).result()
    if kind == JobKind.PLAN_PROJECT and beside_requests and not context.stopping:
        _submit(JobKind.PLAN_WORKER, context, replanning.prepare, project_id)
    for job in asked:
        if context.nudge:
            context.nudge(job)


def _draw_up(context: Context, worker_id: str) -> replanning.WorkerPlan:
    """The server stores the plan, since a busy one leaves a child few turns to write to SQLite."""
    # A child takes seconds to start, and no worker's plan waits for that.
    if _is_large(context, JobKind.PLAN_WORKER, worker_id) and _child(JobKind.PLAN_WORKER).started.done():
        return _submit(JobKind.PLAN_WORKER, context, replanning.draw_up, worker_id).result()[0]
    return replanning.draw_up(context, worker_id)


def _is_large(context: Context, kind: str, key: str) -> bool:
    with context.read() as session:
        size = select(Project.slots).join(Job, Job.project_id == Project.id).where(Job.kind == kind, Job.key == key)
        return (session.scalar(size) or 0) >= LARGE_SLOTS


def _child(kind: str) -> _Child:
    """A new one, if the last has died."""
    with _starting:
        if child := _children.get(kind):
            with suppress(BrokenProcessPool):
                # A pool tells of its death only by refusing work.
                child.pool.submit(os.getpid)
                return child
            log.warning("the child process for %s jobs has died, perhaps for lack of memory; starting another", kind)
        pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_child, (kind,))
        _children[kind] = _Child(pool, pool.submit(os.getpid))
        return _children[kind]


def _submit(
    kind: str, context: Context, service: Callable[..., Result], *arguments: object
) -> Future[tuple[Result, list[JobRef]]]:
    url = context.database.engine.url.render_as_string(hide_password=False)
    return _child(kind).pool.submit(_run_in_child, url, service, *arguments)


def _start_child(kind: str) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    # Ctrl-C reaches the whole process group, and the parent decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    if kind in PASSES and hasattr(os, "nice"):
        os.nice(PASS_NICENESS)
    if kind == JobKind.PLAN_WORKER:
        replanning.warm_up()
        # Or a full collection walks every object of the libraries, in the middle of somebody's plan.
        gc.freeze()
    threadpool_limits(1)


def _run_in_child(url: str, service: Callable[..., Result], *arguments: object) -> tuple[Result, list[JobRef]]:
    """Also gives the jobs that it has asked for."""
    asked: list[JobRef] = []
    # These jobs use no audio.
    return service(Context(_database(url), Files("memory://", Path()), nudge=asked.append), *arguments), asked


_database = cache(Database)
