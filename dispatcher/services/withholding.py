"""A recording's withheld and skipped ranges: keeping their slots out of every plan, and telling what they hide."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy.orm import Session

from dispatcher.planning.pieces import slot_edges
from dispatcher.services import claims
from dispatcher.store.tables import Project, Recording
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.redacting import hidden_words
from dispatcher.transcripts.transcript import Transcript


def take(session: Session, project: Project, recording: Recording, draft: Transcript) -> None:
    claims.take(session, project, _spans(recording, draft))


def release(session: Session, project: Project, recording: Recording, draft: Transcript) -> None:
    claims.release(session, project, _spans(recording, draft))


def moved(withheld: Iterable[Sequence[float]], seconds: float) -> list[list[float]]:
    """For a draft that moves by so much. A range may have been chosen by ear or by its words, so both stay hidden."""
    ranges = [(start, end) for start, end in withheld]
    ranges += [(round(max(start + seconds, 0), 3), round(end + seconds, 3)) for start, end in ranges if end > -seconds]
    joined: list[list[float]] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return joined


def hides(recording: Recording, draft: Transcript, change: Change) -> bool:
    """Whether any of a change's words may be withheld. Added ones can lie anywhere between the words beside them."""
    if change.start is not None and change.end is not None:
        return recording.withholds(change.start + recording.offset_seconds, change.end + recording.offset_seconds)
    if not recording.withheld:
        return False
    words = slice(max((change.first_slot - 1) // 2, 0), (change.end_slot + 1) // 2)
    since = draft.audible_start[words].min() if change.first_slot else 0.0
    return recording.withholds(since, draft.audible_end[words].max())


def on_own_clock(recording: Recording) -> list[tuple[float, float]]:
    """The withheld ranges in the draft's times, which downloads keep."""
    return [(start - recording.offset_seconds, end - recording.offset_seconds) for start, end in recording.withheld]


def still_covering(recording: Recording, old: Transcript, new: Transcript) -> Transcript:
    """The same words with new times, in which no word that was withheld has slipped out of its range."""
    hidden = hidden_words(recording.withheld, old)
    return replace(
        new,
        audible_start=np.where(hidden, np.fmin(old.audible_start, new.audible_start), new.audible_start),
        audible_end=np.where(hidden, np.fmax(old.audible_end, new.audible_end), new.audible_end),
    )


def _spans(recording: Recording, draft: Transcript) -> Iterator[claims.Span]:
    slot_start, slot_end = slot_edges(draft.audible_start, draft.audible_end, np.inf)
    for start, end in recording.unasked:
        inside = np.flatnonzero((slot_start < end) & (slot_end > start)) + recording.first_slot
        if len(inside):
            yield inside[0], inside[-1] + 1
