"""Which addresses a webhook may reach. A requester must not get at the server's own network through one."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx

from dispatcher.errors import Invalid

Networks = Sequence[IPv4Network | IPv6Network]

PRIVATE = "that is a private address; the server's operator can allow it with EARMARK_WEBHOOK_NETWORKS"
GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
# Python counts some of these as global, but clouds keep their own services there.
CLOUD_INTERNAL = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


def is_allowed(address: str, allowed: Networks) -> bool:
    ip = _unwrapped(ip_address(address))
    if any(ip in network for network in allowed):
        return True
    if isinstance(ip, IPv6Address):
        return ip.is_global and ip in GLOBAL_UNICAST
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in CLOUD_INTERNAL)


def checked_url(text: str, allowed: Networks) -> str:
    """Refuses what can be seen to be wrong with no look-up. A name is judged each time that it is used."""
    try:
        url = httpx.URL(text)
        # A label that is empty or too long would fail in the resolver.
        host = url.raw_host.decode().encode("idna").decode()
    except (httpx.InvalidURL, UnicodeError):
        raise Invalid("the URL cannot be read; it should look like https://example.org/earmark", "url") from None
    if url.scheme not in ("http", "https") or not host or "%" in host or not 0 < (url.port or 1) < 65536:
        raise Invalid("the URL should look like https://example.org/earmark", "url")
    if url.userinfo:
        raise Invalid("the URL must not hold a password; check each delivery's signature instead", "url")
    if not looks_public(text, allowed):
        raise Invalid(PRIVATE, "url")
    return str(url)


def looks_public(url: str, allowed: Networks = ()) -> bool:
    """False where the URL itself shows a private address."""
    host = httpx.URL(url).raw_host.decode()
    try:
        return is_allowed("127.0.0.1" if host == "localhost" else host, allowed)
    except ValueError:
        return True


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(ip, IPv4Address):
        return ip
    if ip in NAT64:
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour or ip
