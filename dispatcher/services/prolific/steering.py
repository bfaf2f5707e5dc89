"""Keeping a study recruiting only while there is work, and budget for every place that could be taken."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.platforms import prolific_replies as replies
from dispatcher.platforms.prolific import Prolific
from dispatcher.platforms.prolific_calls import Refused
from dispatcher.platforms.prolific_replies import StudyStatus
from dispatcher.services import events, milestones, places
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.prolific import submissions
from dispatcher.store.tables import (
    Connector,
    Outcome,
    Project,
    ProjectState,
    Stint,
    StintState,
    Study,
    StudyState,
    Worker,
)

NOT_STARTED = StudyStatus.UNPUBLISHED, StudyStatus.SCHEDULED
UNDER_WAY = StudyStatus.ACTIVE, StudyStatus.PAUSED
ENDED = StudyStatus.AWAITING_REVIEW, StudyStatus.COMPLETED
PUBLISHED = StudyStatus.PUBLISHING, *UNDER_WAY, *ENDED
OVER: dict[str | None, str] = {
    Outcome.FINISHED: "No work is left.",
    Outcome.TARGET_REACHED: "The target error rate has been reached.",
    Outcome.INCOMPLETE: "No work is left in the recordings that can be handed out.",
    Outcome.CLOSED: "The project is closed.",
}
SHORT = "The budget or the cap on workers no longer covers every empty place. Raise it, or stop the study."
SCHEDULED = "It is scheduled on Prolific. Earmark holds no budget for it until it starts."
IDLE_SECONDS = 30


def edits(study: Study, remote: replies.Study) -> str | None:
    """Screening may be changed on Prolific, but not what the cost and the link rest on."""
    terms = replies.major(remote.reward), remote.total_available_places, remote.estimated_completion_time
    if (*terms, remote.external_study_url) == (study.base_reward, study.places, study.minutes, study.entry_link):
        return None
    return "The draft's reward, places, time or link have been changed on Prolific. Change them back, or discard it."


def take_over_terms(session: Session, project: Project, study: Study, remote: replies.Study) -> None:
    """It may have been published, or given more pay or places, on Prolific itself."""
    if remote.status in PUBLISHED:
        study.places = int(remote.total_available_places)
        study.base_reward = session.get_one(Connector, project.id).base_reward = replies.major(remote.reward)
        if study.state == StudyState.DRAFT:
            study.state, study.notice = StudyState.RUNNING, None


def is_full(session: Session, study: Study) -> bool:
    return submissions.places_taken(session, study)[0] >= study.places


def decide(
    session: Session, project: Project, study: Study, remote: replies.Study, was_full: bool, now: float
) -> str | None:
    """The transition to ask for, if any. `remote` was read before the submissions were, and `was_full` too."""
    before, study.prolific_status = study.prolific_status, remote.status
    if remote.status in NOT_STARTED:
        return _steer_draft(session, project, study, remote, before, now)
    if remote.status not in PUBLISHED:
        study.notice = f"Prolific has it as {remote.status.lower()}. Earmark will steer it again once that changes."
        return None
    if remote.status == StudyStatus.PAUSED != before and _paused_itself(session, study, before, was_full):
        study.may_start = True
    return _steer_published(session, project, study, remote, now)


def _paused_itself(session: Session, study: Study, before: str | None, was_full: bool) -> bool:
    """Prolific pauses a study in which everybody has submitted when one of them is rejected or returns."""
    if before == StudyStatus.AWAITING_REVIEW:
        return True
    # The last submission and the pause may both have come since the last look.
    at_work = any(row.status in submissions.AT_WORK for row, _ in submissions.with_stints(session, study))
    return was_full and not at_work and not is_full(session, study)


def _steer_published(session: Session, project: Project, study: Study, remote: replies.Study, now: float) -> str | None:
    connector = session.get_one(Connector, project.id)
    if study.state != StudyState.STOPPED and (project.outcome in OVER or remote.status == StudyStatus.COMPLETED):
        study.state, study.notice = StudyState.STOPPED, OVER.get(project.outcome)
    covered = _hold_budget(session, project, connector, study, now)
    if study.state == StudyState.STOPPED:
        return "STOP" if remote.status in UNDER_WAY else None
    reason = _reason_to_pause(session, project, study, covered, now)
    if reason == SHORT != study.notice:
        events.study_needs_attention(session, project, SHORT, now)
    study.notice = reason
    if remote.status == StudyStatus.ACTIVE:
        study.may_start = bool(reason)
        return "PAUSE" if reason else None
    if remote.status == StudyStatus.PAUSED and not reason:
        if study.may_start:
            return "START"
        study.notice = "It was paused on Prolific."
    return None


def act(context: Context, api: Prolific, seen: Study, action: str) -> None:
    """Safe to repeat only because each round reads the status first."""
    try:
        api.transition(seen.prolific_id or "", action)
    except Refused as error:
        if action != "PUBLISH":
            raise
        with context.locked(seen.project_id) as (session, project):
            _back_to_draft(session, project, existing(session, Study, seen.id), str(error), context.clock())


def _steer_draft(
    session: Session, project: Project, study: Study, remote: replies.Study, before: str | None, now: float
) -> str | None:
    """The requester's word to publish holds only while the study stays an untouched draft on Prolific."""
    untouched = before == remote.status == StudyStatus.UNPUBLISHED
    if study.state == StudyState.RUNNING and untouched:
        return _publish(session, project, study, remote, now)
    if remote.status == StudyStatus.SCHEDULED:
        _back_to_draft(session, project, study, None, now)
        study.notice = SCHEDULED
        return "CANCEL_PUBLISH" if project.outcome in OVER else None
    if not untouched:
        _back_to_draft(session, project, study, OVER.get(project.outcome, "Prolific has it as a draft again."), now)
    elif study.state != StudyState.DRAFT:
        _back_to_draft(session, project, study, None, now)
    return None


