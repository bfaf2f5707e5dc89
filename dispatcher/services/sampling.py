"""How much of the budget goes to random samples, and when their estimate stops the spending."""

from dispatcher.store.tables import Project

SAMPLE_SHARE = 0.03
SAMPLES_TO_STOP = 10


def chance_of_sample(project: Project, batch_seconds: float, sample_seconds: float) -> float:
    """That a batch holds a sample. A project with a target needs its estimate early."""
    if project.target_error_rate is not None and project.samples < SAMPLES_TO_STOP:
        return 1.0
    return SAMPLE_SHARE * batch_seconds / sample_seconds


def target_is_reached(project: Project) -> bool:
    if project.target_error_rate is None or project.error_rate is None:
        return False
    return project.samples >= SAMPLES_TO_STOP and project.error_rate <= project.target_error_rate
