"""How much of the budget goes to random samples, and when their estimate stops the spending."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dispatcher.quality import evidence
from dispatcher.services import records
from dispatcher.store.tables import Project, Recording, Worker

SAMPLE_SHARE = 0.03
SAMPLES_TO_STOP = 10
# A recording counts as sampled after so many words, in three places, or a third of a shorter one.
WORDS_TO_SAMPLE, WORDS_PER_SAMPLE = 30, 10
LEAST_CHECKED_SHARE = 0.7
UNPROVEN_AFTER_ANSWERS, SURE_WORDS_TO_PROVE = 12, 20


def still_wanted(recording: Recording, samples: Sequence[NDArray[np.bool_]]) -> int:
    """How many more a recording needs before its estimate can count towards a target.

    Each sample says of its words whether they are checked. Where many are not, the estimate has taken a side in a
    dispute between the draft and its listeners.
    """
    words, checked = sum(map(len, samples)), sum(int(sample.sum()) for sample in samples)
    missing = math.ceil((min(WORDS_TO_SAMPLE, recording.words / 3) - words) / WORDS_PER_SAMPLE)
    return max(missing, int(checked < LEAST_CHECKED_SHARE * words))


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
