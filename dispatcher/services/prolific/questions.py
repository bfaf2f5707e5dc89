"""What Earmark will not decide alone. The caller holds the project's lock."""

from enum import StrEnum

from sqlalchemy.orm import Session

from dispatcher.services import events
from dispatcher.store.tables import Project, Submission


class Question(StrEnum):
    UNWORKED = "unworked"
    APPROVAL_REFUSED = "approval_refused"
    NOT_APPROVED = "not_approved"
    OTHER_BONUS = "other_bonus"
    BONUS_REFUSED = "bonus_refused"
    COSTLY = "costly"
    UNCONFIRMED = "unconfirmed"


class Decision(StrEnum):
    APPROVE = "approve"
    PAY = "pay"
    ALREADY_PAID = "already_paid"
    LEAVE = "leave"


DECISIONS: dict[str | None, tuple[Decision, ...]] = {
    None: (),
    Question.UNWORKED: (Decision.APPROVE,),
    Question.APPROVAL_REFUSED: (),
    Question.NOT_APPROVED: (Decision.PAY, Decision.LEAVE),
    Question.OTHER_BONUS: (Decision.PAY, Decision.ALREADY_PAID, Decision.LEAVE),
    Question.BONUS_REFUSED: (Decision.PAY, Decision.ALREADY_PAID, Decision.LEAVE),
    Question.COSTLY: (Decision.PAY, Decision.LEAVE),
    Question.UNCONFIRMED: (Decision.PAY, Decision.ALREADY_PAID),
}
ABOUT_STATUS = Question.UNWORKED, Question.APPROVAL_REFUSED, Question.NOT_APPROVED
"""These lapse when the status changes."""


def ask(session: Session, project: Project, submission: Submission, question: Question, text: str, now: float) -> None:
    if submission.question != question:
        events.study_needs_attention(session, project, f"Participant {submission.participant_id}: {text}", now)
    submission.question, submission.message = question, text


def drop(submission: Submission) -> None:
    submission.question = submission.message = None
