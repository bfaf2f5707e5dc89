"""Paid time outside batches: reading the instructions, practising, and being kept waiting.

A client reports totals, which are paid as far as the server saw that time pass and within caps that hold for a
worker's whole time in the project. It is paid once they have answered, or have turned out to get no work. Any
sooner, and new names could drain a budget.
"""

from sqlalchemy.orm import Session

from dispatcher.services import milestones, pay
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.time_box import GRACE_SECONDS
from dispatcher.store.tables import EntryKind, Project, Stint, Worker

KINDS = EntryKind.INSTRUCTIONS, EntryKind.PRACTICE, EntryKind.WAITING
NONE_MS = [0] * len(KINDS)

CAPS_MS = 300_000, 120_000, 300_000
WAITING_PER_WORK = 0.1
"""The cap on waiting grows by this share of the time spent in batches."""
LONGEST_LOOK_SECONDS = 15
"""Somebody who is waiting asks again within this."""


def report(context: Context, worker: Worker, **seconds: float) -> Worker:
    """The worker's total seconds so far, by kind. A total never falls, so this is repeatable."""
    with context.locked(worker.project_id) as (session, project):
        worker, now = existing(session, Worker, worker.id), context.clock()
        sent = [pay.milliseconds(seconds.get(kind, 0)) for kind in KINDS]
        earlier = worker.extra_reported_ms or NONE_MS
        worker.extra_reported_ms = list(map(max, earlier, _within_bounds(project, worker, sent, now)))
        catch_up(session, project, worker, now)
        milestones.review(session, project, now)
    return worker


def reported_seconds(worker: Worker) -> dict[str, float]:
    """As far as it was accepted."""
    return {kind.value: ms / 1000 for kind, ms in zip(KINDS, worker.extra_reported_ms or NONE_MS, strict=True)}


def unpaid_ms(worker: Worker) -> int:
    return sum(worker.extra_reported_ms) - sum(worker.extra_paid_ms)


def catch_up(session: Session, project: Project, worker: Worker, now: float, finishing: bool = False) -> None:
    """Pay what has been reported, as far as there is budget. The caller holds the project's lock.

    `finishing` says that the worker's stint is about to be finished.
    """
    if not (unpaid_ms(worker) and (worker.answers or finishing or _came_in_vain(project, worker))):
        return
    stint = pay.open_stint(session, worker)
    if worker.stint_id and not stint:
        return
    pay.keep_margin(project, worker)
    paid = list(worker.extra_paid_ms or NONE_MS)
    for index, kind in enumerate(KINDS):
        due_ms = worker.extra_reported_ms[index] - paid[index]
        if stint:
            due_ms = min(due_ms, _room_ms(stint))
        paid[index] += pay.earn_unreserved(session, project, worker, kind, due_ms, now)
    worker.extra_paid_ms = paid


def note_request(worker: Worker, stint: Stint | None, now: float) -> None:
    """The worker has asked for a batch. If they had been told to wait, the server has seen them do so."""
    if worker.waiting and worker.seen_at:
        waited_ms = pay.milliseconds(min(max(now - worker.seen_at, 0), LONGEST_LOOK_SECONDS))
        worker.waited_ms += waited_ms
        if stint:
            stint.waited_ms += waited_ms
    worker.started_at = worker.started_at or now
    worker.seen_at = now


def _came_in_vain(project: Project, worker: Worker) -> bool:
    """They arrived while there was work, and asked for some, but it has ended."""
    return bool(project.outcome and worker.arrived_at and worker.started_at and not worker.stint_id)


def _room_ms(stint: Stint) -> int:
    """What keeps a stint within the cost that its place was reckoned at."""
    return max(0, stint.length_ms + pay.milliseconds(GRACE_SECONDS) - stint.worked_ms)


def _within_bounds(project: Project, worker: Worker, sent: list[int], now: float) -> list[int]:
    work_ms = worker.paid_ms - sum(worker.extra_paid_ms)
    caps = *CAPS_MS[:-1], CAPS_MS[-1] + int(WAITING_PER_WORK * work_ms)
    instructions, practice, waiting = map(min, sent, caps)
    if project.trust_reported_time:
        return [instructions, practice, waiting]
    before_work_ms = pay.milliseconds((worker.started_at or now) - worker.arrived_at) if worker.arrived_at else 0
    read, practised, _ = worker.extra_reported_ms or NONE_MS
    instructions = max(read, min(instructions, before_work_ms - practised))
    return [instructions, min(practice, before_work_ms - instructions), min(waiting, worker.waited_ms)]
