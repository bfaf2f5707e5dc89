"""The made-up Prolific on loopback. Every request and reply is checked against the contract."""

import json
import threading
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from tests.prolific import contract
from tests.prolific.model import Model, Refusal
from tests.receiver import listening

TOKEN = "a-prolific-token-for-tests"
PAY = "POST bulk-bonus-payments/{id}/pay/"
SET_UP = "POST submissions/bonus-payments/"
APPROVE = "POST submissions/{id}/transition/"
TRANSITION = "POST studies/{id}/transition/"
CREATE = "POST studies/"
DETAIL = "GET submissions/{id}/"


class Fake(Model):
    def __init__(self, clock):
        super().__init__(clock)
        self.token, self.calls, self.breaches, self.faults = TOKEN, [], [], {}
        self.down = None
        """A fault for every call."""
        self.meanwhile = {}
        """By route, something to do once, between a call's effect and its reply."""
        self._lock, self.over = threading.Lock(), threading.Event()

    def fail(self, route, how, *, after, times=1):
        """`how` is a status, "hang", "drop" or "garbage". `after` lets the call have its effect first."""
        self.faults[route] = [(how, after)] * times

    def answer(self, handler, raw):
        try:
            self._answer(handler, raw)
        except OSError:
            raise
        except Exception as breach:
            self.breaches.append(breach)
            handler.reply(500)

    def _answer(self, handler, raw):
        url, body = urlsplit(handler.path), json.loads(raw) if raw else None
        template, values, operation = contract.route_of(handler.command, url.path)
        route, query = f"{handler.command} {template}", dict(parse_qsl(url.query))
        contract.check_request(operation, query, body)
        with self._lock:
            self.calls.append(route)
            how, after = self.faults[route].pop() if self.faults.get(route) else (self.down, False)
            if after or not how:
                status, reply = self._carry_out(handler, operation, route, values, query | (body or {}))
                contract.check_reply(operation, status, reply)
                how, raw = how or status, json.dumps(reply).encode()
        self.meanwhile.pop(route, lambda: None)()
        if how == "hang":
            self.over.wait()
        if how in ("hang", "drop"):
            handler.close_connection = True
        elif how == "garbage":
            handler.reply(200, b"<html>Checking your browser")
        else:
            handler.reply(how, raw if how < 429 else b"", {"Retry-After": 120} if how == 429 else {})

    def _carry_out(self, handler, operation, route, values, arguments):
        try:
            if handler.headers["Authorization"] != f"Token {self.token}":
                raise Refusal(401, "Invalid token.")
            return self.routes[route](*values, **arguments)
        except Refusal as refusal:
            status, detail = refusal.args
            error = {"status": status, "error_code": 140003, "title": "Refused", "detail": detail}
            return status, {"error": error} if contract.wraps_errors(operation) else error


@contextmanager
def prolific(clock):
    contract.document()
    fake = Fake(clock)
    with listening(fake.answer) as port:
        fake.url = f"http://127.0.0.1:{port}/api/v1"
        try:
            yield fake
        finally:
            fake.over.set()
    assert not fake.breaches
