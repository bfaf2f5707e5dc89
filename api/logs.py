"""Logs on standard error: a JSON object a line, or plain text for a person at a terminal.

Join codes and personal links travel in paths, so a request is logged by its route and never by its URL.
"""

import logging
import re
import sys

import structlog
from structlog.typing import EventDict

OWN_LOGGERS = ("api", "workers", "dispatcher")
# The last defence, for what libraries and tracebacks say.
SECRETS = re.compile(
    r"""(?<=/join/)[\w-]+         # a join code or a personal link
    | (?<=while\ serving\ ).*     # waitress names the path
    | (?<=[Bb]earer\ )[^\s'"]+
    | (?<=://)[^/\s]*(?=@)        # a user and password in a URL
    | \b[0-9a-f]{48}\b            # a token
    """,
    re.VERBOSE,
)


def configure(level: str) -> None:
    """`level` is for Earmark's own loggers. Libraries stay at warnings: below that, some log whole URLs."""
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.processors.TimeStamper("iso", key="time"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(["method", "route", "status", "seconds", "client", "job", "key"]),
            ],
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                _without_secrets,
                renderer,
            ],
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in OWN_LOGGERS:
        logging.getLogger(name).setLevel(level.upper())


def _without_secrets(_logger: object, _method: str, event: EventDict) -> EventDict:
    return {key: SECRETS.sub("***", value) if isinstance(value, str) else value for key, value in event.items()}
