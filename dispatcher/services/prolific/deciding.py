"""The requester's answer to a question about a submission."""

from dispatcher.errors import Conflict, NotFound
from dispatcher.services.context import Context
from dispatcher.services.prolific import bonuses, questions, ties
from dispatcher.services.prolific.questions import Decision, Question
from dispatcher.store.tables import BonusState, Submission


def decide(context: Context, project_id: str, submission_id: str, decision: str) -> None:
    """Sending it twice is refused the second time, as the question has gone."""
    with context.locked(project_id) as (session, project):
        now, study, submission = (
            context.clock(),
            ties.unsettled(session, project_id),
            session.get(Submission, submission_id),
        )
        if not (study and submission and submission.study_id == study.id):
            raise NotFound("no such submission in a study that is under way")
        if decision not in (choices := questions.DECISIONS[submission.question]):
            wanted = f"the decision can be {' or '.join(choices)}" if choices else "there is nothing to decide now"
            raise Conflict(wanted, "decision")
        bonus = next((row for row in bonuses.under_way(session, study) if row.submission_id == submission.id), None)
        if decision == Decision.APPROVE:
            submission.approve_anyway = True
        elif decision == Decision.LEAVE:
            submission.left_unpaid = True
            if bonus:
                session.delete(bonus)
        elif bonus is None:
            for row, balance in bonuses.owing(session, project, study):
                if row is submission:
                    bonuses.intend(session, submission, balance, now)
        elif decision == Decision.PAY:
            bonus.state = BonusState.INTENDED
            bonus.insisted = bonus.insisted or submission.question in (Question.OTHER_BONUS, Question.COSTLY)
        else:
            bonuses.record(session, project, bonus, now)
        questions.drop(submission)
        ties.wake(session, project, now)
