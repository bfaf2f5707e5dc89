"""The errand that follows a study: look, steer, approve, pay, and ask to be run again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, NotFound
from dispatcher.platforms.prolific import Prolific
from dispatcher.platforms.prolific_calls import Outage, Refused
from dispatcher.platforms.prolific_replies import StudyStatus, SubmissionRow
from dispatcher.services import events, jobs
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.prolific import accounts, bonuses, drafting, paying, settling, steering, submissions
from dispatcher.store.tables import JobKind, Project, Study, StudyState, Submission

POLL_SECONDS = 30
AFTER_STEERING_SECONDS = 3
DRAFT_POLL_SECONDS = 600
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 10, 300
FAILURES_TO_TELL = 6
TURN_SECONDS = 20
"""A round stops paying after this and starts afresh, so that a long queue of payments never delays a pause."""


def follow(context: Context, study_id: str, _version: int) -> None:
    with context.read() as session:
        seen = existing(session, Study, study_id)
        requester_id = existing(session, Project, seen.project_id).requester_id
    if seen.state == StudyState.SETTLED:
        return
    trouble, pause = None, float(POLL_SECONDS)
    try:
        with accounts.calling(context, requester_id) as api:
            pause = _round(context, api, seen)
    except (Outage, Conflict) as error:
        trouble = error
    with _locked(context, seen) as (session, project, study):
        now = context.clock()
        if trouble:
            pause = _note_trouble(session, project, study, trouble, now) * context.random.uniform(1, 1.25)
        else:
            study.trouble, study.failures, study.checked_at = None, 0, now
            settling.close_if_done(session, project, study, now)
        if study.state != StudyState.SETTLED:
            bonuses.ask_about_overdue(session, project, study, now)
            jobs.ask_errand(session, JobKind.FOLLOW_STUDY, study.id, now, now + pause)


def _round(context: Context, api: Prolific, seen: Study) -> float:
    """Gives the seconds until the next."""
    if not seen.prolific_id:
        drafting.create(context, api, seen)
        return DRAFT_POLL_SECONDS
    remote = api.study(seen.prolific_id)
    rows = [] if remote.status in steering.NOT_STARTED else _listed(context, api, seen)
    with _locked(context, seen) as (session, project, study):
        now = context.clock()
        steering.take_over_terms(session, project, study, remote)
        was_full = steering.is_full(session, study)
        submissions.note(session, project, study, rows, now)
        approvable = submissions.review(session, project, study, now)
        action = steering.decide(session, project, study, remote, was_full, now)
    refusal = None
    try:
        if action:
            steering.act(context, api, study, action)
    except Refused as error:
        refusal = error
    turn_ends = context.clock() + TURN_SECONDS
    done = _take_steps(
        context, [partial(submissions.approve, context, api, study, one) for one in approvable], turn_ends
    )
    with _locked(context, seen) as (session, project, study):
        bonuses.intend_what_is_owed(session, project, study, context.clock())
        unpaid = bonuses.under_way(session, study)
    done &= _take_steps(context, [partial(paying.advance, context, api, study, bonus) for bonus in unpaid], turn_ends)
    if refusal:
        raise refusal
    if action or not done:
        return AFTER_STEERING_SECONDS
    return DRAFT_POLL_SECONDS if remote.status == StudyStatus.UNPUBLISHED else POLL_SECONDS


def _listed(context: Context, api: Prolific, study: Study) -> list[SubmissionRow]:
    """The listing, and one by one any that are still undecided and that it left out."""
    rows = api.submissions(study.prolific_id or "")
    undecided = select(Submission).where(Submission.study_id == study.id, Submission.status.not_in(submissions.DECIDED))
    with context.read() as session:
        known, listed = session.scalars(undecided).all(), {row.id for row in rows}
    for row in known:
        if row.id not in listed:
            with suppress(Refused):
                rows.append(SubmissionRow(row.id, row.participant_id, api.submission(row.id).status))
    return rows


def _take_steps(context: Context, steps: list[Callable[[], None]], turn_ends: float) -> bool:
    """In a random order, so that one which always fails cannot stand before the rest. Says whether all were taken."""
    for index in context.random.permutation(len(steps)):
        if context.stopping or context.clock() > turn_ends:
            return False
        steps[index]()
    return True


def _note_trouble(session: Session, project: Project, study: Study, error: Exception, now: float) -> float:
    """Gives the seconds to back off for."""
    passing = isinstance(error, Outage)
    study.failures += 1
    if study.failures == FAILURES_TO_TELL if passing else study.trouble != str(error):
        events.study_needs_attention(session, project, str(error), now)
    study.trouble = str(error)
    backed_off = min(FIRST_RETRY_SECONDS * 2 ** min(study.failures - 1, 10), LONGEST_RETRY_SECONDS)
    return max(backed_off, error.retry_after if isinstance(error, Outage) else 0)


@contextmanager
def _locked(context: Context, seen: Study) -> Iterator[tuple[Session, Project, Study]]:
    with context.locked(seen.project_id) as (session, project):
        study = existing(session, Study, seen.id)
        if study.state == StudyState.SETTLED:
            raise NotFound("the study has been settled")
        yield session, project, study
