"""What a recording's withheld and skipped ranges hold, so that the requester can see that they are the right ones."""

from typing import NamedTuple

import numpy as np

from dispatcher.services import corrections
from dispatcher.services.context import Context
from dispatcher.store.tables import Recording
from dispatcher.transcripts import redacting, tokens
from dispatcher.transcripts.transcript import shifted

KINDS = "withheld", "skipped"
EDGE_WORDS = 4


class Range(NamedTuple):
    kind: str
    start: float
    end: float
    words: int
    excerpt: str
    """Its first and last words."""


def of(context: Context, recording: Recording) -> list[Range]:
    if not recording.unasked:
        return []
    text, found = shifted(corrections.transcript(context, recording), recording.offset_seconds), []
    for kind in KINDS:
        for start, end in getattr(recording, kind):
            inside = np.flatnonzero(redacting.hidden_words([(start, end)], text))
            edges = [inside] if len(inside) <= 2 * EDGE_WORDS else [inside[:EDGE_WORDS], inside[-EDGE_WORDS:]]
            parts = (tokens.join([text.words[i] for i in own], text.joined[own].tolist()) for own in edges)
            found.append(Range(kind, start, end, len(inside), " … ".join(parts)))
    return found
