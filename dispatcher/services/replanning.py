"""The planning jobs: the project's models and deep plan, and one worker's plan after each batch."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, case, select, update
from sqlalchemy.orm import Session

from dispatcher.planning import batching, cost_model, deep, plans, remaining, shortlist
from dispatcher.planning.costs import PRIOR
from dispatcher.planning.pieces import NO_SEGMENTS, cut_pieces
from dispatcher.services import (
    archives,
    assessing,
    claims,
    jobs,
    learning,
    mending,
    milestones,
    plan_store,
    records,
    sampling,
    surveying,
)
from dispatcher.services.access import existing
from dispatcher.services.adapting import sources, spellings
from dispatcher.services.context import Context
from dispatcher.services.time_box import GRACE_SECONDS
from dispatcher.store.tables import (
    STOPPED,
    Answer,
    Batch,
    BatchState,
    JobKind,
    Plan,
    Project,
    Recording,
    RecordingState,
    Segment,
    Worker,
)
from dispatcher.transcripts import normalising, vocabulary

WORKER_PLAN_SEGMENTS = 400
DEEP_PLAN_SEGMENTS = 50_000


class WorkerPlan(NamedTuple):
    project_id: str
    columns: dict[str, Any]
    is_fit_due: bool


def plan_project(context: Context, project_id: str, version: int) -> None:
    with context.read() as session:
        seen = existing(session, Project, project_id)
        # Whoever has a batch open gets a new plan when they return it. That is soon enough for a new model.
        everybody = session.scalar(select(Plan.generation).where(Plan.owner_id == project_id)) != seen.generation
        recordings = learning.ready(session, seen)
        adapted, adapt_again = learning.adaptations(session, seen), sources.is_due(session, seen, recordings)
        described = learning.with_hints(session, recordings, adapted)
        assessment = assessing.assess(session, seen, recordings, learning.prior_doubt(described.values()))
        survey = surveying.survey(session, seen, recordings, described, assessment)
        pieces, taken = archives.pieces(session, seen), claims.taken(session, seen)
        answered = timings(session, (Worker.project_id == project_id) & Worker.standing.not_in(STOPPED))
        leased = (
            select(Segment.recording_id)
            .join(Batch)
            .where(Batch.project_id == project_id, Batch.state == BatchState.OPEN)
        )
        in_hand = set(session.scalars(leased.distinct()))
    grid = cost_model.expected_seconds(answered, PRIOR.grid())
    segments = samples = NO_SEGMENTS
    curve: deep.Curve = []
    for first, end in assessment.reopen.values():
        # Should these be taken for another reason too, leasing will skip them.
        taken[first:end] = False
    unconfirmed = set(survey.disputed) | {
        key
        for key, summary in survey.recordings.items()
        if summary.urgent_slots and (key in in_hand or not taken[summary.urgent_slots].all())
    }
    if pieces:
        pieces = pieces.with_errors(survey.scores.removable)
        segments, curve = deep.plan(pieces, taken, grid, assessment.typical_skill, _budget(seen), GRACE_SECONDS)
        closed = taken[: seen.slots] | survey.scores.heard
        wanted = {
            r.id: (r.first_slot, r.first_slot + 2 * r.words + 1, max(count, 1))
            for r in recordings
            if (count := sampling.still_wanted(r, len(survey.recordings[r.id].sampled_words)))
            or r.id in survey.disputed
        }
        samples = remaining.samples(pieces, closed, list(wanted.values()), grid, context.random)
        # Where nothing is left to draw a sample from, none is waited for.
        free = pieces.first_slot[~closed[pieces.end_slot - 1] & (pieces.words > 0) & ~pieces.gross]
        unconfirmed |= {
            key for key, span in wanted.items() if key in in_hand or np.ptp(np.searchsorted(free, span[:2]))
        }
    scores = survey.scores._asdict() | spellings.arrays(recordings, adapted)
    arrays = plan_store.packed(segments=segments[:DEEP_PLAN_SEGMENTS], samples=samples, grid=grid, **scores)

    basis = {"generation": seen.generation, "claims_version": seen.claims_version, "answers": seen.answers}
    if not plan_store.save(context, project_id, project_id, version, arrays=arrays, curve=curve, **basis):
        return
    with context.locked(project_id) as (session, project):
        _store_estimates(session, project, survey, unconfirmed, seen.generation)
        assessing.store(session, project, assessment, context.clock())
        milestones.review(session, project, context.clock())
        jobs.replan_workers(session, project, context.clock(), everybody)
        if adapt_again:
            jobs.ask(session, project, JobKind.ADAPT, [project_id], context.clock())


def _store_estimates(
    session: Session, project: Project, survey: surveying.Survey, unconfirmed: Collection[str], generation: int
) -> None:
    project.error_rate, project.error_rate_low, project.error_rate_high = survey.error_rates
    project.samples = sum(summary.samples for summary in survey.recordings.values())
    # A recording that was screened since that `generation` is not in this survey.
    current = select(Recording.id, Recording.screened_in).filter_by(project_id=project.id, state=RecordingState.READY)
    surveyed = {key: at <= generation and key in survey.recordings for key, at in session.execute(current)}
    project.unconfirmed = sum(key in unconfirmed or not known for key, known in surveyed.items())
    session.execute(
        update(Recording), [{"id": key} | survey.recordings[key].columns for key in surveyed if surveyed[key]]
    )


def draw_up(context: Context, worker_id: str) -> WorkerPlan:
    """Only reads."""
    segments = NO_SEGMENTS
    with context.read() as session:
        worker = existing(session, Worker, worker_id)
        behind = session.get(Plan, worker.project_id)
        seen = existing(session, Project, worker.project_id)
        if behind and not worker.stopped and (archive := archives.under(session, seen, behind)):
            shared, taken = plan_store.arrays_of(session, behind), claims.closed_to(session, seen, worker_id)
            grid = cost_model.expected_seconds(timings(session, Answer.worker_id == worker_id), shared["grid"])
            free = batching.still_free(shared["segments"], taken)
            record = records.of(seen, worker)
            skill = record.fix, record.spoil_at_best
            segments = shortlist.plan(archive, taken, free, grid, skill, _budget(seen), GRACE_SECONDS)
    columns = {
        "arrays": plan_store.packed(segments=segments[:WORKER_PLAN_SEGMENTS]),
        "generation": behind.generation if behind else 0,
        "claims_version": seen.claims_version,
        "answers": worker.answers,
    }
    return WorkerPlan(seen.id, columns, jobs.is_fit_due(seen))


def plan_worker(
    context: Context, worker_id: str, version: int, draw_up: Callable[[Context, str], WorkerPlan] = draw_up
) -> None:
    plan = draw_up(context, worker_id)
    plan_store.save(context, plan.project_id, worker_id, version, **plan.columns)
    # Only now, so that the fit does not compete with this plan for the processor.
    if plan.is_fit_due:
        with context.locked(plan.project_id) as (session, project):
            jobs.learn_if_due(session, project, context.clock())


def prepare(context: Context, project_id: str) -> None:
    """Load what a large project's workers' plans share, so that none of them waits for it."""
    with context.read() as session:
        behind = session.get(Plan, project_id)
        if behind and (archive := archives.under(session, existing(session, Project, project_id), behind)):
            archive.spots  # noqa: B018 - a cached property


def timings(session: Session, whose: ColumnElement[bool]) -> cost_model.Timings:
    recent = (
        select(
            # A part of a gap is planned by the words that are expected in it.
            case(
                (Segment.part_slot.is_(None), Segment.end_slot // 2 - Segment.first_slot // 2),
                else_=Segment.expected_errors / mending.WRONG_SHARE,
            ),
            Segment.end - Segment.start,
            Segment.expected_errors,
            Answer.reported_ms,
        )
        .join_from(Answer, Segment)
        .join(Worker, Answer.worker_id == Worker.id)
        .where(whose, ~Answer.replaced)
        .order_by(Answer.id.desc())
        .limit(cost_model.RECENT_ANSWERS)
    )
    rows = np.array([tuple(row) for row in session.execute(recent)], np.float64).reshape(-1, 4)
    words, audio_seconds, errors, reported_ms = rows[::-1].T
    return cost_model.Timings(words, audio_seconds, errors, reported_ms / 1000)


def warm_up() -> None:
    """Compile the kernels and load the word lists, so that the first real plan is as quick as the rest."""
    start = np.arange(40.0)
    pieces = cut_pieces(start, start + 0.5, np.zeros(40, np.int32)).with_errors(np.linspace(0, 1, 81))
    grid = cost_model.expected_seconds(cost_model.Timings(*np.ones((4, 2))), PRIOR.grid())
    plans.plan(pieces, grid, 7.5)
    vocabulary.zipf("warm", "en")
    normalising.errors_between("warm", "up")


def _budget(project: Project) -> float:
    # A batch holds more than should fit, so even the last one needs a plan longer than itself.
    return max(project.free_ms / 1000, 2 * project.batch_seconds, GRACE_SECONDS)
