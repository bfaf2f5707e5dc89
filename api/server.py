"""The whole product in one process: waitress and, without Redis, the job runners too."""

import logging
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
import waitress
from flask import Flask
from waitress import wasyncore
from waitress.server import BaseWSGIServer

from api import intake
from api.rest.uploads import MAX_UPLOAD_BYTES
from dispatcher.errors import Invalid
from dispatcher.services.context import Context
from workers import runners, tasks

THREADS = 8
MAX_CONNECTIONS = 1000
# Where there is no poll(), as on Windows, Python's select() fails on more than 512 sockets.
MAX_SELECTED_CONNECTIONS = 500
# A connection has its socket, and a file while a large body is stored or sent.
FILES_PER_CONNECTION = 2
# For the database's pool, the child processes' pipes, calls to other systems and the files that jobs read.
SPARE_FILES = 160
MAX_HEADER_BYTES = 64 << 10
DRAIN_SECONDS = 20.0

log = logging.getLogger(__name__)


@contextmanager
def serving(
    app: Flask, context: Context, host: str, port: int, redis_url: str | None = None, proxy: str | None = None
) -> Iterator[str]:
    """Serve in the background for the length of the block, and give the address. Port 0 is any free one.

    Only `proxy`, an address or "*", is believed about whose request it forwards.
    """
    # A queue of requests is normal under load, and waitress logs a warning for each.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Each SQL statement and socket write gives up the GIL, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.001)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Invalid(f"cannot listen on {host} port {port}: {error.strerror}", "port") from None
    with listener, runners.started(context, redis_url, () if redis_url else tasks.QUEUES):
        server = waitress.create_server(
            app,
            sockets=[listener],
            threads=THREADS,
            connection_limit=_make_room_for_connections(),
            asyncore_use_poll=True,
            max_request_header_size=MAX_HEADER_BYTES,
            max_request_body_size=MAX_UPLOAD_BYTES,
            ident="earmark",
            **({"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for"} if proxy else {}),
        )
        server.channel_class = intake.channel_class(app)
        threading.Thread(target=server.run, name="http", daemon=True).start()
        try:
            yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        finally:
            _drain(server)


def wait_until_stopped(finished: threading.Event | None = None, greeting: str | None = None) -> None:
    """Block until Ctrl-C, SIGTERM or the event. Once the greeting is printed, a signal stops it cleanly."""
    finished = finished or threading.Event()
    with suppress(KeyboardInterrupt):
        # SIGINT too, since a shell starts background commands with it ignored.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        if greeting:
            click.echo(greeting)
        # In short waits, because on Windows a wait with no limit does not see Ctrl-C.
        while not finished.wait(0.5):
            pass


def _make_room_for_connections() -> int:
    """Raise the limit on open files as far as is needed and allowed, and give the number of connections that fit.

    Further connections wait to be accepted. Accepted, they would take the files that requests need.
    """
    wanted = MAX_CONNECTIONS if hasattr(select, "poll") else MAX_SELECTED_CONNECTIONS
    if sys.platform == "win32":
        return wanted
    import resource

    needed, limits = SPARE_FILES + FILES_PER_CONNECTION * wanted, resource.getrlimit(resource.RLIMIT_NOFILE)
    files, allowed = (needed if limit == resource.RLIM_INFINITY else min(limit, needed) for limit in limits)
    # macOS refuses a limit above the kernel's own, whatever the hard limit says.
    with suppress(ValueError, OSError):
        if files < allowed:
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, limits[1]))
            files = allowed
    fitting = max((files - SPARE_FILES) // FILES_PER_CONNECTION, THREADS)
    if fitting < wanted:
        log.warning("%d open files allow only %d connections; raise `ulimit -n` to %d", files, fitting, needed)
    return fitting


def _drain(server: BaseWSGIServer) -> None:
    """Take no more connections, and finish the requests that are arriving, queued, running or being answered."""
    drained = threading.Event()

    def close_what_is_idle() -> None:
        if server.accepting:
            # The server's own `close` would also take away the trigger by which threads wake its loop.
            wasyncore.dispatcher.close(server)
        for channel in server.active_channels.values():
            if not (channel.request or channel.requests or channel.total_outbufs_len):
                channel.will_close = True
        if not server.active_channels:
            drained.set()

    deadline = time.monotonic() + DRAIN_SECONDS
    while not drained.is_set() and time.monotonic() < deadline:
        server.trigger.pull_trigger(close_what_is_idle)
        drained.wait(0.02)
    if not drained.is_set():
        log.warning("stopping with %d requests unfinished", len(server.active_channels))
    server.task_dispatcher.shutdown(timeout=1)
