"""One attempt at one delivery, signed as in Standard Webhooks."""

import asyncio
import base64
import secrets
import socket
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

import httpx
from standardwebhooks import Webhook

from dispatcher.receivers.addresses import PRIVATE, Networks, is_allowed

TIMEOUT_SECONDS = 10.0
CONNECT_SECONDS = 4.0

_trusted_authorities = cache(httpx.create_ssl_context)


@dataclass(frozen=True)
class Outcome:
    words: str
    status: int | None = None
    """None if the receiver gave no answer."""

    @property
    def delivered(self) -> bool:
        return self.status is not None and httpx.codes.is_success(self.status)


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def send(url: str, secret: str, message_id: str, body: str, now: float, allowed: Networks) -> Outcome:
    target = httpx.URL(url)
    try:
        found = resolve(target.raw_host.decode())
    except OSError:
        return Outcome("the host's name was not found")
    addresses = [address for address in found if is_allowed(address, allowed)]
    if not addresses:
        return Outcome(PRIVATE)
    headers = {
        "Host": target.netloc.decode(),
        "Content-Type": "application/json",
        "User-Agent": "Earmark",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now)),
        "webhook-signature": Webhook(secret).sign(message_id, datetime.fromtimestamp(int(now), UTC), body),
    }
    # httpx times each read, so only a timeout around the whole call stops a receiver that drips its reply.
    try:
        return asyncio.run(asyncio.wait_for(_post(target, addresses, headers, body), TIMEOUT_SECONDS))
    except TimeoutError:
        return Outcome(f"no answer in {TIMEOUT_SECONDS:g} s")
    except (httpx.HTTPError, httpx.InvalidURL, OSError):
        return Outcome("the connection broke, or the answer was not HTTP")


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


async def _post(target: httpx.URL, addresses: list[str], headers: dict[str, str], body: str) -> Outcome:
    """Connects to the very addresses that were checked, since a second look-up could give others."""
    failure = "could not connect"
    # The bare transport knows no proxies, cookies or redirects, and logs no URL.
    async with httpx.AsyncHTTPTransport(verify=_trusted_authorities()) as transport:
        for address in addresses:
            extensions = {"sni_hostname": target.raw_host.decode(), "timeout": {"connect": CONNECT_SECONDS}}
            request = httpx.Request(
                "POST", target.copy_with(host=address), headers=headers, content=body, extensions=extensions
            )
            try:
                reply = await transport.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    failure = "its TLS certificate is not valid"
                continue
            # The body is never read.
            await reply.aclose()
            redirect = "; redirects are not followed" if reply.is_redirect else ""
            return Outcome(f"HTTP {reply.status_code}{redirect}", reply.status_code)
    return Outcome(failure)
