"""The whole product in one process: waitress and, without Redis, the job runners too."""

import logging
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import waitress
from flask import Flask

from api.rest.uploads import MAX_UPLOAD_BYTES
from dispatcher.errors import Invalid
from dispatcher.services.context import Context
from workers import runners, tasks

THREADS = 8
MAX_CONNECTIONS = 1000


@contextmanager
def serving(app: Flask, context: Context, host: str, port: int, redis_url: str | None = None) -> Iterator[str]:
    """Serve in the background for the length of the block, and give the address. Port 0 is any free one."""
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
            connection_limit=MAX_CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=MAX_UPLOAD_BYTES,
            ident="earmark",
        )
        threading.Thread(target=server.run, name="http", daemon=True).start()
        try:
            yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        finally:
            server.task_dispatcher.shutdown()


def wait_until_stopped(finished: threading.Event | None = None) -> None:
    """Block until Ctrl-C, SIGTERM or the event."""
    finished = finished or threading.Event()
    # SIGINT too, since a shell starts background commands with it ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        # In short waits, because on Windows a wait with no limit does not see Ctrl-C.
        while not finished.wait(0.5):
            pass
