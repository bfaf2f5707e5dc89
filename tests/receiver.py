"""HTTP servers on loopback, for what Earmark calls."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network
from types import SimpleNamespace

LOOPBACK = (ip_network("127.0.0.1"),)


@contextmanager
def listening(answer, tls=None):
    """Serve `answer(handler, body)` for the length of the block, and give the port."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def handle(self):
            with suppress(OSError):
                super().handle()

        def serve(self):
            answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))

        def reply(self, status, body=b"", headers=()):
            self.send_response(status)
            for header in {"Content-Length": len(body), **dict(headers)}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

        do_GET = do_POST = do_PATCH = do_DELETE = serve

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def receiver(tls=None):
    """Keeps what it is sent in `calls`. Set its `status`, or its `behave(handler)` for anything odder."""
    box = SimpleNamespace(calls=[], status=204, behave=None, over=threading.Event())

    def answer(handler, body):
        box.calls.append(
            SimpleNamespace(path=handler.path, headers=dict(handler.headers), body=body, **json.loads(body))
        )
        (box.behave or (lambda _: handler.reply(box.status)))(handler)

    with listening(answer, tls) as box.port:
        box.url = f"http://127.0.0.1:{box.port}/hook"
        try:
            yield box
        finally:
            box.over.set()
