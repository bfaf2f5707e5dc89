"""The record of each bonus, from intent to ledger. The caller holds the project's lock."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.platforms.prolific_replies import minor
from dispatcher.services import milestones, payments
from dispatcher.services.access import existing
from dispatcher.services.payments import Balance
from dispatcher.services.prolific import questions, submissions
from dispatcher.services.prolific.questions import Question
from dispatcher.store.tables import Bonus, BonusState, EntryKind, Project, Study, Submission, Worker

PATIENCE_SECONDS = 3600
"""Prolific says that a bonus is paid "in the following minutes"."""
ACCEPTED, THROTTLED = "accepted", "throttled"


def under_way(session: Session, study: Study) -> Sequence[Bonus]:
    query = select(Bonus).join(Submission).where(Submission.study_id == study.id, Bonus.state != BonusState.PAID)
    return session.scalars(query).all()


def owing(session: Session, project: Project, study: Study) -> list[tuple[Submission, Balance]]:
    """Those who are owed something, each with the submission that it would be paid on."""
    rows = submissions.with_stints(session, study)
    # Somebody who came twice is paid on the submission of their latest stint.
    by_age = sorted(rows, key=lambda row: row[1].created_at if row[1] else 0)
    theirs = {row.participant_id: row for row, _ in by_age if not row.left_unpaid}
    for row, _ in rows:
        if row.left_unpaid:
            theirs.pop(row.participant_id, None)
    return [
        (theirs[balance.worker.external_id], balance)
        for balance in payments.balances(session, project)
        if balance.worker.external_id in theirs and balance.owed > 0
    ]


def intend_what_is_owed(session: Session, project: Project, study: Study, now: float) -> None:
    """A worker has one bonus under way at a time, since what is owed falls only once it has arrived."""
    busy = {bonus.worker_id for bonus in under_way(session, study)}
    for submission, balance in owing(session, project, study):
        if balance.worker.id in busy or submission.question or submission.status not in submissions.DECIDED:
            continue
        if balance.base_owed > 0 or submission.status == submissions.REJECTED:
            text = (
                f"They have earned {balance.owed} {project.currency}, but Prolific has their submission as "
                f"{submission.status.lower()}. Approve it there, pay this as a bonus, or leave it for the pay sheet."
            )
            questions.ask(session, project, submission, Question.NOT_APPROVED, text, now)
        else:
            intend(session, submission, balance, now)


def intend(session: Session, submission: Submission, balance: Balance, now: float) -> None:
    base_part = min(balance.owed, max(money.ZERO, balance.base_owed))
    whose = {"submission_id": submission.id, "worker_id": balance.worker.id}
    session.add(Bonus(amount=balance.owed, base_part=base_part, created_at=now, **whose))


def has_arrived(bonus: Bonus, listed: list[float]) -> bool:
    """Whether the submission has gained a payment of just this amount since it was sent."""
    gained = Counter(map(round, listed)) - Counter(bonus.earlier)
    cents = minor(bonus.amount)
    return bonus.sent_at is not None and (cents in gained or round(sum(listed)) - sum(bonus.earlier) == cents)


def record(session: Session, project: Project, bonus: Bonus, now: float) -> None:
    worker, reference = existing(session, Worker, bonus.worker_id), f"Prolific bonus {bonus.bulk_id or bonus.id}"
    # Without a call to pay, the fee is not known, and the ledger takes the usual one.
    fee = bonus.fee if bonus.sent_at else None
    for kind, amount in (EntryKind.BASE_PAYMENT, bonus.base_part), (EntryKind.PAYMENT, bonus.amount - bonus.base_part):
        if amount:
            payments.enter(session, project, worker, kind, amount, reference, now, fee)
            fee = None if fee is None else money.ZERO
    bonus.state = BonusState.PAID
    questions.drop(existing(session, Submission, bonus.submission_id))
    milestones.review(session, project, now)


def ask_about_overdue(session: Session, project: Project, study: Study, now: float) -> None:
    for bonus in under_way(session, study):
        if bonus.state != BonusState.SENT or now < (bonus.sent_at or now) + PATIENCE_SECONDS:
            continue
        if bonus.reply == THROTTLED and not study.trouble:
            # Two witnesses: Prolific said that it would not take the call, and nothing has come of it.
            bonus.state = BonusState.INTENDED
            continue
        sent = "Prolific accepted" if bonus.reply == ACCEPTED else "Prolific may or may not have got"
        text = (
            f"{sent} a bonus of {bonus.amount} {project.currency} over an hour ago, and Earmark has not seen it "
            "arrive. Look on Prolific before you decide: sending it again could pay it twice."
        )
        questions.ask(
            session, project, existing(session, Submission, bonus.submission_id), Question.UNCONFIRMED, text, now
        )
