"""Noticing that a project has run out of money or of work, or has some again."""

from contextlib import suppress

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import NotFound
from dispatcher.planning import batching
from dispatcher.planning.pieces import Segments
from dispatcher.services import claims, events, jobs, places, plan_store, sampling, time_box
from dispatcher.services.context import Context
from dispatcher.services.prolific import ties
from dispatcher.store.tables import (
    STOPPED,
    Batch,
    BatchState,
    Connector,
    JobKind,
    Outcome,
    Plan,
    Project,
    ProjectState,
    Recording,
    RecordingState,
    Segment,
    Worker,
)

WORK_IS_DONE = Outcome.FINISHED, Outcome.TARGET_REACHED, Outcome.INCOMPLETE


def review(session: Session, project: Project, now: float) -> None:
    """After anything that moves money. Quick enough for every batch. The caller holds the project's lock."""
    if project.state == ProjectState.CLOSED:
        _reach(session, project, Outcome.CLOSED, now)
    elif sampling.target_is_reached(project):
        _reach(session, project, ending(session, project, Outcome.TARGET_REACHED), now)
    elif project.reserved_ms and not project.outcome:
        return
    elif _short_of_money(session, project):
        # What is reserved may yet come back.
        if (
            project.spent_ms
            and not project.reserved_ms
            and project.outcome not in (Outcome.FINISHED, Outcome.INCOMPLETE)
        ):
            _reach(session, project, Outcome.BUDGET_SPENT, now)
    elif (
        project.leased_ms
        or project.outcome == Outcome.TARGET_REACHED
        or (project.outcome == Outcome.BUDGET_SPENT and np.isinf(_longest_segment_seconds(project)))
    ):
        _reach(session, project, None, now)
    elif project.outcome == Outcome.FINISHED:
        _reach(session, project, ending(session, project, Outcome.FINISHED), now)


def review_work(session: Session, project: Project, now: float) -> None:
    """Also looks for work in the deep plan, so not in a transaction that has taken or freed slots."""
    review(session, project, now)
    deep = session.get(Plan, project.id)
    if not deep or _is_busy(session, project):
        return
    project.reviewed_claims, project.reviewed_plan = project.claims_version, deep.version
    if project.outcome == Outcome.CLOSED or sampling.target_is_reached(project):
        return
    free = batching.still_free(plan_store.arrays_of(session, deep)["segments"], claims.taken(session, project))
    if not len(free) or _is_for_nobody_here(session, project, free, now):
        if deep.claims_version != project.claims_version:
            jobs.replan_project(session, project, now)
        elif project.answers:
            _reach(session, project, ending(session, project, Outcome.FINISHED), now)
    elif not _short_of_money(session, project) and free["predicted_seconds"].min() <= _longest_segment_seconds(project):
        _reach(session, project, None, now)
    elif project.spent_ms and not project.reserved_ms:
        _reach(session, project, Outcome.BUDGET_SPENT, now)


def ending(session: Session, project: Project, outcome: Outcome) -> Outcome | None:
    """What may be said once the ready recordings have come to `outcome`. None while others are on their way."""
    query = select(Recording.state, Recording.incomplete).where(Recording.project_id == project.id).distinct()
    found = session.execute(query).all()
    if any(state in (RecordingState.IMPORTING, RecordingState.TRANSCRIBING) for state, _ in found):
        return None
    return Outcome.INCOMPLETE if any(state != RecordingState.READY or flag for state, flag in found) else outcome


def reopen(session: Session, project: Project, now: float) -> None:
    """A recording has come or changed, so the work can no longer be called done. The sweep looks again."""
    project.reviewed_plan = 0
    if project.outcome in WORK_IS_DONE:
        _reach(session, project, None, now)


def sweep(context: Context) -> None:
    """Review the idle projects in which something has changed, since no worker may ever ask again."""
    changed = (Project.reviewed_claims != Project.claims_version) | (Project.reviewed_plan != Plan.version)
    query = select(Project.id).join(Plan, Plan.owner_id == Project.id)
    with context.read() as session:
        found = session.scalars(query.where(changed, Project.reserved_ms == Project.held_ms)).all()
    for project_id in found:
        with suppress(NotFound), context.locked(project_id) as (session, project):
            review_work(session, project, context.clock())


def _reach(session: Session, project: Project, outcome: Outcome | None, now: float) -> None:
    """The only place where a project's outcome changes."""
    if project.outcome != outcome:
        project.outcome = outcome
        ties.wake(session, project, now)
        if outcome == Outcome.BUDGET_SPENT:
            events.budget_spent(session, project, now)
        elif outcome:
            events.project_finished(session, project, outcome, now)


def _is_for_nobody_here(session: Session, project: Project, free: Segments, now: float) -> bool:
    """Whether all that is left wants another listener than those who are at work. It is listed as unresolved."""
    answered = select(*claims.SEGMENT_SPAN).join_from(Segment, Recording)
    reopened = np.zeros(project.slots, bool)
    for first, end in session.execute(answered.where(Recording.project_id == project.id, Segment.reopened)):
        reopened[first:end] = True
    if len(batching.still_free(free, reopened)):
        return False
    present = select(Worker.id).where(Worker.project_id == project.id, Worker.standing.not_in(STOPPED))
    here = session.scalars(present.where(Worker.seen_at > now - jobs.ACTIVE_WORKER_SECONDS)).all()
    return bool(here) and not any(
        len(batching.still_free(free, claims.closed_to(session, project, key))) for key in here
    )


def _short_of_money(session: Session, project: Project) -> bool:
    if project.held_ms:
        return False
    connector = session.get(Connector, project.id)
    return not time_box.next_box(project) or bool(connector and not places.can_set_aside(project, connector))


def _longest_segment_seconds(project: Project) -> float:
    box = time_box.next_box(project)
    return box.longest_segment_seconds if box else np.inf


def _is_busy(session: Session, project: Project) -> bool:
    leased = select(Batch.id).where(Batch.project_id == project.id, Batch.state == BatchState.OPEN)
    if project.leased_ms or session.scalar(leased.limit(1)):
        return True
    return any(job.kind != JobKind.PLAN_WORKER for job in jobs.pending(session, project.id))
