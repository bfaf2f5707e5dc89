"""Weighing up a whole project: its crowd, and what is still worth change_set where somebody has already listened."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from dispatcher.planning.pieces import Purpose
from dispatcher.quality import believing, evidence, trust, weighing
from dispatcher.quality.answers import Heard
from dispatcher.quality.kinds import Kind
from dispatcher.quality.trust import Record
from dispatcher.quality.weighing import Skill
from dispatcher.services import change_sets, checked, claims, disagreement, records, screening
from dispatcher.services.change_sets import ChangeSet
from dispatcher.store.tables import (
    BatchState,
    Project,
    Recording,
    RecordingState,
    Segment,
    Standing,
    Worker,
)
from dispatcher.transcripts import normalising
from dispatcher.transcripts.changes import APPLIED, HELD, MACHINES, Change, Nearby, Source, Way, overlap

MOST_OPINIONS = 3
REQUESTER_WEIGHT = 2.0
WORKERS_TO_COMPARE = 5
SHARE_OF_TYPICAL_WORTH = 0.5
POOR_CROWD_WORTH, WORKERS_TO_WARN = 0.25, 2
# A second opinion is worth more than its chance of a gain suggests: it also tells who is to be believed.
SECOND_OPINION_VALUE = 1.5


@dataclass(frozen=True, eq=False)
class Assessment:
    change_set: ChangeSet
    by_worker: Mapping[str, Record]
    weighed: Mapping[str, Sequence[Change]]
    reviews: Mapping[str, list[float]]
    settings: list[float]
    judged: Sequence[Record]
    """Of the workers who have given enough evidence."""
    reopen: Mapping[str, claims.Span]
    """By segment's id."""
    free_errors_removed: float
    covered: Mapping[str, checked.Checked]
    blamed: Collection[str]
    """The recordings that people disagree with wholesale."""

    @property
    def typical_skill(self) -> Skill:
        """Of whoever is likely to do the next work."""
        # A careful worker's record starts out modest, and would make the first forecasts a tenth too low.
        helpful = [trust.FULL_TRUST if r.looks_careful else r for r in self.judged if r.worth > trust.LEAST_WORTH]
        helpful = helpful or [trust.FULL_TRUST]
        return Skill(fmean(record.fix for record in helpful), median(record.spoil_at_best for record in helpful))


def assess(session: Session, project: Project, recordings: Sequence[Recording], draft_doubt: float) -> Assessment:
    """Reads only. The project and its workers are left detached, as they will be once this is `stored`."""
    change_set = change_sets.load(session, Recording.project_id == project.id, to_learn=True)
    workers = list(change_set.workers.values())
    session.expunge_all()
    earlier = records.in_force(project, workers)
    weighed = change_sets.weigh(project, change_set, earlier)
    overridden = {recording.id for recording in recordings if recording.offset_given}
    blamed, hidden = disagreement.faults(change_set.answers, change_set.workers, weighed, overridden)
    change_set = replace(change_set, hidden=hidden)
    reviews: dict[str, list[float]] = {}
    if project.quality_checks:
        tallies = _reviews(weighed, earlier)
        misheard = any(answer.misheard for answers in change_set.void.values() for answer in answers)
        for key, counts in disagreement.excused_evidence(session, project, hidden) if misheard or hidden else ():
            tallies[key] = tallies.get(key, evidence.empty()) - counts
        for key in change_set.workers:
            tally = tallies[key].round(3)
            if tally.tolist() != (change_set.workers[key].reviews or evidence.empty().tolist()):
                reviews[key] = change_set.workers[key].reviews = tally.tolist()
        project.trust_settings = trust.settings_given(records.tallies_of(workers), draft_doubt).tolist()
    by_worker = records.in_force(project, workers)
    weighed = change_sets.weigh(project, change_set, by_worker)
    covered = {r.id: checked.of(r, change_set, by_worker, weighed.get(r.id, ())) for r in recordings}
    reopen = {
        answer.segment_id: (answer.first_claimed, answer.end_claimed)
        for r in recordings
        for answer in _worth_another_ear(project, change_set, r, weighed.get(r.id, ()), covered[r.id])
    }
    judged = [by_worker[worker.id] for worker in workers if records.can_be_judged(worker)]
    free = sum(_machine_gain(change) for items in weighed.values() for change in items)
    return Assessment(
        change_set, by_worker, weighed, reviews, project.trust_settings, judged, reopen, free, covered, blamed
    )


