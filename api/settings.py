"""Settings, all from the environment."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from platformdirs import user_data_path

if TYPE_CHECKING:
    from dispatcher.services.context import Context

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000


@dataclass(frozen=True)
class Settings:
    data: Path
    admin_token: str | None = None
    database_url: str | None = None
    redis_url: str | None = None
    public_url: str | None = None

    @classmethod
    def from_environment(cls) -> Self:
        def setting(name: str) -> str | None:
            return os.environ.get(f"EARMARK_{name}", "").strip() or None

        return cls(
            data=Path(setting("DATA") or user_data_path("earmark")).expanduser(),
            admin_token=setting("ADMIN_TOKEN"),
            database_url=setting("DATABASE_URL"),
            redis_url=setting("REDIS_URL"),
            public_url=(setting("PUBLIC_URL") or "").rstrip("/") or None,
        )

    def open(self) -> "Context":
        # Imported here, so that commands with no store start without SQLAlchemy.
        from dispatcher.services.context import Context

        return Context.open(self.data, self.database_url)