def _publish(session: Session, project: Project, study: Study, remote: replies.Study, now: float) -> str | None:
    covered = _hold_budget(session, project, session.get_one(Connector, project.id), study, now)
    reason = (
        edits(study, remote) or OVER.get(project.outcome) or _reason_to_pause(session, project, study, covered, now)
    )
    if reason:
        _back_to_draft(session, project, study, reason, now)
    return None if reason else "PUBLISH"


def _back_to_draft(session: Session, project: Project, study: Study, reason: str | None, now: float) -> None:
    study.state, study.notice = StudyState.DRAFT, reason and f"It was not published. {reason}"
    places.promise(project, session.get_one(Connector, project.id), 0)
    milestones.review(session, project, now)
    if study.notice:
        events.study_needs_attention(session, project, study.notice, now)


def _hold_budget(session: Session, project: Project, connector: Connector, study: Study, now: float) -> bool:
    """For those who have a place and have not come yet, and for the empty places. Says whether it covers all."""
    taken, expected = submissions.places_taken(session, study)
    wanted = expected + (0 if study.prolific_status in ENDED else max(0, study.places - taken))
    # Empty places are given back and taken anew, so that a cut in the budget reaches them.
    places.promise(project, connector, min(connector.promised, expected))
    held, capped = places.promise(project, connector, wanted), places.under_cap(session, project)
    milestones.review(session, project, now)
    return wanted == expected or (held == wanted and (capped is None or capped >= wanted))


def _reason_to_pause(session: Session, project: Project, study: Study, covered: bool, now: float) -> str | None:
    if not covered:
        return SHORT
    if study.state == StudyState.PAUSED:
        return "You have paused it."
    if project.state == ProjectState.PAUSED:
        return "The project is paused."
    idle = (
        select(Worker.id)
        .join(Stint, Stint.id == Worker.stint_id)
        .where(Worker.project_id == project.id, Worker.waiting, Worker.seen_at > now - IDLE_SECONDS)
        .where(Stint.state == StintState.OPEN, Stint.waited_ms >= 1000 * IDLE_SECONDS)
    )
    return "Those who have come are waiting for work." if session.scalar(idle.limit(1)) else None