def store(session: Session, project: Project, assessment: Assessment, now: float) -> None:
    """The caller holds the project's lock."""
    worths = [record.worth for record in assessment.judged]
    project.trust_settings, project.free_errors_removed = assessment.settings, assessment.free_errors_removed
    project.least_worth = SHARE_OF_TYPICAL_WORTH * median(worths) if len(worths) >= WORKERS_TO_COMPARE else 0.0
    project.poor_crowd = (
        len(worths) >= min(WORKERS_TO_WARN, len(assessment.by_worker) or 1) and fmean(worths) < POOR_CROWD_WORTH
    )
    bar = records.dismissal_bar(project)
    suspects = {key for key, record in assessment.by_worker.items() if record.clearly_worth_less_than(bar)}
    change_set = assessment.change_set
    wronged = {answer.worker_id for answers in change_set.void.values() for answer in answers if answer.misheard}
    wronged |= {answer.worker_id for key in change_set.hidden for answer in change_set.answers[key]}
    for worker in session.scalars(select(Worker).where(Worker.id.in_(suspects | set(assessment.reviews)))).all():
        worker.reviews = assessment.reviews.get(worker.id, worker.reviews)
        if worker.standing == Standing.DISMISSED and worker.id in wronged - suspects:
            worker.standing = Standing.CHECKED
        records.dismiss_if_unhelpful(session, project, worker, assessment.by_worker[worker.id], now)
    if assessment.reopen:
        still_closed = update(Segment).where(Segment.id.in_(assessment.reopen), ~Segment.reopened)
        reopened = session.scalars(still_closed.values(reopened=True).returning(Segment.id)).all()
        claims.release(session, project, [assessment.reopen[key] for key in reopened])
    open_to_blame = select(Recording).where(Recording.state == RecordingState.READY, ~Recording.offset_given)
    for recording in (
        session.scalars(open_to_blame.where(Recording.id.in_(assessment.blamed))).all() if assessment.blamed else ()
    ):
        screening.set_state(session, project, recording, disagreement.CAUSE, now)


