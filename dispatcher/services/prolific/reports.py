"""A study and its submissions, as the requester sees them."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import func, select

from dispatcher import money
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.services.prolific import questions, steering, submissions, ties
from dispatcher.store.tables import Bonus, BonusState, Stint, Study, Submission


@dataclass(frozen=True)
class Row:
    submission: Submission
    stint: Stint | None
    bonuses: list[Bonus]

    @property
    def bonus_paid(self) -> Decimal:
        return sum((bonus.amount for bonus in self.bonuses if bonus.state == BonusState.PAID), Decimal("0.00"))

    @property
    def bonus_under_way(self) -> Decimal:
        return sum((bonus.amount for bonus in self.bonuses), money.ZERO) - self.bonus_paid

    @property
    def decisions(self) -> tuple[str, ...]:
        return questions.DECISIONS[self.submission.question]


@dataclass(frozen=True)
class Tally:
    places_taken: int
    approved: int
    given_up: int
    questions: int


def tally(context: Context, study: Study) -> Tally:
    query = select(Submission.status, func.count(), func.count(Submission.question)).filter_by(study_id=study.id)
    with context.read() as session:
        rows = session.execute(query.group_by(Submission.status)).all()
    counts = {status: count for status, count, _ in rows}
    given_up = sum(counts.get(status, 0) for status in submissions.GIVEN_UP)
    return Tally(
        sum(counts.values()) - given_up, counts.get(submissions.APPROVED, 0), given_up, sum(r[2] for r in rows)
    )


def alarm(context: Context, project_id: str) -> str | None:
    """What the requester should know wherever they are in the project."""
    with context.read() as session:
        study = ties.unsettled(session, project_id)
    if study is None:
        return None
    if tally(context, study).questions:
        return "Somebody’s pay on Prolific waits for your decision."
    if study.trouble:
        return "Earmark cannot follow the Prolific study just now."
    return study.notice if study.notice == steering.SHORT else None


def rows(context: Context, study: Study, page: int = 1, per_page: int = PER_PAGE) -> Page[Row]:
    """Those with a question first, then the newest."""
    order = Submission.question.is_(None), Submission.created_at.desc(), Submission.id
    found = page_of(context, select(Submission).filter_by(study_id=study.id).order_by(*order), page, per_page)
    ids, bonuses = [submission.id for submission in found.items], defaultdict(list)
    with context.read() as session:
        theirs = select(Stint).where(Stint.project_id == study.project_id, Stint.submission_id.in_(ids))
        stints = {stint.submission_id: stint for stint in session.scalars(theirs)}
        for bonus in session.scalars(select(Bonus).where(Bonus.submission_id.in_(ids))):
            bonuses[bonus.submission_id].append(bonus)
    return Page([Row(row, stints.get(row.id), bonuses[row.id]) for row in found.items], found.total, page, per_page)
