"""What every service needs: the store, the audio, a clock, and a way to nudge job runners."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from dispatcher.adaptation.tools import Tools
from dispatcher.errors import Invalid, NotFound
from dispatcher.store.database import Database, sqlite_url
from dispatcher.store.files import Files
from dispatcher.store.tables import Project

DATABASE_FILE, MEDIA_FOLDER = "earmark.db", "media"
ASKED_JOBS = "asked_jobs"
AFTER_COMMIT = "after_commit"


class JobRef(NamedTuple):
    kind: str
    key: str


@dataclass
class Outside:
    """What the operator has set for calls to other systems."""

    key_file: Path | None = None
    secret_key: str | None = field(default=None, repr=False)
    """Seals tokens and webhook secrets. Without it, the key file is made and used."""
    allowed_networks: tuple[IPv4Network | IPv6Network, ...] = ()
    """Private addresses that webhooks may reach."""
    prolific_url: str | None = None
    """None switches Prolific off."""


@dataclass
class Context:
    database: Database
    media: Files
    clock: Callable[[], float] = time.time
    random: np.random.Generator = field(default_factory=np.random.default_rng)
    nudge: Callable[[JobRef], None] | None = None
    """Told of each job once its row is committed. Without it, the caller runs the rows inline."""
    stopping: bool = False
    tools: Tools = field(default_factory=Tools)
    outside: Outside = field(default_factory=Outside)

    @classmethod
    def open(
        cls, data: Path, database_url: str | None = None, media_url: str | None = None, *, durable: bool = True
    ) -> Self:
        """Open a data folder, creating and migrating what is needed."""
        data = data.resolve()
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        media = Files(media_url or str(data / MEDIA_FOLDER), data / "scratch")
        database = Database(database_url or sqlite_url(data / DATABASE_FILE), durable=durable)
        try:
            database.migrate()
        except OperationalError as error:
            raise Invalid(f"cannot open the database: {str(error.orig).splitlines()[0]}") from None
        return cls(database, media, outside=Outside(data / "secret.key"))

    def read(self) -> Session:
        return self.database.read()

    @contextmanager
    def write(self) -> Iterator[Session]:
        with self.database.write() as session:
            yield session
        if self.nudge:
            for job in session.info.get(ASKED_JOBS, ()):
                self.nudge(job)
        for then in session.info.get(AFTER_COMMIT, ()):
            then()

    @contextmanager
    def locked(self, project_id: str) -> Iterator[tuple[Session, Project]]:
        """A write transaction that holds the project's row."""
        with self.write() as session:
            project = session.get(Project, project_id, with_for_update={"key_share": True})
            if project is None:
                raise NotFound("no such project")
            yield session, project
