"""Settings, all from the environment."""

import os
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path
from typing import TYPE_CHECKING, Self

from platformdirs import user_data_path

from dispatcher.adaptation.tools import RECOGNISER_MODEL, Tools
from dispatcher.errors import Invalid

if TYPE_CHECKING:
    from dispatcher.services.context import Context

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
PROLIFIC_URL = "https://api.prolific.com/api/v1"
SHORTEST_SECRET_KEY = 32


@dataclass(frozen=True)
class Settings:
    data: Path
    admin_token: str | None = None
    database_url: str | None = None
    redis_url: str | None = None
    media_url: str | None = None
    public_url: str | None = None
    tools: Tools = field(default_factory=Tools)
    secret_key: str | None = field(default=None, repr=False)
    webhook_networks: tuple[IPv4Network | IPv6Network, ...] = ()
    prolific_url: str | None = None
    rate_limits: bool = True
    trusted_proxy: str | None = None
    metrics_address: tuple[str, int] | None = None
    log_level: str = "warning"

    @classmethod
    def from_environment(cls) -> Self:
        def setting(name: str) -> str | None:
            return os.environ.get(f"EARMARK_{name}", "").strip() or None

        return cls(
            data=Path(setting("DATA") or user_data_path("earmark")).expanduser(),
            admin_token=setting("ADMIN_TOKEN"),
            database_url=setting("DATABASE_URL"),
            redis_url=_redis_url(setting("REDIS_URL")),
            media_url=setting("MEDIA_URL"),
            public_url=(setting("PUBLIC_URL") or "").rstrip("/") or None,
            tools=Tools(
                ocr_languages="+".join((setting("OCR_LANGUAGES") or "eng").replace(",", " ").split()),
                recogniser_model=_recogniser_model(setting("RECOGNISER_MODEL") or RECOGNISER_MODEL),
                recogniser_device=(setting("RECOGNISER_DEVICE") or "cpu").lower(),
            ),
            secret_key=_secret_key(setting("SECRET_KEY")),
            webhook_networks=_networks(setting("WEBHOOK_NETWORKS") or ""),
            prolific_url=_prolific_url(setting("PROLIFIC_URL") or PROLIFIC_URL),
            rate_limits=_one_of("RATE_LIMITS", setting("RATE_LIMITS"), "on", "off") == "on",
            trusted_proxy=_proxy(setting("TRUSTED_PROXY")),
            metrics_address=_metrics_address(setting("METRICS_ADDRESS")),
            log_level=_one_of("LOG_LEVEL", setting("LOG_LEVEL"), "warning", "info", "error"),
        )

    def open(self) -> "Context":
        # Imported here, so that commands with no store start without SQLAlchemy.
        from dispatcher.services.context import Context

        context = Context.open(self.data, self.database_url, self.media_url)
        context.outside.secret_key = self.secret_key
        context.outside.allowed_networks = self.webhook_networks
        context.outside.prolific_url = self.prolific_url
        context.tools = self.tools
        return context


def _recogniser_model(model: str) -> str | None:
    return None if model.lower() == "off" else os.path.expanduser(model)  # noqa: PTH111 - it may be a hub name


def _secret_key(key: str | None) -> str | None:
    if key and len(key) < SHORTEST_SECRET_KEY:
        raise Invalid(f"EARMARK_SECRET_KEY needs {SHORTEST_SECRET_KEY} characters or more; try `openssl rand -hex 32`")
    return key


def _networks(listed: str) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(ip_network(part, strict=False) for part in listed.replace(",", " ").split())
    except ValueError as error:
        raise Invalid(f"EARMARK_WEBHOOK_NETWORKS should look like 10.0.0.0/8,127.0.0.1: {error}") from None


def _prolific_url(url: str) -> str | None:
    if url.lower() == "off":
        return None
    if not url.startswith(("https://", "http://")):
        raise Invalid(f"EARMARK_PROLIFIC_URL should be `off` or look like {PROLIFIC_URL}")
    return url


def _one_of(name: str, value: str | None, default: str, *others: str) -> str:
    value = (value or default).lower()
    if value not in (default, *others):
        raise Invalid(f"EARMARK_{name} should be one of: {', '.join((default, *others))}")
    return value


def _redis_url(url: str | None) -> str | None:
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise Invalid("the Redis URL should look like redis://HOST:6379/0")
    return url


def _proxy(address: str | None) -> str | None:
    try:
        return address if address is None or address == "*" else str(ip_address(address))
    except ValueError:
        raise Invalid("EARMARK_TRUSTED_PROXY should be one IP address, or *") from None


def _metrics_address(address: str | None) -> tuple[str, int] | None:
    if address is None:
        return None
    host, _, port = address.rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 65536):
        raise Invalid("EARMARK_METRICS_ADDRESS should look like 9100 or 127.0.0.1:9100")
    return host.strip("[]") or DEFAULT_HOST, int(port)
