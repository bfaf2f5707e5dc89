"""Annotations in a transcript, such as [name removed], (laughs) or XXX. Nobody said them, so they teach nothing."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

# Japanese and Chinese quotation marks are brackets to Unicode, and what they enclose is speech.
_OPENING, _CLOSING = r"[[\p{Ps}<]--[「『„‚〝]]", r"[[\p{Pe}>]--[」』〞〟]]"
_BRACKETED = rf"{_OPENING}.{{0,200}}?{_CLOSING}"
_BLANKED_OUT = r"\*[^*]{1,60}\*|[*#_]{2,}|[█■●○〇×]+|\b[xX]{3,}\b|\b(?:REDACTED|REMOVED)\b"
_ANNOTATION = regex.compile(f"(?V1){_BRACKETED}|{_BLANKED_OUT}")


def has_any(text: str) -> bool:
    return bool(_ANNOTATION.search(text))


def among(words: Sequence[str]) -> NDArray[np.bool_]:
    """For each word, whether any of it is part of an annotation."""
    flags = np.zeros(len(words), bool)
    starts = np.cumsum([0, *(len(word) + 1 for word in words)])
    for found in _ANNOTATION.finditer(" ".join(words)):
        first, end = np.searchsorted(starts, (found.start() + 1, found.end()))
        flags[first - 1 : end] = True
    return flags
