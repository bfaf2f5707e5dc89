"""Workers' records, derived from their evidence, and what is done about them."""

import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache
from sqlalchemy.orm import Session

from dispatcher.quality import evidence, trust
from dispatcher.quality.trust import Record
from dispatcher.quality.weighing import Skill
from dispatcher.services import disagreement, events, jobs
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import Project, Standing, Worker

CHECKS_TO_JUDGE = 2
ANSWERS_TO_JUDGE = 40
"""For drafts in which no check can be planted."""
CACHED_WORKERS = 10_000

# Each worker's last record, with a hash of what it was derived from. An export asks for it once a recording.
_latest: LRUCache[str, tuple[int, Record]] = LRUCache(CACHED_WORKERS)
_lock = threading.Lock()


def tally_of(worker: Worker) -> evidence.Tally:
    counts = (np.array(counts) for counts in (worker.evidence, worker.reviews) if counts)
    # Reviews take back the evidence of misheard answers, which was rounded when it was stored.
    return np.maximum(sum(counts, evidence.empty()), 0)


def tallies_of(workers: Sequence[Worker]) -> evidence.Tally:
    return np.reshape([tally_of(worker) for worker in workers], (-1, evidence.SIZE))


def checks_of(worker: Worker) -> float:
    return float(tally_of(worker)[[evidence.RESTORED, evidence.LEFT, evidence.MANGLED, evidence.IMPLAUSIBLE]].sum())


def measured(project: Project, workers: Sequence[Worker]) -> list[Record]:
    """What the evidence says, whatever the requester has decided."""
    settings = tuple(project.trust_settings or ())
    grounds = {worker.id: hash((settings, tally_of(worker).tobytes())) for worker in workers}
    with _lock:
        known = {key: kept[1] for key in grounds if (kept := _latest.get(key)) and kept[0] == grounds[key]}
    if others := [worker for worker in workers if worker.id not in known]:
        found = trust.records(tallies_of(others), np.array(settings) if settings else None)
        with _lock:
            for worker, record in zip(others, found, strict=True):
                known[worker.id], _latest[worker.id] = record, (grounds[worker.id], record)
    return [known[worker.id] for worker in workers]


def in_force(project: Project, workers: Sequence[Worker]) -> dict[str, Record]:
    """By worker's id, the record that their answers are weighed by."""
    if not project.quality_checks:
        return {worker.id: trust.FULL_TRUST for worker in workers}
    return {
        worker.id: trust.FULL_TRUST if worker.standing == Standing.TRUSTED else record
        for worker, record in zip(workers, measured(project, workers), strict=True)
    }


def of(project: Project, worker: Worker) -> Record:
    return in_force(project, [worker])[worker.id]


def skill(record: Record) -> Skill:
    return Skill(record.fix, record.spoil)


def can_be_judged(worker: Worker) -> bool:
    return checks_of(worker) >= CHECKS_TO_JUDGE or worker.answers >= ANSWERS_TO_JUDGE


def dismissal_bar(project: Project) -> float:
    return max(trust.LEAST_WORTH, project.least_worth)


def dismiss_if_unhelpful(session: Session, project: Project, worker: Worker, record: Record, now: float) -> None:
    """Their pay is not touched. The project's job reopens their segments."""
    if not (project.quality_checks and worker.standing == Standing.CHECKED and can_be_judged(worker)):
        return
    if record.clearly_worth_less_than(dismissal_bar(project)) and (
        record.pastes or not disagreement.is_excused(session, worker)
    ):
        _change_standing(session, project, worker, Standing.DISMISSED, now)


def set_standing(context: Context, worker: Worker, standing: Standing) -> Worker:
    with context.locked(worker.project_id) as (session, project):
        worker = existing(session, Worker, worker.id)
        _change_standing(session, project, worker, standing, context.clock())
    return worker


def _change_standing(session: Session, project: Project, worker: Worker, standing: Standing, now: float) -> None:
    """The only place where a worker is stopped."""
    was_stopped, worker.standing = worker.stopped, standing
    if worker.stopped and not was_stopped:
        events.worker_stopped(session, project, worker, now)
    jobs.replan_project(session, project, now)
