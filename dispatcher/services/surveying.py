"""The errors that are expected in each slot of a project, and the estimates of what remains in its transcripts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from dispatcher.planning import error_model, remaining
from dispatcher.planning.error_model import Checked, Described
from dispatcher.planning.pieces import Purpose, indices_between
from dispatcher.quality import weighing
from dispatcher.quality.answers import Heard
from dispatcher.screening.gross_errors import Kind
from dispatcher.services import assessing, drafts, mending, records, sampling, summaries
from dispatcher.services.assessing import Assessment
from dispatcher.store.tables import Project, Recording

RATES = "error_rate", "error_rate_low", "error_rate_high"


class Scores(NamedTuple):
    """A value for each slot of the project."""

    prior: NDArray[np.float16]
    doubt: NDArray[np.float16]
    """The errors expected in the draft, before and after learning."""
    removable: NDArray[np.float16]
    """The errors that buying the slot now could remove. Where nobody has listened yet, that is `doubt`."""
    heard: NDArray[np.bool_]


@dataclass(frozen=True)
class Summary:
    """Of one recording."""

    columns: dict[str, Any]
    expected: remaining.Expected
    spoken_words: float
    samples: int
    sampled_words: NDArray[np.bool_]
    """Whether each is checked."""
    urgent_slots: list[int]
    """Of gross errors that nobody has tried, or that still lack words."""


@dataclass(frozen=True)
class Survey:
    scores: Scores
    error_rates: list[float | None]
    """The project's estimate, and the ends of its interval."""
    recordings: Mapping[str, Summary]
    disputed: Collection[str]
    """The recordings whose samples are in dispute."""


def survey(
    session: Session,
    project: Project,
    recordings: Sequence[Recording],
    described: Mapping[str, Described],
    assessment: Assessment,
) -> Survey:
    hidden = assessment.change_set.hidden
    known = {key: found.with_hidden_errors(hidden[key]) if key in hidden else found for key, found in described.items()}
    answered = {key: _checked(known[key], assessment, own) for key in known if (own := _ordinary(assessment, key))}
    learned = error_model.learn(list(answered.values())) if answered else None

    prior, doubt, removable = np.zeros((3, project.slots), np.float16)
    scores, found = Scores(prior, doubt, removable, np.zeros(project.slots, bool)), {}
    for recording in recordings:
        errors = error_model.predict(known[recording.id], learned)
        prior[recording.first_slot :][: len(errors)] = described[recording.id].prior_errors()
        found[recording.id] = _summary(session, recording, errors, answered.get(recording.id), assessment, scores)

    errors_seen = sum(float(checked.errors @ checked.weight) for checked in answered.values())
    whole, each = remaining.estimate([summary.expected for summary in found.values()], errors_seen)
    for summary, left in zip(found.values(), each, strict=True):
        summary.columns.update(zip(RATES, _rates(left, summary.spoken_words), strict=True))
    disputed = sampling.in_dispute({key: summary.sampled_words for key, summary in found.items()})
    return Survey(scores, _rates(whole, sum(summary.spoken_words for summary in found.values())), found, disputed)


def _summary(
    session: Session,
    recording: Recording,
    errors: NDArray[np.float32],
    checked: Checked | None,
    assessment: Assessment,
    scores: Scores,
) -> Summary:
    """Also fills in its `scores`, from the `errors` that are expected in its draft."""
    slots, answers = (
        slice(recording.first_slot, recording.first_slot + len(errors)),
        _ordinary(assessment, recording.id),
    )
    left, scores.removable[slots] = assessing.after_listening(assessment, recording, errors)
    scores.doubt[slots] = errors
    in_samples = found_in_samples = 0.0
    if checked:
        scores.heard[slots][checked.slots] = True
        is_sample = [answer.reason == Purpose.SAMPLE.label for answer in answers]
        weight = checked.weight * np.repeat(is_sample, [answer.end_slot - answer.first_slot for answer in answers])
        in_samples, found_in_samples = float(errors[checked.slots] @ weight), float(checked.errors @ weight)

    states = mending.states(recording, drafts.gross_errors(session, recording), assessment)
    for state in states:
        # Nothing that the error model expects there is counted a second time.
        covers = slice(2 * state.error.first_word, max(2 * state.error.end_word, 2 * state.error.first_word + 1))
        left[covers] *= state.error.kind == Kind.NOT_IN_AUDIO
        scores.removable[slots][covers] = 0
        scores.prior[state.slots] = scores.doubt[state.slots] = state.errors_per_slot
        scores.removable[state.slots] = state.errors_per_slot * state.to_hear

    words = assessment.covered[recording.id].words
    samples = [
        words[answer.first_slot // 2 : answer.end_slot // 2]
        for answer in answers
        if answer.reason == Purpose.SAMPLE.label and not assessment.change_set.workers[answer.worker_id].stopped
    ]
    return Summary(
        summaries.columns(recording, drafts.load(session, recording.id), states, assessment),
        remaining.Expected(float(left.sum()), sum(state.left for state in states), in_samples, found_in_samples),
        summaries.spoken_words(recording, states),
        len(samples),
        np.concatenate([words[:0], *samples]),
        [slot for s in states if s.is_untried or s.lacks_words for slot in s.slots[s.to_hear].tolist()],
    )


def _ordinary(assessment: Assessment, recording_id: str) -> list[Heard]:
    """An answer about a gross error says nothing of the words around it."""
    answers = assessment.change_set.answers.get(recording_id, ())
    return [answer for answer in answers if answer.reason != Purpose.GROSS_ERROR.label]


def _checked(recording: Described, assessment: Assessment, answers: Sequence[Heard]) -> Checked:
    """A recording's answers, each believed as far as its worker is."""
    errors, weights, hidden = [], [], assessment.change_set.hidden.get(answers[0].recording_id)
    for answer in answers:
        record, said = assessment.by_worker[answer.worker_id], answer.slot_errors
        doubt = np.maximum(answer.doubt, hidden) if hidden else answer.doubt
        errors.append(said if record.trusted else weighing.errors_believed(said, doubt, records.skill(record)))
        weights.append(1.0 if record.trusted else record.worth)
    first, end = np.array([(answer.first_slot, answer.end_slot) for answer in answers]).T
    return Checked(
        recording, indices_between(first, end), np.concatenate(errors, dtype=float), np.repeat(weights, end - first)
    )


def _rates(errors: remaining.Remaining, words: float) -> list[float | None]:
    return [round(min(count / words, 1.0), 5) if words else None for count in errors]
