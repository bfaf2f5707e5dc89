"""What other systems can be told of. Each call writes to the outbox, in the transaction of the event itself."""

import json
from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.services import jobs
from dispatcher.store.tables import Delivery, JobKind, Project, Recording, RecordingState, Webhook, Worker


class Event(StrEnum):
    RECORDING_READY = "recording.ready"
    RECORDING_FAILED = "recording.failed"
    RECORDING_MISMATCHED = "recording.mismatched"
    BUDGET_SPENT = "project.budget_spent"
    PROJECT_FINISHED = "project.finished"
    WORKER_STOPPED = "worker.stopped"
    STUDY_NEEDS_ATTENTION = "study.needs_attention"


def recording_settled(session: Session, project: Project, recording: Recording, now: float) -> None:
    if recording.state == RecordingState.READY:
        tell(session, project, Event.RECORDING_READY, now, recording_id=recording.id, name=recording.name)
    else:
        facts = {"recording_id": recording.id, "name": recording.name, "failure": recording.failure}
        is_failed = recording.state == RecordingState.FAILED
        tell(session, project, Event.RECORDING_FAILED if is_failed else Event.RECORDING_MISMATCHED, now, **facts)


def budget_spent(session: Session, project: Project, now: float) -> None:
    facts = {"budget_seconds": project.budget_seconds, "spent_seconds": project.spent_seconds}
    tell(session, project, Event.BUDGET_SPENT, now, **facts)


def project_finished(session: Session, project: Project, reason: str, now: float) -> None:
    tell(session, project, Event.PROJECT_FINISHED, now, reason=reason)


def worker_stopped(session: Session, project: Project, worker: Worker, now: float) -> None:
    facts = {"worker_id": worker.id, "external_id": worker.external_id, "standing": worker.standing}
    tell(session, project, Event.WORKER_STOPPED, now, **facts)


def study_needs_attention(session: Session, project: Project, message: str, now: float) -> None:
    tell(session, project, Event.STUDY_NEEDS_ATTENTION, now, message=message)


def tell(session: Session, project: Project, event: Event, now: float, **facts: object) -> None:
    # All of the requester's are locked, in one order, so that two of their projects cannot deadlock.
    theirs = select(Webhook).where(Webhook.requester_id == project.requester_id).order_by(Webhook.id)
    for webhook in session.scalars(theirs.with_for_update()).all():
        if not webhook.events or event in webhook.events:
            post(session, webhook, event, {"project_id": project.id, **facts}, now).project_id = project.id


def post(session: Session, webhook: Webhook, kind: str, data: dict[str, object], now: float) -> Delivery:
    """The caller holds the webhook's lock."""
    timestamp = datetime.fromtimestamp(now, UTC).isoformat(timespec="milliseconds")
    body = json.dumps({"type": kind, "timestamp": timestamp, "data": data})
    jobs.ask_errand(session, JobKind.DELIVER, webhook.id, now)
    delivery = Delivery(webhook_id=webhook.id, type=kind, body=body, created_at=now, due_at=now)
    session.add(delivery)
    return delivery
