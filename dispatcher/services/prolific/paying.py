"""Sending a bonus. Prolific pays each time that it is asked, so it is asked only by whoever committed `sent`."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.platforms import prolific_replies as replies
from dispatcher.platforms.prolific import Prolific
from dispatcher.platforms.prolific_calls import BadToken, Refused, Throttled, Unreached
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.prolific import bonuses, questions
from dispatcher.services.prolific.questions import Question
from dispatcher.store.tables import Bonus, BonusState, Project, Study, Submission

Doubt = tuple[Question, str]


def advance(context: Context, api: Prolific, study: Study, seen: Bonus) -> None:
    """Look for the bonus on its submission, and send it if it is waiting to be sent."""
    try:
        submission = api.submission(seen.submission_id)
        listed = submission.bonus_payments
        if bonuses.has_arrived(seen, listed):
            with _unchanged(context, study, seen) as (session, project, bonus):
                if bonus:
                    bonuses.record(session, project, bonus, context.clock())
            return
        if not _may_send(context, seen):
            return
        bulk = api.set_up_bonus(submission.study_id, seen.submission_id, seen.amount)
    except Refused as error:
        if seen.state == BonusState.INTENDED:
            with _unchanged(context, study, seen) as (session, project, bonus):
                if bonus:
                    _ask(session, project, bonus, _refusal(project, bonus, error), context.clock())
        return
    if sent := _commit_to_sending(context, study, seen, listed, bulk):
        _send(context, api, study, sent)


def _may_send(context: Context, bonus: Bonus) -> bool:
    with context.read() as session:
        return bonus.state == BonusState.INTENDED and not existing(session, Submission, bonus.submission_id).question


def _commit_to_sending(
    context: Context, study: Study, seen: Bonus, listed: list[float], bulk: replies.BulkBonus
) -> Bonus | None:
    with _unchanged(context, study, seen) as (session, project, bonus):
        if not bonus or existing(session, Submission, bonus.submission_id).question:
            return None
        if doubt := _doubt(session, project, bonus, listed, bulk):
            _ask(session, project, bonus, doubt, context.clock())
            return None
        bonus.state, bonus.sent_at, bonus.reply, bonus.insisted = BonusState.SENT, context.clock(), None, False
        bonus.bulk_id, bonus.fee = bulk.id, replies.major(bulk.total_amount) - bonus.amount
        bonus.earlier = [round(cents) for cents in listed]
        return bonus


def _send(context: Context, api: Prolific, study: Study, sent: Bonus) -> None:
    """Any failure that is not caught here leaves it `sent`, to be settled from the submission or by the requester."""
    failure = None
    try:
        api.pay_bonus(sent.bulk_id or "")
    except (Refused, BadToken, Unreached, Throttled) as error:
        failure = error
    with _unchanged(context, study, sent) as (session, project, bonus):
        if bonus and (failure is None or isinstance(failure, Throttled)):
            bonus.reply = bonuses.THROTTLED if failure else bonuses.ACCEPTED
        elif bonus:
            bonus.state = BonusState.INTENDED
            if isinstance(failure, Refused):
                _ask(session, project, bonus, _refusal(project, bonus, failure), context.clock())
    if failure and not isinstance(failure, Refused):
        raise failure


def _doubt(
    session: Session, project: Project, bonus: Bonus, listed: list[float], bulk: replies.BulkBonus
) -> Doubt | None:
    amount, currency = bonus.amount, project.currency
    if bulk.amount is None or replies.major(bulk.amount) != amount:
        understood = "an amount that it did not state" if bulk.amount is None else replies.major(bulk.amount)
        return (
            Question.BONUS_REFUSED,
            f"Prolific took a bonus of {amount} {currency} for {understood}. It was not sent.",
        )
    if bonus.insisted:
        return None
    ours = select(Bonus.amount).where(Bonus.submission_id == bonus.submission_id, Bonus.state == BonusState.PAID)
    # By hand on Prolific, or by Earmark before its store was restored from an older backup.
    if (other := replies.major(sum(listed)) - sum(session.scalars(ours), Decimal(0))) > 0:
        text = f"They are owed {amount} {currency}, and have had {other} in bonuses that Earmark has no record of."
        return Question.OTHER_BONUS, text
    budgeted = amount + money.share(amount, project.study_fee_percent or money.ZERO) + project.margin
    if (total := replies.major(bulk.total_amount)) > budgeted:
        return Question.COSTLY, f"A bonus of {amount} {currency} would cost {total}, which is more than was budgeted."
    return None


def _refusal(project: Project, bonus: Bonus, error: Refused) -> Doubt:
    return Question.BONUS_REFUSED, f"A bonus of {bonus.amount} {project.currency} was not paid. {error}"


def _ask(session: Session, project: Project, bonus: Bonus, doubt: Doubt, now: float) -> None:
    questions.ask(session, project, existing(session, Submission, bonus.submission_id), *doubt, now)


@contextmanager
def _unchanged(context: Context, study: Study, seen: Bonus) -> Iterator[tuple[Session, Project, Bonus | None]]:
    """The lock, and the bonus unless another run or the requester has moved it on since it was seen."""
    with context.locked(study.project_id) as (session, project):
        bonus = session.get(Bonus, seen.id)
        yield session, project, bonus if bonus and (bonus.state, bonus.bulk_id) == (seen.state, seen.bulk_id) else None