def after_listening(
    assessment: Assessment, recording: Recording, errors: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """From a draft's expected errors: those left in its transcript, and those that buying each slot could remove."""
    left = errors.copy()
    for answer in assessment.change_set.answers.get(recording.id, ()):
        heard, record = slice(answer.first_slot, answer.end_slot), assessment.by_worker[answer.worker_id]
        left[heard] = weighing.errors_missed(left[heard], records.skill(record))
    removable = left.copy()
    # The applied changes come last, and so have the last word on their slots.
    for change in sorted(assessment.weighed.get(recording.id, ()), key=lambda change: change.status == APPLIED):
        if change.start is not None or change.implausible:
            continue
        if change.source in MACHINES and not change.approved:
            if change.errors:
                _after_machine(change, left, removable)
        elif change.status in (APPLIED, HELD) and (change.errors or change.source == Source.REQUESTER):
            slots = slice(change.first_slot, change.end_slot, 2)
            wrong = 1 - change.chance if change.status == APPLIED else change.chance
            left[slots] = wrong * change.errors / len(left[slots])
            removable[slots] = left[slots] * SECOND_OPINION_VALUE
    return left, removable


def _after_machine(change: Change, left: NDArray[np.float32], removable: NDArray[np.float32]) -> None:
    slots = slice(change.first_slot, change.end_slot, 2)
    right = change.chance * (1 if change.opinions else 1 - change.both_wrong)
    errors = change.errors / len(left[slots])
    if change.status == APPLIED:
        # Words that it adds were expected in the gaps within and around it.
        gaps = slice(change.first_slot - 1, change.end_slot + 1, 2)
        if change.first_slot % 2 and errors > 1:
            removable[gaps] = left[gaps] = left[gaps] * (1 - right)
        removable[slots] = left[slots] = (1 - right) * errors
    elif change.status == HELD and not change.opinions:
        removable[slots] = left[slots] = np.maximum(left[slots], right * min(errors, 1))


def _machine_gain(change: Change) -> float:
    """The errors that a machine's change removes if it is right, less those that it adds if the draft was."""
    if change.status != APPLIED or change.source not in MACHINES:
        return 0.0
    heard = change.opinions or change.approved
    return change.errors * (2 * change.chance - 1 if heard else 2 * change.doubt - change.both_wrong - 1)


def _reviews(weighed: Mapping[str, Sequence[Change]], by_worker: Mapping[str, Record]) -> dict[str, evidence.Tally]:
    tallies = {key: evidence.empty() for key in by_worker}
    # Somebody who changes nothing contradicts everybody, and that says nothing about them.
    weights = {key: round(record.fix * (record.worth > trust.LEAST_WORTH), 1) for key, record in by_worker.items()}
    for items in weighed.values():
        edits = [change for change in items if change.source == Source.REQUESTER and not change.undone]
        # A worker could not know how a name is written.
        edits = [edit for edit in edits if not edit.name_id]
        for change in items:
            # Two people seldom type a whole passage alike.
            if (
                change.worker_id
                and change.errors
                and change.kind != Kind.REWRITE
                and not (change.misheard or change.implausible)
            ):
                # Leaving a change that was in the line is too easy to count as agreement.
                verdicts = [
                    (bool(agrees), weights[key])
                    for key, agrees, way in change.opinions
                    if not (agrees and way == Way.GIVEN)
                ]
                if (ruling := _ruling(change, edits)) is not None:
                    verdicts.append((ruling, REQUESTER_WEIGHT))
                for agrees, weight in verdicts:
                    evidence.add_review(tallies[change.worker_id], change.doubt, agrees, weight)
    return tallies


def _ruling(change: Change, edits: Sequence[Change]) -> bool | None:
    """Whether the requester has agreed with a change, if they have said."""
    if change.undone or change.approved:
        return not change.undone
    over = [edit for edit in edits if overlap(edit, change)]
    if not over or not change.text:
        return None
    kept, typed = (" ".join(normalising.spoken(text)[1]) for text in (over[-1].text, change.text))
    return f" {typed} " in f" {kept} "


def _worth_another_ear(
    project: Project, change_set: ChangeSet, recording: Recording, weighed: Sequence[Change], covered: checked.Checked
) -> Iterator[Heard]:
    """Answers that say nothing, those of workers who have been stopped, and those that leave a question open."""
    void, answers = change_set.void.get(recording.id, ()), change_set.answers.get(recording.id, ())
    listeners = Nearby([answer for answer in (*answers, *void) if not (answer.misheard or answer.implausible)])
    undecided = Nearby(
        [
            change
            for change in weighed
            if believing.is_open(change) and change.worker_id and len(change.opinions) < MOST_OPINIONS - 1
        ]
    )

    def is_among_first(answer: Heard, tries: int) -> bool:
        """Fewer other workers, who are still here to be believed, have had most of its slots before."""
        others = (o for o in listeners.over(answer) if o.id < answer.id and not change_set.workers[o.worker_id].stopped)
        shared = sum(min(o.end_slot, answer.end_slot) - max(o.first_slot, answer.first_slot) for o in others)
        return bool(shared < (tries - 0.5) * (answer.end_slot - answer.first_slot))

    def leaves_gross_error(answer: Heard) -> bool:
        is_open = answer.reason == Purpose.GROSS_ERROR.label and not covered.has(answer)
        return is_open and is_among_first(answer, MOST_OPINIONS - 1)

    for answer in (*answers, *void):
        if answer.reopened or answer.state == BatchState.OPEN:
            continue
        if (
            answer.misheard
            or answer.implausible
            or (answer.unclear and is_among_first(answer, 1))
            or leaves_gross_error(answer)
            or (
                project.quality_checks and (change_set.workers[answer.worker_id].stopped or any(undecided.over(answer)))
            )
        ):
            yield answer
