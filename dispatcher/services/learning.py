"""Fitting a project's error model to its answers, and scoring every slot with it."""

import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.planning import error_model, remaining
from dispatcher.planning.error_model import Checked, Described
from dispatcher.planning.pieces import Purpose, indices_between
from dispatcher.quality import weighing
from dispatcher.services import assessing, describing, drafts, plan_store, records
from dispatcher.services.assessing import Assessment
from dispatcher.store.tables import Adaptation, Draft, Project, Recording, RecordingState

CACHED_WORDS = 1_500_000


@dataclass(frozen=True, eq=False)
class Survey:
    """The arrays have a value for each slot of the project."""

    prior: NDArray[np.float16]
    doubt: NDArray[np.float16]
    """The errors expected in the draft."""
    removable: NDArray[np.float16]
    """The errors that buying the slot now could remove. Where nobody has listened yet, that is `doubt`."""
    heard: NDArray[np.bool_]
    remaining: remaining.Remaining
    samples: int


def ready(session: Session, project: Project) -> list[Recording]:
    query = select(Recording).where(
        Recording.project_id == project.id,
        Recording.state == RecordingState.READY,
        Recording.first_slot < project.slots,
    )
    return list(session.scalars(query.order_by(Recording.first_slot)))


def adaptations(session: Session, project: Project) -> dict[str, plan_store.Arrays]:
    """By recording, for those that have been adapted."""
    query = select(Adaptation.recording_id, Adaptation.basis).join(Recording).where(Recording.project_id == project.id)
    rows = session.execute(query).all()
    return {key: arrays for key, basis in rows if basis and (arrays := _adaptation(session, key, basis))}


def with_hints(
    session: Session, recordings: Sequence[Recording], adapted: Mapping[str, plan_store.Arrays]
) -> dict[str, Described]:
    found = {recording.id: described(session, recording) for recording in recordings}
    for key in found.keys() & adapted.keys():
        found[key] = replace(found[key], prior_score=found[key].prior_score + adapted[key]["hints"])
    return found


def survey(
    project: Project, recordings: Sequence[Recording], described: Mapping[str, Described], assessment: Assessment
) -> Survey:
    answered = {
        key: _checked(described[key], assessment, key) for key in assessment.hearing.answers if key in described
    }
    learned = error_model.learn([checked for checked, _ in answered.values()]) if answered else None

    prior, doubt, removable = np.zeros((3, project.slots), np.float16)
    heard = np.zeros(project.slots, bool)
    left = errors_seen = sample_expected = sample_errors = 0.0
    for recording in recordings:
        own = error_model.predict(described[recording.id], learned)
        slots = slice(recording.first_slot, recording.first_slot + len(own))
        prior[slots], doubt[slots] = described[recording.id].prior_errors(), own
        own_left, removable[slots] = assessing.after_listening(assessment, recording, own)
        left += float(own_left.sum())
        if recording.id in answered:
            checked, sampled = answered[recording.id]
            heard[slots][checked.slots] = True
            errors_seen += float(checked.errors @ checked.weight)
            sample_expected += float(own[checked.slots] @ (checked.weight * sampled))
            sample_errors += float(checked.errors @ (checked.weight * sampled))
    samples = sum(
        answer.reason == Purpose.SAMPLE.label and not assessment.hearing.workers[answer.worker_id].stopped
        for answers in assessment.hearing.answers.values()
        for answer in answers
    )
    return Survey(
        prior, doubt, removable, heard, remaining.estimate(left, errors_seen, sample_expected, sample_errors), samples
    )


def prior_doubt(described: Collection[Described]) -> float:
    """The share of the drafts' words that are expected to be wrong, before anything is learned."""
    wrong = sum(float(recording.prior_errors()[1::2].sum()) for recording in described)
    return wrong / max(sum(len(recording.room) // 2 for recording in described), 1)


def _checked(recording: Described, assessment: Assessment, recording_id: str) -> tuple[Checked, NDArray[np.bool_]]:
    """A recording's answers, each believed as far as its worker is, and which of their slots are samples."""
    answers, errors, weights = assessment.hearing.answers[recording_id], [], []
    for answer in answers:
        record = assessment.by_worker[answer.worker_id]
        errors.append(
            answer.slot_errors
            if record.trusted
            else weighing.errors_believed(answer.slot_errors, answer.doubt, records.skill(record))
        )
        weights.append(1.0 if record.trusted else record.worth)
    first, end = np.array([(answer.first_slot, answer.end_slot) for answer in answers]).T
    checked = Checked(
        recording, indices_between(first, end), np.concatenate(errors, dtype=float), np.repeat(weights, end - first)
    )
    return checked, np.repeat([answer.reason == Purpose.SAMPLE.label for answer in answers], end - first)


@cached(
    LRUCache(CACHED_WORDS, getsizeof=lambda described: len(described.key)),
    key=lambda _, recording: (recording.id, recording.has_audio, recording.draft_version),
    lock=threading.Lock(),
)
def described(session: Session, recording: Recording) -> Described:
    """By its draft alone."""
    voiced = session.scalar(select(Draft.voiced).where(Draft.recording_id == recording.id))
    words = describing.words_of(drafts.load(session, recording.id), recording.language, recording.seconds, voiced)
    return error_model.describe(words, recording.first_slot)


@cached(
    LRUCache(CACHED_WORDS, getsizeof=lambda arrays: len(arrays.get("hints", ())) // 2 + 1),
    key=lambda _, recording_id, basis: (recording_id, basis),
    lock=threading.Lock(),
)
def _adaptation(session: Session, recording_id: str, basis: str) -> plan_store.Arrays:
    stored = session.scalar(select(Adaptation.arrays).where(Adaptation.recording_id == recording_id))
    return plan_store.unpacked(stored) if stored else {}
