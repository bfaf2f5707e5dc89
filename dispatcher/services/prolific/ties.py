"""What the other services need to know of a project's study. The caller holds the project's lock, or only reads."""

from decimal import Decimal

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict
from dispatcher.services import jobs
from dispatcher.store.tables import JobKind, Project, Study, StudyState, Submission, Worker

UNPUBLISHED = StudyState.CREATING, StudyState.DRAFT


def unsettled(session: Session, project_id: str) -> Study | None:
    return session.scalar(select(Study).where(Study.project_id == project_id, Study.state != StudyState.SETTLED))


def behind_link(session: Session, code: str) -> Study | None:
    return session.scalar(select(Study).where(Study.join_code == code, Study.state != StudyState.SETTLED))


def wake(session: Session, project: Project, now: float) -> None:
    """Something has happened that may call for pausing, resuming or stopping."""
    if study := unsettled(session, project.id):
        jobs.ask_errand(session, JobKind.FOLLOW_STUDY, study.id, now)


def before_deleting(session: Session, project: Project) -> None:
    if unsettled(session, project.id):
        raise Conflict("its Prolific study is not settled; stop the study, and wait until everybody has been paid")


def fee_percent(session: Session, project: Project, worker: Worker) -> Decimal:
    """Prolific's for somebody whom the study pays, and the project's own for anybody else."""
    if project.study_fee_percent is not None and pays(session, worker):
        return project.study_fee_percent
    return project.fee_percent


def pays(session: Session, worker: Worker) -> bool:
    if not (study := unsettled(session, worker.project_id)):
        return False
    theirs = Submission.study_id == study.id, Submission.participant_id == worker.external_id
    return session.scalar(select(Submission.id).where(*theirs, ~Submission.left_unpaid).limit(1)) is not None
