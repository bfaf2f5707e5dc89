"""Taking back what a made-up id has earned, as after a link has leaked."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher import money
from dispatcher.errors import Conflict
from dispatcher.services import joining, milestones, pay, payments
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import LedgerEntry, Project, StintState, Worker


def void(context: Context, worker: Worker) -> payments.Balance:
    """End their access, and give their pay and their place back to the project. Repeatable."""
    with context.locked(worker.project_id) as (session, project):
        worker, now = existing(session, Worker, worker.id), context.clock()
        if worker.answers or worker.paid:
            raise Conflict("this worker has given answers or been paid, so their pay stands")
        payments.check_not_being_paid(session, worker)
        joining.shut_out(session, project, worker, now)
        if stint := pay.latest_stint(session, worker):
            project.margins -= stint.state == StintState.FINISHED
            stint.state, stint.reason, stint.redirect_url = StintState.ABANDONED, "voided", None
            stint.earned = money.ZERO
        _reverse_earnings(session, project, worker, now)
        milestones.review(session, project, now)
        return payments.balance(session, project, worker)


def _reverse_earnings(session: Session, project: Project, worker: Worker, now: float) -> None:
    entries = session.scalars(select(LedgerEntry).where(LedgerEntry.worker_id == worker.id)).all()
    for kind in sorted({entry.kind for entry in entries}):
        ms = sum(entry.ms for entry in entries if entry.kind == kind)
        amount = sum((entry.amount for entry in entries if entry.kind == kind), money.ZERO)
        if ms or amount:
            pay.earn(session, project, worker, LedgerEntry(kind=kind, ms=-ms, amount=-amount, created_at=now))
    # Some are left if the percentage has changed since they were earned.
    pay.add_to_totals(project, worker, fee=-worker.fees)
    project.margins -= worker.has_margin
    worker.base_earned = money.ZERO
    worker.paid_ms, worker.extra_reported_ms, worker.extra_paid_ms, worker.has_margin = 0, [], [], False
