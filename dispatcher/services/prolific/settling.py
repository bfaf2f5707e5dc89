"""The end of a study. The caller holds the project's lock."""

from sqlalchemy.orm import Session

from dispatcher.services import jobs, milestones, places, stints
from dispatcher.services.prolific import bonuses, questions, steering, submissions
from dispatcher.store.tables import Connector, JobKind, Project, StintState, Study, StudyState

QUIET_SECONDS = 120
"""Several listings, in case one of them missed a row."""


def close_if_done(session: Session, project: Project, study: Study, now: float) -> None:
    if not _is_done(session, project, study):
        study.quiet_since = None
    elif study.quiet_since is None:
        study.quiet_since = now
    elif now >= study.quiet_since + QUIET_SECONDS:
        close(session, project, study, now)


def close(session: Session, project: Project, study: Study, now: float) -> None:
    """Give the project back its budget, its open link and its pay sheets."""
    for submission, stint in submissions.with_stints(session, study):
        questions.drop(submission)
        if stint:
            stints.abandon(session, project, stint, "left", now)
    # So that those who came by it can still open their page.
    project.former_join_codes = [*project.former_join_codes, study.join_code]
    study.state, study.trouble = StudyState.SETTLED, None
    detach(session, project, study, now)


def detach(session: Session, project: Project, study: Study, now: float) -> None:
    """Take from the project all that a study put on it: the connector, the held places, the fee and the polling."""
    connector = session.get_one(Connector, project.id)
    places.promise(project, connector, 0)
    session.delete(connector)
    session.flush()
    project.study_fee_percent = None
    jobs.forget(session, JobKind.FOLLOW_STUDY, study.id)
    milestones.review(session, project, now)


def _is_done(session: Session, project: Project, study: Study) -> bool:
    if study.state != StudyState.STOPPED or study.prolific_status not in steering.ENDED:
        return False
    return all(
        row.status in submissions.DECIDED and not row.question and not (stint and stint.state == StintState.OPEN)
        for row, stint in submissions.with_stints(session, study)
    ) and not (bonuses.under_way(session, study) or bonuses.owing(session, project, study))
