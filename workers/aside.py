"""A large project's passes over its whole archive, each in a child process.

They are seconds of Python. In a thread they would hold the GIL against every request and every worker's plan.
"""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from dispatcher.services import running
from dispatcher.services.access import existing
from dispatcher.services.context import Context, JobRef
from dispatcher.store.database import Database
from dispatcher.store.files import Files
from dispatcher.store.tables import JobKind, Project

LARGE_SLOTS = 150_000
"""Below this a pass is over sooner than a process starts."""

_pools: dict[str, ProcessPoolExecutor] = {}


def stop() -> None:
    """A pass that is cut short is found again by the sweep."""
    for child in multiprocessing.active_children():
        child.kill()


def _handle(kind: str, context: Context, project_id: str, version: int) -> None:
    with context.read() as session:
        large = existing(session, Project, project_id).slots >= LARGE_SLOTS
    if not large:
        running.HANDLERS[kind](context, project_id, version)
        return
    # Each kind has one runner thread, so no other touches its pool.
    if kind not in _pools:
        _pools[kind] = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_child)
    url = context.database.engine.url.render_as_string(hide_password=False)
    try:
        asked = _pools[kind].submit(_run_in_child, url, JobRef(kind, project_id), version).result()
    except BrokenProcessPool:
        del _pools[kind]
        raise
    for job in asked:
        if context.nudge:
            context.nudge(job)


def _start_child() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    # Ctrl-C reaches the whole process group, and the parent decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_in_child(url: str, job: JobRef, version: int) -> list[JobRef]:
    """Gives the jobs that it has asked for."""
    asked: list[JobRef] = []
    # These jobs use no audio.
    context = Context(_database(url), Files("memory://", Path()), nudge=asked.append)
    running.HANDLERS[job.kind](context, job.key, version)
    return asked


_database = cache(Database)

HANDLERS = running.HANDLERS | {kind: partial(_handle, kind) for kind in (JobKind.PLAN_PROJECT, JobKind.ADAPT)}
