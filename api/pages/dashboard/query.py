"""What the pages read from the address. A value that makes no sense counts as not given."""

import math

from flask import request

from dispatcher.transcripts import tokens

LAST_PAGE = 10**6
LONGEST_TEXT = 255


def page() -> int:
    return min(max(request.args.get("page", 1, int), 1), LAST_PAGE)


def text(name: str) -> str:
    return tokens.clean(request.args.get(name, "")).strip()[:LONGEST_TEXT]


def seconds(name: str) -> float | None:
    value = request.args.get(name, math.nan, float)
    return value if 0 <= value < math.inf else None
