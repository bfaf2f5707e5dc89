"""Letting in somebody who comes by a study's link. The link is unsigned, so Prolific is asked who they are."""

import re
import threading

from dispatcher.errors import Conflict, Invalid, NotFound, Unavailable
from dispatcher.platforms.prolific_calls import Outage, Refused
from dispatcher.platforms.prolific_replies import ID_PATTERN, SubmissionRow
from dispatcher.services import joining
from dispatcher.services.context import Context
from dispatcher.services.prolific import accounts, submissions, ties
from dispatcher.store.tables import Project, Study, StudyState, Submission, Worker

TIMEOUT_SECONDS = 4.0
CHECKS_AT_ONCE = 3
"""Each takes one of the web server's threads, and the rest must stay free for those who are working."""
NOT_THEIRS = "Prolific does not know this link; open the study again from Prolific"
LATER = "your place cannot be checked with Prolific just now; this page will keep trying"

_checks = threading.BoundedSemaphore(CHECKS_AT_ONCE)


def admit(
    context: Context,
    seen: Project,
    code: str,
    participant_id: str | None,
    submission_id: str | None,
    consent: bool,
    opened_at: float | None,
) -> tuple[Worker, str] | None:
    """The worker and a new token, or None if the code is not a study's. Coming back needs no call to Prolific."""
    with context.read() as session:
        study = ties.behind_link(session, code)
        if study is None:
            return None
        if not (participant_id and submission_id and re.match(ID_PATTERN, submission_id)):
            raise Invalid(NOT_THEIRS, "submission_id")
        known = session.get(Submission, submission_id)
        if known and (known.study_id, known.participant_id) != (study.id, participant_id):
            raise Invalid(NOT_THEIRS, "submission_id")
        been_here = bool(known and submissions.stint_of(session, seen, known))
    status = None if been_here else _status(context, seen, study, participant_id, submission_id, known)
    with context.locked(seen.id) as (session, project):
        now, study = context.clock(), ties.behind_link(session, code)
        if study is None:
            raise NotFound("this study has ended")
        if status:
            if status not in submissions.AT_WORK:
                raise Conflict(f"Prolific has this submission as {status.lower()}, so it cannot begin", "submission_id")
            submissions.note(session, project, study, [SubmissionRow(submission_id, participant_id, status)], now)
        if study.state == StudyState.DRAFT:
            # It was published on Prolific itself.
            study.state = StudyState.RUNNING
            ties.wake(session, project, now)
        worker, _ = joining.verified(session, project, participant_id, submission_id, now)
        if consent:
            worker.consented_at = worker.consented_at or now
        return worker, joining.new_session(session, worker, opened_at or now)


def _status(
    context: Context, project: Project, study: Study, participant_id: str, submission_id: str, known: Submission | None
) -> str:
    """In an outage, the last listing will do. Nobody is let in unchecked."""
    if _checks.acquire(blocking=False):
        try:
            with accounts.calling(context, project.requester_id, TIMEOUT_SECONDS) as api:
                found = api.submission(submission_id)
        except Refused:
            raise Invalid(NOT_THEIRS, "submission_id") from None
        except (Outage, Conflict):
            pass
        else:
            if (found.parent_study_id or found.study_id, found.participant) != (study.prolific_id, participant_id):
                raise Invalid(NOT_THEIRS, "submission_id")
            return found.status
        finally:
            _checks.release()
    if known is None:
        raise Unavailable(LATER)
    return known.status
