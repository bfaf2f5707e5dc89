"""The link that brings a platform's worker, and the code or redirect that sends them back."""

import re
import secrets
from urllib.parse import quote, urlsplit

from dispatcher.errors import Invalid
from dispatcher.platforms.presets import Preset

# No vowels and no digits: a code is never a word, a number in a spreadsheet, or misread as 0 for O.
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
CODE_LENGTH = 10
PLACEHOLDER = re.compile(r"\{(code|id|submission)\}")


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


def entry_link(join_url: str, preset: Preset, id_parameter: str, submission_parameter: str | None) -> str:
    """What the requester gives to the platform."""
    pairs = (id_parameter, preset.id_macro), (submission_parameter, preset.submission_macro)
    query = "&".join(f"{name}={macro}" for name, macro in pairs if name and macro)
    return f"{join_url}?{query}" if query else join_url


def check_redirect(template: str) -> None:
    try:
        parts = urlsplit(template)
    except ValueError:
        parts = urlsplit("")
    # Browsers read a backslash as a slash and drop some spaces, so they would see another address than this check.
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[\s\\\x00-\x1f]", template):
        raise Invalid("the redirect must be a whole http or https address, with no spaces", "redirect_url")
    if "{" in parts.netloc:
        raise Invalid("the redirect's host cannot hold a placeholder", "redirect_url")
    if re.search("[{}]", PLACEHOLDER.sub("", template)):
        raise Invalid("the redirect's placeholders can be {code}, {id} and {submission}", "redirect_url")


def redirect(template: str, **values: str | None) -> str:
    return PLACEHOLDER.sub(lambda found: quote(values[found[1]] or "", safe=""), template)
