"""Keeping the slots of a recording's withheld ranges out of every plan."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from dispatcher.planning.pieces import slot_edges
from dispatcher.services import claims
from dispatcher.store.tables import Project, Recording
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


def hidden_words(withheld: Iterable[Sequence[float]], draft: Transcript) -> NDArray[np.bool_]:
    hidden = np.zeros(len(draft), bool)
    for start, end in withheld:
        hidden |= (draft.audible_start < end) & (draft.audible_end > start)
    return hidden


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
    for start, end in recording.withheld:
        inside = np.flatnonzero((slot_start < end) & (slot_end > start)) + recording.first_slot
        if len(inside):
            yield inside[0], inside[-1] + 1
