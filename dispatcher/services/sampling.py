"""How much of the budget goes to random samples, and when their estimate stops the spending."""

from dispatcher.quality import evidence
from dispatcher.services import records
from dispatcher.store.tables import Project, Worker

SAMPLE_SHARE = 0.03
SAMPLES_TO_STOP = 10
UNPROVEN_AFTER_ANSWERS, SURE_WORDS_TO_PROVE = 12, 20


def is_awaited(project: Project) -> bool:
    """A project with a target needs its estimate early."""
    return project.target_error_rate is not None and project.samples < SAMPLES_TO_STOP


def chance_of_sample(project: Project, worker: Worker, batch_seconds: float, sample_seconds: float) -> float:
    """That a batch holds a sample."""
    if is_awaited(project):
        return 1.0
    # In a poor draft every planned word is doubtful, and only sure words show how much a worker spoils.
    if (
        project.quality_checks
        and worker.answers >= UNPROVEN_AFTER_ANSWERS
        and evidence.sure_words(records.tally_of(worker)) < SURE_WORDS_TO_PROVE
    ):
        return 1.0
    return SAMPLE_SHARE * batch_seconds / sample_seconds


def target_is_reached(project: Project) -> bool:
    if project.target_error_rate is None or project.error_rate is None:
        return False
    return project.samples >= SAMPLES_TO_STOP and project.error_rate <= project.target_error_rate
