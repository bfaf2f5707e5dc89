"""Fitting a project's error model to its answers, and scoring every slot with it."""

import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.planning import error_model, remaining
from dispatcher.planning.error_model import Checked, Described
from dispatcher.planning.pieces import Purpose, indices_between
from dispatcher.quality import weighing
from dispatcher.screening.gross_errors import Kind
from dispatcher.services import assessing, describing, drafts, mending, plan_store, records, sampling, summaries
from dispatcher.services.assessing import Assessment
from dispatcher.services.opinions import AnyRow
from dispatcher.store.tables import Adaptation, Project, Recording, RecordingState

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
    error_rates: list[float | None]
    """The estimate, and the ends of its interval."""
    samples: int
    recordings: Mapping[str, "Summary"]
    disputed: Collection[str]
    """The recordings whose samples are in dispute."""


@dataclass(frozen=True)
class Summary:
    """Of one recording."""

    columns: dict[str, Any]
    samples_wanted: int
    urgent_slots: list[int]
    """Of gross errors that nobody has tried, or that still lack words."""


def ready(session: Session, project: Project) -> list[Recording]:
    query = select(Recording).where(
        Recording.project_id == project.id,
        Recording.state == RecordingState.READY,
        Recording.first_slot < project.slots,
        Recording.screened_in <= project.generation,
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
    session: Session,
    project: Project,
    recordings: Sequence[Recording],
    described: Mapping[str, Described],
    assessment: Assessment,
) -> Survey:
    # A gross error says nothing of the words around it.
    ordinary = {
        key: [
            answer for answer in assessment.hearing.answers.get(key, ()) if answer.reason != Purpose.GROSS_ERROR.label
        ]
        for key in described
    }
    hidden = assessment.hearing.hidden
    known = {key: found.with_hidden_errors(hidden[key]) if key in hidden else found for key, found in described.items()}
    answered = {key: _checked(known[key], assessment, answers) for key, answers in ordinary.items() if answers}
    learned = error_model.learn([checked for checked, _ in answered.values()]) if answered else None

    prior, doubt, removable, left = np.zeros((4, project.slots), np.float16)
    heard = np.zeros(project.slots, bool)
    errors_seen, samples, expected, words, found, sampled_words = 0.0, 0, [], [], {}, {}
    for recording in recordings:
        own = error_model.predict(known[recording.id], learned)
        slots = slice(recording.first_slot, recording.first_slot + len(own))
        prior[slots], doubt[slots] = described[recording.id].prior_errors(), own
        left[slots], removable[slots] = assessing.after_listening(assessment, recording, own)
        in_samples = found_in_samples = 0.0
        if recording.id in answered:
            checked, sampled = answered[recording.id]
            heard[slots][checked.slots] = True
            errors_seen += float(checked.errors @ checked.weight)
            in_samples = float(own[checked.slots] @ (checked.weight * sampled))
            found_in_samples = float(checked.errors @ (checked.weight * sampled))
        states = mending.states(recording, drafts.gross_errors(session, recording), assessment)
        for state in states:
            # Nothing that the error model expects there is counted a second time.
            covers = slice(2 * state.error.first_word, max(2 * state.error.end_word, 2 * state.error.first_word + 1))
            left[slots][covers] *= state.error.kind == Kind.NOT_IN_AUDIO
            removable[slots][covers] = 0
            prior[state.slots] = doubt[state.slots] = state.errors_per_slot
            removable[state.slots] = state.errors_per_slot * state.to_hear
        gross = sum(state.left for state in states)
        expected.append(remaining.Expected(float(left[slots].sum(dtype=float)), gross, in_samples, found_in_samples))
        words.append(summaries.spoken_words(recording, states))

        own_samples = [
            assessment.covered[recording.id].words[answer.first_slot // 2 : answer.end_slot // 2]
            for answer in ordinary[recording.id]
            if answer.reason == Purpose.SAMPLE.label and not assessment.hearing.workers[answer.worker_id].stopped
        ]
        samples += len(own_samples)
        columns = summaries.columns(recording, drafts.load(session, recording.id), states, assessment)
        sampled_words[recording.id] = np.concatenate([np.zeros(0, bool), *own_samples])
        wanted = sampling.still_wanted(recording, len(sampled_words[recording.id]))
        urgent = [slot for s in states if s.is_untried or s.lacks_words for slot in s.slots[s.to_hear].tolist()]
        found[recording.id] = Summary(columns, wanted, urgent)

    whole, each = remaining.estimate(expected, errors_seen)
    for summary, errors, count in zip(found.values(), each, words, strict=True):
        summary.columns.update(
            zip(("error_rate", "error_rate_low", "error_rate_high"), _rates(errors, count), strict=True)
        )
    disputed = sampling.in_dispute(sampled_words)
    return Survey(prior, doubt, removable, heard, _rates(whole, sum(words)), samples, found, disputed)


def _rates(errors: remaining.Remaining, words: float) -> list[float | None]:
    return [round(min(count / words, 1.0), 5) if words else None for count in errors]


def prior_doubt(described: Collection[Described]) -> float:
    """The share of the drafts' words that are expected to be wrong, before anything is learned."""
    wrong = sum(float(recording.prior_errors()[1::2].sum()) for recording in described)
    return wrong / max(sum(len(recording.room) // 2 for recording in described), 1)


def _checked(
    recording: Described, assessment: Assessment, answers: Sequence[AnyRow]
) -> tuple[Checked, NDArray[np.bool_]]:
    """A recording's answers, each believed as far as its worker is, and which of their slots are samples."""
    errors, weights, hidden = [], [], assessment.hearing.hidden.get(answers[0].recording_id)
    for answer in answers:
        record = assessment.by_worker[answer.worker_id]
        doubt = np.maximum(answer.doubt, hidden) if hidden else answer.doubt
        said = answer.slot_errors
        errors.append(said if record.trusted else weighing.errors_believed(said, doubt, records.skill(record)))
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
    """By its draft and its audio alone."""
    draft, speech = drafts.load(session, recording.id), drafts.speech_in_step(session, recording)
    words = describing.words_of(draft, recording.language, recording.seconds, speech)
    return error_model.describe(words, recording.first_slot)


@cached(
    LRUCache(CACHED_WORDS, getsizeof=lambda arrays: len(arrays.get("hints", ())) // 2 + 1),
    key=lambda _, recording_id, basis: (recording_id, basis),
    lock=threading.Lock(),
)
def _adaptation(session: Session, recording_id: str, basis: str) -> plan_store.Arrays:
    stored = session.scalar(select(Adaptation.arrays).where(Adaptation.recording_id == recording_id))
    return plan_store.unpacked(stored) if stored else {}
