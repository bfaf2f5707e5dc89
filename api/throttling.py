"""Rate limits on joining, signing in and uploading. With Redis, all servers count together."""

import logging
import math
import time
from ipaddress import IPv6Address, IPv6Network

from flask import Flask, request
from limits import RateLimitItem, parse
from limits.errors import StorageError
from limits.storage import MemoryStorage, storage_from_string
from limits.strategies import FixedWindowRateLimiter, RateLimiter
from werkzeug.exceptions import TooManyRequests

from api import current
from dispatcher.errors import Unauthorized

JOINING, SIGNING_IN, UPLOADING = "joins", "sign-ins", "uploads"
LIMITS = {JOINING: parse("600/minute"), SIGNING_IN: parse("120/minute"), UPLOADING: parse("3000/minute")}
BY_ADDRESS = {"joining.join": JOINING, "dashboard.signing_in.sign_in": SIGNING_IN}
REDIS_TIMEOUT_SECONDS = 0.5
REDIS_REST_SECONDS = 10

log = logging.getLogger(__name__)


class Counters:
    """In Redis, or in this process when there is none or it is down."""

    def __init__(self, redis_url: str | None) -> None:
        self._own = self._shared = FixedWindowRateLimiter(MemoryStorage())
        self._resting_until = 0.0
        if redis_url:
            timeouts = {"socket_timeout": REDIS_TIMEOUT_SECONDS, "socket_connect_timeout": REDIS_TIMEOUT_SECONDS}
            # Celery and this library name a Unix socket differently.
            url = redis_url.replace("redis+socket:", "redis+unix:")
            self._shared = FixedWindowRateLimiter(storage_from_string(url, wrap_exceptions=True, **timeouts))

    def check(self) -> None:
        if counted := _counted():
            what, who = counted
            if wait := self._hit(LIMITS[what], f"{what}/{who}"):
                message = f"more than {LIMITS[what].amount:,} {what} in a minute; try again in {wait} s"
                raise TooManyRequests(message, retry_after=wait)

    def _hit(self, limit: RateLimitItem, key: str) -> int:
        if time.monotonic() >= self._resting_until:
            try:
                return _wait_after_hit(self._shared, limit, key)
            except StorageError as error:
                log.warning("cannot reach Redis (%s); rate limits are counted by each server", error.storage_error)
                self._resting_until = time.monotonic() + REDIS_REST_SECONDS
        return _wait_after_hit(self._own, limit, key)


def register(app: Flask, redis_url: str | None) -> None:
    app.before_request(Counters(redis_url).check)


def _counted() -> tuple[str, str] | None:
    if what := BY_ADDRESS.get(request.endpoint or ""):
        return what, _network(request.remote_addr or "")
    if request.mimetype == "multipart/form-data":
        try:
            return UPLOADING, current.named_requester().id
        except Unauthorized:
            return UPLOADING, _network(request.remote_addr or "")
    return None


def _network(address: str) -> str:
    """One IPv6 customer has a whole /64 to choose from."""
    try:
        parsed = IPv6Address(address.strip("[]"))
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))


def _wait_after_hit(counters: RateLimiter, limit: RateLimitItem, key: str) -> int:
    if counters.hit(limit, key):
        return 0
    return max(1, math.ceil(counters.get_window_stats(limit, key).reset_time - time.time()))
