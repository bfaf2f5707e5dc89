"""Bringing stints and the ledger in line with submissions. Functions that take a session need the project's lock."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.platforms.prolific import Prolific
from dispatcher.platforms.prolific_calls import Refused
from dispatcher.platforms.prolific_replies import SubmissionRow
from dispatcher.services import joining, pay, payments, places, stints
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.prolific import questions
from dispatcher.services.prolific.questions import Question
from dispatcher.store.tables import (
    Bonus,
    BonusState,
    EntryKind,
    LedgerEntry,
    Project,
    Stint,
    StintState,
    Study,
    Submission,
    Worker,
)

APPROVED, AWAITING_REVIEW, REJECTED = "APPROVED", "AWAITING REVIEW", "REJECTED"
AT_WORK = "RESERVED", "ACTIVE"
GIVEN_UP = "RETURNED", "TIMED-OUT", "SCREENED OUT", REJECTED
"""Prolific pays nothing for these, and opens their places again."""
DECIDED = APPROVED, "PARTIALLY APPROVED", *GIVEN_UP


def with_stints(session: Session, study: Study) -> list[tuple[Submission, Stint | None]]:
    its_stint = (Stint.submission_id == Submission.id) & (Stint.project_id == study.project_id)
    query = select(Submission, Stint).outerjoin(Stint, its_stint).where(Submission.study_id == study.id)
    return [(row[0], row[1]) for row in session.execute(query.order_by(Submission.created_at, Submission.id))]


def stint_of(session: Session, project: Project, submission: Submission) -> Stint | None:
    return session.scalar(select(Stint).where(Stint.project_id == project.id, Stint.submission_id == submission.id))


def places_taken(session: Session, study: Study) -> tuple[int, int]:
    """In all, and by those who may yet be approved but have no stint to hold their reward."""
    taken = [(row, stint) for row, stint in with_stints(session, study) if row.status not in GIVEN_UP]
    unheld = [row for row, stint in taken if stint is None or stint.state == StintState.ABANDONED]
    return len(taken), sum(row.status not in DECIDED for row in unheld)


def note(session: Session, project: Project, study: Study, rows: Iterable[SubmissionRow], now: float) -> None:
    known = {row.id: row for row in session.scalars(select(Submission).where(Submission.study_id == study.id))}
    for row in rows:
        if row.id not in known:
            known[row.id] = Submission(
                id=row.id, study_id=study.id, participant_id=row.participant_id, status="", created_at=now
            )
            session.add(known[row.id])
        _set_status(session, project, study, known[row.id], row.status, now)


def review(session: Session, project: Project, study: Study, now: float) -> list[str]:
    """End the stints of those who have left, and give the submissions to approve. A code proves nothing."""
    approvable = []
    for submission, stint in with_stints(session, study):
        if stint and stint.state == StintState.OPEN and submission.status in (AWAITING_REVIEW, *DECIDED):
            if stint.worked_ms and stints.is_worked(existing(session, Worker, stint.worker_id), stint):
                stints.finish(session, project, stint, "stint_over", now)
            elif submission.status != AWAITING_REVIEW:
                stints.abandon(session, project, stint, submission.status.lower().replace("-", "_"), now)
        if submission.status != AWAITING_REVIEW:
            continue
        if submission.question in (None, *questions.ABOUT_STATUS) and _earned_approval(session, submission, stint):
            approvable.append(submission.id)
        elif submission.question is None:
            text = f"They submitted, but {_shortfall(stint)}. Approve it, or have it returned or rejected on Prolific."
            questions.ask(session, project, submission, Question.UNWORKED, text, now)
    return approvable


def approve(context: Context, api: Prolific, seen: Study, submission_id: str) -> None:
    """If the answer is lost, the next listing has it."""
    try:
        status, refusal = api.approve(submission_id), None
    except Refused as error:
        status, refusal = "", f"The approval failed, and is being tried again. {error}"
    with context.locked(seen.project_id) as (session, project):
        study, submission = existing(session, Study, seen.id), existing(session, Submission, submission_id)
        if not refusal:
            _set_status(session, project, study, submission, status, context.clock())
        elif submission.status == AWAITING_REVIEW:
            questions.ask(session, project, submission, Question.APPROVAL_REFUSED, refusal, context.clock())


def _earned_approval(session: Session, submission: Submission, stint: Stint | None) -> bool:
    if submission.approve_anyway or stint is None or stint.state != StintState.FINISHED:
        return submission.approve_anyway
    # After a time-out its reward may have gone as a bonus.
    as_bonus = select(Bonus.base_part).where(Bonus.submission_id == submission.id)
    return not submission.left_unpaid and not any(session.scalars(as_bonus))


def _shortfall(stint: Stint | None) -> str:
    if stint is None:
        return "never came here"
    if stint.state == StintState.FINISHED:
        return "their reward has been dealt with in another way, so approving may pay it twice"
    return f"worked only {stint.worked_seconds:.0f} s of {stint.seconds:.0f} s"


def _set_status(session: Session, project: Project, study: Study, row: Submission, status: str, now: float) -> None:
    """An approval is final, so an older listing cannot undo it, and the ledger gets it once."""
    if row.status in (status, APPROVED):
        return
    row.status, study.quiet_since = status, None
    if row.question in questions.ABOUT_STATUS:
        questions.drop(row)
    if status == APPROVED:
        _record_reward(session, project, study, row, now)


def _record_reward(session: Session, project: Project, study: Study, submission: Submission, now: float) -> None:
    """Prolific has paid it, whoever approved, so the ledger says so even where no stint earned it."""
    stint, reward = stint_of(session, project, submission), study.base_reward
    if stint:
        stints.finish(session, project, stint, "approved", now)
    worker = joining.named_or_added(session, project, submission.participant_id, now)
    owed = payments.balance(session, project, worker)
    unpaid = session.scalars(select(Bonus).where(Bonus.worker_id == worker.id, Bonus.state != BonusState.PAID)).all()
    base_owed = owed.base_owed - sum(bonus.base_part for bonus in unpaid)
    top_up = reward - max(money.ZERO, owed.owed - sum(bonus.amount for bonus in unpaid))
    if top_up > 0:
        pay.keep_margin(project, worker)
        entry = LedgerEntry(kind=EntryKind.TOP_UP, ms=places.reward_ms(project, top_up), amount=top_up, created_at=now)
        pay.earn(session, project, worker, entry)
    worker.base_earned += max(money.ZERO, reward - base_owed)
    payments.enter(session, project, worker, EntryKind.BASE_PAYMENT, reward, f"Prolific {submission.id}", now)
