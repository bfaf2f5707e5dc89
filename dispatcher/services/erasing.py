"""Deleting files, and what SQLite keeps of deleted rows.

The wish is a row, committed with the deletion, so that no outage or crash forgets it.
"""

import logging
from contextlib import suppress
from functools import partial

from sqlalchemy import delete, exists, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from dispatcher.errors import Unavailable
from dispatcher.services.context import AFTER_COMMIT, Context
from dispatcher.store.columns import new_id
from dispatcher.store.tables import BackupHold, Erasure

RETRY_SECONDS = 30
AT_ONCE = 100
OLD_ROWS = ":old rows"
"""In place of a file's name."""

log = logging.getLogger(__name__)


def ask(context: Context, session: Session, name: str) -> None:
    """Erase a file or a folder, whose name is never used again, once this transaction has committed."""
    erasure = ask_later(context, session, name, RETRY_SECONDS)
    session.info.setdefault(AFTER_COMMIT, []).append(partial(_erase, context, erasure))


def ask_later(context: Context, session: Session, name: str, seconds: float) -> Erasure:
    erasure = Erasure(id=new_id(), name=name, due_at=context.clock() + seconds)
    session.add(erasure)
    return erasure


def ask_for_rows(context: Context, session: Session) -> None:
    """Make the rows that this transaction deletes unreadable in SQLite's files. PostgreSQL's are its own affair.

    The log is emptied at once. The slow rebuild waits for a pause, so that many deletions share one.
    """
    if context.database.is_sqlite:
        session.execute(delete(Erasure).where(Erasure.name == OLD_ROWS))
        ask_later(context, session, OLD_ROWS, RETRY_SECONDS)
        session.info.setdefault(AFTER_COMMIT, []).append(partial(_try_to_empty_log, context))


def erase_overdue(context: Context) -> None:
    context.media.clear_scratch()
    now = context.clock()
    with context.read() as session:
        overdue = session.scalars(select(Erasure).where(Erasure.due_at <= now).limit(AT_ONCE)).all()
    if overdue:
        with context.write() as session:
            taken = update(Erasure).where(Erasure.id.in_([erasure.id for erasure in overdue]))
            session.execute(taken.values(due_at=now + RETRY_SECONDS, overdue=True))
    for erasure in overdue:
        _erase(context, erasure)


def _try_to_empty_log(context: Context) -> None:
    with suppress(SQLAlchemyError):
        context.database.empty_log()


def _erase(context: Context, erasure: Erasure) -> None:
    try:
        with context.read() as session:
            if session.scalar(select(exists().where(BackupHold.until > context.clock()))):
                return
        if erasure.name != OLD_ROWS:
            context.media.delete(erasure.name)
        # A backup may have brought the wish to PostgreSQL.
        elif context.database.is_sqlite and not context.database.empty_log(rebuild=True):
            return
        with context.write() as session:
            session.execute(delete(Erasure).where(Erasure.id == erasure.id))
    except (Unavailable, SQLAlchemyError, OSError) as error:
        log.warning("could not erase %s (%s); the sweep will", erasure.name, error.__cause__ or error)
