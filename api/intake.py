"""Which request bodies are kept. waitress stores a whole body before the app sees the request, so a large one is
stored only for a requester. Any other is dropped as it arrives, and the app is told why.
"""

from contextlib import suppress
from functools import partial

from flask import Flask, request
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from api import current
from dispatcher.errors import TooLarge, Unauthorized

# Below the size at which waitress moves a body from memory to disk.
MAX_STRANGER_BYTES = 256 << 10
# A client that is cut off while it sends may never read the refusal, so this much is let by first.
MAX_DROPPED_BYTES = 64 << 20
# Names from a client are in capitals, so none can be this one.
REFUSAL = "earmark.refusal"


def channel_class(app: Flask) -> type[HTTPChannel]:
    return type("Channel", (HTTPChannel,), {"parser_class": staticmethod(partial(_Parser, app))})


def raise_refusal() -> None:
    if refusal := request.environ.pop(f"HTTP_{REFUSAL}", None):
        raise refusal


class _Parser(HTTPRequestParser):
    expect_continue: bool

    def __init__(self, app: Flask, adjustments: Adjustments) -> None:
        super().__init__(adjustments)
        self._app, self._admitted, self._refused, self._dropped = app, False, False, 0

    def received(self, data: bytes) -> int:
        if self._refused:
            return self._drop(data)
        try:
            consumed = super().received(data)
        except OSError as error:
            self._refuse(error, missed=len(data))
            return len(data)
        is_large = max(self.content_length, self.body_bytes_received) > MAX_STRANGER_BYTES
        if is_large and not (self._admitted or self.error):
            try:
                self._admit()
            except Exception as error:
                self._refuse(error)
        return consumed

    def _admit(self) -> None:
        sent = {f"HTTP_{name}": self.headers[name] for name in ("AUTHORIZATION", "COOKIE") if name in self.headers}
        try:
            with self._app.test_request_context(environ_overrides=sent):
                current.named_requester()
        except Unauthorized:
            if self.headers.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data"):
                raise
            raise TooLarge(f"this request may have at most {MAX_STRANGER_BYTES:,} bytes") from None
        self._admitted = True

    def _refuse(self, refusal: Exception, missed: int = 0) -> None:
        with suppress(OSError):
            self.close()
        self.headers |= {REFUSAL: refusal, "CONTENT_LENGTH": "0", "CONNECTION": "close"}
        self.body_rcv, self._refused = None, True
        self._dropped = self.body_bytes_received + missed
        self.completed = (
            self.expect_continue or self.chunked or not 0 < self.content_length - self._dropped <= MAX_DROPPED_BYTES
        )
        self.expect_continue = False

    def _drop(self, data: bytes) -> int:
        self._dropped += len(data)
        self.completed = self._dropped >= self.content_length
        return len(data)
