"""Letting a worker in: by the open link, a personal one, or from a platform."""

import hmac

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, Invalid
from dispatcher.services import pay, places, stints
from dispatcher.services.access import hashed, new_token
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Connector, Project, Stint, StintState, Worker, WorkerToken


def named(session: Session, project_id: str, external_id: str) -> Worker | None:
    return session.scalar(select(Worker).where(Worker.project_id == project_id, Worker.external_id == external_id))


def named_or_added(session: Session, project: Project, external_id: str, now: float) -> Worker:
    return named(session, project.id, external_id) or _add(session, project, external_id, now)


def by_open_link(
    session: Session,
    project: Project,
    external_id: str | None,
    secret: str | None,
    submission_id: str | None,
    now: float,
) -> Worker:
    """An id in a link proves nothing, so it belongs to whoever brings the secret that it first came with."""
    connector = session.get(Connector, project.id)
    if not external_id:
        raise Invalid("external_id is needed to join by the project's open link", "external_id")
    if connector and connector.verified:
        raise Conflict("this project takes only workers who come from its study on the platform", "submission_id")
    worker = named(session, project.id, external_id)
    if worker is None:
        _check_cap(session, project)
        worker = _add(session, project, external_id, now)
        worker.join_secret_hash = hashed(worker.id + secret) if secret else None
        if connector:
            stints.start(session, project, worker, connector, submission_id, now)
        return worker
    if not hmac.compare_digest(hashed(worker.id + (secret or "")), worker.join_secret_hash or ""):
        if not (secret and _left_nothing_behind(session, worker)):
            raise Conflict(f"{external_id!r} has already joined, with another join_secret", "external_id")
        # This may be another person, who has yet to agree to anything.
        worker.join_secret_hash, worker.consented_at = hashed(worker.id + secret), None
        _end_tokens(session, worker)
    start_again(session, project, worker, submission_id, now)
    return worker


def start_again(session: Session, project: Project, worker: Worker, submission_id: str | None, now: float) -> None:
    """Somebody who abandoned a stint may have a new one. Somebody who finished one may not."""
    last = pay.latest_stint(session, worker)
    if not last or last.state != StintState.ABANDONED:
        return
    connector = session.get(Connector, project.id)
    if connector is None:
        worker.stint_id = None
    elif not (connector.verified or worker.stopped):
        _check_cap(session, project)
        stints.start(session, project, worker, connector, submission_id or last.submission_id, now)


def verified(
    session: Session, project: Project, external_id: str, submission_id: str, now: float
) -> tuple[Worker, Stint]:
    """For an arrival whom the platform has given a place, whatever the cap is now. A submission has one stint."""
    worker = named_or_added(session, project, external_id, now)
    if worker.revoked:
        raise Conflict("the requester has ended your access to this project", "external_id")
    own = select(Stint).where(Stint.worker_id == worker.id, Stint.submission_id == submission_id)
    if stint := session.scalar(own):
        return worker, stint
    if earlier := pay.open_stint(session, worker):
        stints.abandon(session, project, earlier, "replaced", now)
    return worker, stints.start(session, project, worker, session.get_one(Connector, project.id), submission_id, now)


def new_session(session: Session, worker: Worker, arrived_at: float | None) -> str:
    """A new token. Earlier ones stay valid. Reading is paid from `arrived_at`, which is None if there was no work."""
    if worker.arrived_at is None and worker.seen_at is None:
        worker.arrived_at = arrived_at
    token = new_token()
    session.add(WorkerToken(hash=hashed(token), worker_id=worker.id))
    return token


def shut_out(session: Session, project: Project, worker: Worker, now: float) -> None:
    """End their access, and with it their batch and their stint, which would hold budget that they cannot earn."""
    reset_access(session, worker, None)
    stints.end_work(session, project, worker, "revoked", now)


def reset_access(session: Session, worker: Worker, link_hash: str | None) -> None:
    """Leave them no way in but this personal link, if there is one."""
    worker.link_hash, worker.join_secret_hash, worker.revoked = link_hash, None, link_hash is None
    _end_tokens(session, worker)


def _end_tokens(session: Session, worker: Worker) -> None:
    session.execute(delete(WorkerToken).where(WorkerToken.worker_id == worker.id))


def _add(session: Session, project: Project, external_id: str, now: float) -> Worker:
    worker = Worker(id=new_id(), project_id=project.id, external_id=external_id, created_at=now)
    session.add(worker)
    session.flush()
    return worker


def _check_cap(session: Session, project: Project) -> None:
    if places.under_cap(session, project) == 0:
        raise Conflict(stints.NO_PLACE, "places")


def _left_nothing_behind(session: Session, worker: Worker) -> bool:
    """An id that was only opened, on a phone or by somebody guessing, is free again once its stint has lapsed."""
    last = pay.latest_stint(session, worker)
    lapsed = last is not None and last.state == StintState.ABANDONED
    return lapsed and not (worker.answers or worker.earned or worker.revoked or worker.link_hash)
