"""Telling a store that is down or full, where the same work can succeed later, from a mistake."""

import errno

from sqlalchemy import exc

from dispatcher.errors import Unavailable

FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
POSTGRES_DISK_FULL, POSTGRES_READ_ONLY = "53100", "25006"


def is_outage(error: BaseException) -> bool:
    return (
        isinstance(error, Unavailable | exc.OperationalError | exc.InterfaceError | exc.TimeoutError)
        # As a standby is, during a failover.
        or _code(error) == POSTGRES_READ_ONLY
        or is_full_disk(error)
    )


def is_full_disk(error: BaseException) -> bool:
    return (isinstance(error, OSError) and error.errno in FULL_DISK) or _code(error) in (
        POSTGRES_DISK_FULL,
        "SQLITE_FULL",
    )


def cause_of(error: BaseException) -> BaseException:
    """What to name in a line of the log: the driver's or the store's own error, without the SQL."""
    # Not always `__cause__`, which after a child process is the text of a whole traceback.
    return (error.__cause__ if isinstance(error, Unavailable) else getattr(error, "orig", None)) or error


def may_have_committed(error: BaseException) -> bool:
    """When the connection breaks at a commit, nobody here knows which way it went."""
    return isinstance(error, exc.DBAPIError) and error.connection_invalidated


def _code(error: BaseException) -> str | None:
    cause = getattr(error, "orig", None)
    return getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None)
