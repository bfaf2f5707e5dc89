"""Backups. One is laid out like a data folder, whatever the database and the audio store, and fits any of them."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import delete, select, text, update
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, Invalid
from dispatcher.services import media
from dispatcher.services.access import ADMIN
from dispatcher.services.context import DATABASE_FILE, MEDIA_FOLDER, Context
from dispatcher.store.copying import replace_rows, snapshot
from dispatcher.store.database import Database, sqlite_url
from dispatcher.store.files import Files
from dispatcher.store.tables import BackupHold, Project, Requester, Secret, SignIn, Worker, WorkerToken

HOLD_SECONDS = 3600


class Copied(NamedTuple):
    projects: int
    files: int
    missing: int
    """Audio files that the copy's recordings need, and that it lacks."""


def back_up(context: Context, folder: Path, audio: bool = True) -> Copied:
    """Copy the store as it is at one moment, while others go on writing to it."""
    if folder.exists() and any(folder.iterdir()):
        raise Conflict(f"{folder} is not empty")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    unfinished = folder / "unfinished.db"
    with _erasing_held(context) as renew:
        with closing(Database(sqlite_url(unfinished))) as copy:
            copy.migrate()
            with snapshot(context.database) as source, copy.write() as target:
                # Otherwise what is taken out below would stay readable in the file's free space.
                target.execute(text("PRAGMA secure_delete=ON"))
                replace_rows(source, target)
                target.execute(delete(BackupHold))
                _drop_secrets(target)
                projects, needed = list(target.scalars(select(Project.id))), media.named_by_rows(target)
        files = _copy_files(context.media, _files_of(folder), projects, renew) if audio else 0
    # Last, so that a backup that broke off cannot be taken for a whole one.
    unfinished.rename(folder / DATABASE_FILE)
    return Copied(len(projects), files, _count_missing(needed, _files_of(folder), projects) if audio else 0)


def restore(context: Context, folder: Path, keep_tokens: bool = False) -> Copied:
    """Fill an empty store, from a backup of this version or an older one. The rows arrive all together, and last.

    A backup cannot know which tokens were rotated or revoked after it, so all end unless the caller vouches for them.
    """
    if not (folder / DATABASE_FILE).is_file():
        raise Invalid(f"{folder} is not a finished backup: it has no {DATABASE_FILE}")
    with context.read() as session:
        _refuse_if_in_use(session)
    with context.media.scratch() as scratch:
        # Migrating must leave the backup as it is. A data folder that was copied may have rows in its log.
        for path in folder.glob(f"{DATABASE_FILE}*"):
            shutil.copyfile(path, scratch / path.name)
        with closing(Database(sqlite_url(scratch / DATABASE_FILE), durable=False)) as copy:
            try:
                copy.migrate()
            except DatabaseError as error:
                raise Invalid(f"{folder / DATABASE_FILE} cannot be read: {error.orig}") from None
            with snapshot(copy) as source:
                projects = list(source.scalars(select(Project.id)))
                files = _copy_files(_files_of(folder), context.media, projects, lambda: None)
                missing = _count_missing(media.named_by_rows(source), context.media, projects)
                with context.write() as target:
                    _refuse_if_in_use(target)
                    replace_rows(source, target)
                    # Older backups and copies of a data folder still have them.
                    _drop_secrets(target)
                    if not keep_tokens:
                        _end_tokens(target)
    return Copied(len(projects), files, missing)


def _drop_secrets(session: Session) -> None:
    """Whatever could help a reader to sign in. A person may have chosen the admin's token, so its hash goes too."""
    session.execute(delete(Secret))
    session.execute(delete(SignIn))
    session.execute(update(Requester).where(Requester.id == ADMIN).values(token_hash=None))


def _end_tokens(session: Session) -> None:
    session.execute(update(Requester).values(token_hash=None))
    session.execute(delete(WorkerToken))
    session.execute(update(Worker).values(link_hash=None))


def _refuse_if_in_use(session: Session) -> None:
    if session.scalar(select(Project.id)) or session.scalar(select(Requester.id).where(Requester.id != ADMIN)):
        raise Conflict("this store is in use; restore into a new data folder or an empty database")


def _files_of(folder: Path) -> Files:
    return Files(str(folder.resolve() / MEDIA_FOLDER), folder)


def _copy_files(source: Files, target: Files, projects: list[str], progress: Callable[[], None]) -> int:
    count = 0
    for project_id in projects:
        for name in source.names(project_id):
            # Only a file that no row names can vanish, such as an upload that is being refused.
            with suppress(FileNotFoundError), source.local(name) as path, path.open("rb") as file:
                target.put(name, file)
                count += 1
            progress()
    return count


def _count_missing(needed: set[str], files: Files, projects: list[str]) -> int:
    return len(needed.difference(*map(files.names, projects)))


@contextmanager
def _erasing_held(context: Context) -> Iterator[Callable[[], None]]:
    """Gives a function that renews the hold. That of a backup which was killed runs out."""
    with context.write() as session:
        session.execute(delete(BackupHold).where(BackupHold.until < context.clock()))
        session.add(hold := BackupHold(until=context.clock() + HOLD_SECONDS))

    def renew() -> None:
        with context.write() as session:
            own = update(BackupHold).where(BackupHold.id == hold.id, BackupHold.until > context.clock())
            if not session.scalar(own.values(until=context.clock() + HOLD_SECONDS).returning(BackupHold.id)):
                raise Conflict("the backup stalled for an hour, and files may have gone meanwhile; run it again")

    try:
        yield renew
    finally:
        with context.write() as session:
            session.execute(delete(BackupHold).where(BackupHold.id == hold.id))
