"""Fitting a project's error model to its answers, and scoring every slot with it."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import Row, select
from sqlalchemy.orm import Session

from dispatcher.planning import error_model, remaining
from dispatcher.planning.error_model import Checked, Described
from dispatcher.planning.pieces import Purpose, indices_between
from dispatcher.services import describing, drafts
from dispatcher.store.tables import Answer, Draft, Project, Recording, Segment

CACHED_WORDS = 1_500_000


@dataclass(frozen=True, eq=False)
class Survey:
    errors: NDArray[np.float32]
    """Expected in each slot of the project's drafts."""
    remaining: remaining.Remaining
    samples: int


def survey(session: Session, project: Project, recordings: Sequence[Recording]) -> Survey:
    described = {recording.id: _described(session, recording) for recording in recordings}
    answered = defaultdict(list)
    for row in session.execute(
        select(Segment.recording_id, Segment.first_slot, Segment.end_slot, Segment.reason, Answer.slot_errors)
        .join(Answer)
        .join(Recording)
        .where(Recording.project_id == project.id, ~Answer.replaced, ~Answer.unclear)
    ):
        answered[row.recording_id].append(row)
    checked = {key: _checked(described[key], rows) for key, rows in answered.items() if key in described}
    learned = error_model.learn(list(checked.values())) if checked else None

    errors = np.zeros(project.slots, np.float32)
    unchecked = sample_expected = sample_errors = 0.0
    samples = 0
    for recording in recordings:
        own = error_model.predict(described[recording.id], learned)
        errors[recording.first_slot : recording.first_slot + len(own)] = own
        unchecked += float(own.sum())
        if recording.id in checked:
            unchecked -= float(own[np.unique(checked[recording.id].slots)].sum())
        for row in answered[recording.id]:
            if row.reason == Purpose.SAMPLE.label:
                samples += 1
                sample_expected += float(own[row.first_slot : row.end_slot].sum())
                sample_errors += float(np.frombuffer(row.slot_errors, "<f2").sum())
    errors_seen = sum(float(part.errors @ part.weight) for part in checked.values())
    return Survey(
        errors, remaining.estimate(max(unchecked, 0), errors_seen, sample_expected, sample_errors), samples
    )


def _checked(recording: Described, rows: Sequence[Row[Any]]) -> Checked:
    slots = indices_between(
        np.array([row.first_slot for row in rows]), np.array([row.end_slot for row in rows])
    )
    errors = np.frombuffer(b"".join(row.slot_errors for row in rows), "<f2").astype(np.float64)
    return Checked(recording, slots, errors, np.ones(len(slots)))


@cached(
    LRUCache(CACHED_WORDS, getsizeof=lambda described: len(described.key)),
    key=lambda _, recording: (recording.id, recording.has_audio),
    lock=threading.Lock(),
)
def _described(session: Session, recording: Recording) -> Described:
    voiced = session.scalar(select(Draft.voiced).where(Draft.recording_id == recording.id))
    words = describing.words_of(
        drafts.load(session, recording.id), recording.language, recording.seconds, voiced
    )
    return error_model.describe(words, recording.first_slot)
