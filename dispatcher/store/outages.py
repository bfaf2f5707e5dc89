"""Telling a store that is down or full, where the same work can succeed later, from a mistake."""

import errno
import sqlite3

from sqlalchemy import exc

from dispatcher.errors import Unavailable

FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
POSTGRES_DISK_FULL = "53100"
# SQLSTATEs, or the two characters that name a class of them.
POSTGRES_OUTAGES = (
    "08",  # The connection failed.
    "25006",  # The server is read-only, as a standby is during a failover.
    "28",  # The server refuses the login.
    "40001",  # The transaction lost to another, or to a standby's recovery.
    "40P01",  # The transaction was ended to break a deadlock.
    "53",  # The server is out of disk, memory or connections.
    "55P03",  # The wait for a lock timed out.
    "57",  # An operator cancelled the statement, or the server is starting or stopping.
    "58",  # The server cannot read or write its files.
)
SQLITE_OUTAGES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
)


def is_outage(error: BaseException) -> bool:
    if not isinstance(error, exc.DBAPIError):
        return isinstance(error, Unavailable | exc.TimeoutError) or is_full_disk(error)
    # The code decides, because both drivers also raise OperationalError for mistakes, such as a missing column.
    if error.connection_invalidated or _sqlite_code(error) in SQLITE_OUTAGES:
        return True
    if state := _sqlstate(error):
        return state.startswith(POSTGRES_OUTAGES)
    # psycopg has no code for a connection that it could not make.
    return isinstance(error, exc.OperationalError) and hasattr(error.orig, "sqlstate") and error.statement is None


def is_full_disk(error: BaseException) -> bool:
    if isinstance(error, exc.DBAPIError):
        return _sqlstate(error) == POSTGRES_DISK_FULL or _sqlite_code(error) == sqlite3.SQLITE_FULL
    return isinstance(error, OSError) and error.errno in FULL_DISK


def cause_of(error: BaseException) -> BaseException:
    """What to name in a line of the log: the driver's or the store's own error, without the SQL."""
    # Not always `__cause__`, which after a child process is the text of a whole traceback.
    return (error.__cause__ if isinstance(error, Unavailable) else getattr(error, "orig", None)) or error


def may_have_committed(error: BaseException) -> bool:
    """When the connection breaks at a commit, nobody here knows which way it went."""
    return isinstance(error, exc.DBAPIError) and error.connection_invalidated


def _sqlstate(error: exc.DBAPIError) -> str | None:
    return getattr(error.orig, "sqlstate", None)


def _sqlite_code(error: exc.DBAPIError) -> int:
    """The primary code, which is the low byte of an extended one such as SQLITE_IOERR_WRITE."""
    return getattr(error.orig, "sqlite_errorcode", sqlite3.SQLITE_OK) & 0xFF
