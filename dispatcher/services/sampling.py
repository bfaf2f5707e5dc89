"""How much of the budget goes to random samples, and when their estimate stops the spending."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from dispatcher.quality import evidence
from dispatcher.services import records
from dispatcher.store.tables import Project, Recording, Worker

SAMPLE_SHARE = 0.03
SAMPLES_TO_STOP = 10
# A recording counts as sampled after so many words, in three places, or a third of a shorter one.
WORDS_TO_SAMPLE, WORDS_PER_SAMPLE = 30, 10
MOST_DISPUTED_IN_ONE, MOST_DISPUTED_IN_ALL = 0.25, 0.1
UNPROVEN_AFTER_ANSWERS, SURE_WORDS_TO_PROVE = 12, 20


def still_wanted(recording: Recording, sampled_words: int) -> int:
    """How many more samples a recording needs before its estimate can count towards a target."""
    return max(math.ceil((min(WORDS_TO_SAMPLE, recording.words / 3) - sampled_words) / WORDS_PER_SAMPLE), 0)


def in_dispute(checked: Mapping[str, NDArray[np.bool_]]) -> set[str]:
    """The recordings for which the estimate has taken a side between the draft and its listeners.

    `checked` says of each one's sampled words whether they are.
    """
    every = np.concatenate([np.zeros(0, bool), *checked.values()])
    most = MOST_DISPUTED_IN_ALL if np.sum(~every) > MOST_DISPUTED_IN_ALL * len(every) else MOST_DISPUTED_IN_ONE
    return {key for key, words in checked.items() if np.sum(~words) > most * len(words)}


def is_needed(project: Project, worker: Worker) -> bool:
    """Whether this worker's next batch must begin with a sample. A project with a target needs its estimate early."""
    if project.target_error_rate is not None and not _is_sampled(project):
        return True
    # In a poor draft every planned word is doubtful, and only sure words show how much a worker spoils.
    return (
        project.quality_checks
        and worker.answers >= UNPROVEN_AFTER_ANSWERS
        and evidence.sure_words(records.tally_of(worker)) < SURE_WORDS_TO_PROVE
    )


def is_all_that_is_awaited(project: Project) -> bool:
    return _meets_target(project) and not _is_sampled(project)


def target_is_reached(project: Project) -> bool:
    """By the recordings that are ready."""
    return _meets_target(project) and _is_sampled(project)


def _is_sampled(project: Project) -> bool:
    return project.samples >= SAMPLES_TO_STOP and not project.unconfirmed


def _meets_target(project: Project) -> bool:
    if project.target_error_rate is None or project.error_rate is None:
        return False
    return project.error_rate <= project.target_error_rate
