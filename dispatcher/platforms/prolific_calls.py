"""One call to Prolific, and the ways in which it can fail. Nothing here retries."""

from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import httpx
import msgspec

from dispatcher.errors import Conflict, Unavailable
from dispatcher.transcripts import tokens

TIMEOUT_SECONDS = 20.0
LONGEST_REASON = 300

Shape = TypeVar("Shape")

_trusted_authorities = cache(httpx.create_ssl_context)


class Refused(Conflict):
    """Prolific understood the call and did not carry it out."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class BadToken(Conflict):
    """No call will work until the requester gives another token."""


class Outage(Unavailable):
    """The call may or may not have had its effect."""

    retry_after = 0.0


class Throttled(Outage):
    """A 429, which should mean that it had none."""


class Unreached(Outage):
    """No connection was made, so it had none."""


def connection(base_url: str, token: str, timeout_seconds: float | None = None) -> httpx.Client:
    return httpx.Client(
        base_url=base_url,
        headers={"Authorization": f"Token {token}", "User-Agent": "Earmark"},
        timeout=timeout_seconds or TIMEOUT_SECONDS,
        verify=_trusted_authorities(),
        trust_env=False,
    )


def call(http: httpx.Client, method: str, path: str, **options: Any) -> bytes:
    # The causes are dropped, since they hold the request and with it the token.
    try:
        reply = http.request(method, path, **options)
    except (httpx.ConnectError, httpx.ConnectTimeout):
        raise Unreached("Prolific could not be reached") from None
    except httpx.HTTPError:
        raise Outage("Prolific did not answer") from None
    status = reply.status_code
    if reply.is_success:
        return reply.content
    if status == httpx.codes.UNAUTHORIZED:
        raise BadToken("Prolific does not accept the API token; enter a new one", "token")
    if reply.is_client_error and status not in (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS):
        raise Refused(f"Prolific refused: {_reason(reply)}", status)
    outage = (Throttled if status == httpx.codes.TOO_MANY_REQUESTS else Outage)(f"Prolific answered HTTP {status}")
    with suppress(KeyError, ValueError):
        outage.retry_after = int(reply.headers["Retry-After"])
    raise outage


def read(body: bytes, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(body, type=shape)
    except msgspec.DecodeError:
        raise Outage("Prolific's answer could not be read") from None


def _reason(reply: httpx.Response) -> str:
    try:
        body = reply.json()
        # The contract has the error bare on some routes and wrapped on others.
        detail = body.get("error", body)["detail"]
    except (ValueError, LookupError, TypeError, AttributeError):
        detail = f"HTTP {reply.status_code}"
    token = reply.request.headers["Authorization"].removeprefix("Token ")
    return tokens.clean(_in_words(detail).replace(token, "…"))[:LONGEST_REASON]


def _in_words(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_in_words(cause)}" for field, cause in detail.items())
    return " ".join(map(_in_words, detail)) if isinstance(detail, list) else str(detail)
