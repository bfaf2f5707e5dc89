"""Refusals that a user can act on. Every way in shows their message as it stands."""


class EarmarkError(Exception):
    """A request that cannot be met. `field` names the input at fault, where there is one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Invalid(EarmarkError):
    """The input is wrong in itself."""


class TooLarge(Invalid):
    """The input is past a stated limit."""


class NotFound(EarmarkError):
    """The thing does not exist, or belongs to somebody else: callers cannot tell which."""


class Conflict(EarmarkError):
    """The input is fine, but not in the present state."""


class Unauthorized(EarmarkError):
    """The token is missing, unknown or of the wrong kind."""


class Unavailable(EarmarkError):
    """Something that Earmark depends on is down. The same request may work later."""
