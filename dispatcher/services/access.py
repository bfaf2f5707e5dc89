"""Tokens, and who may reach what. Only hashes are stored."""

import hashlib
import secrets
from contextlib import suppress
from typing import TypeVar

from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, Invalid, NotFound, Unauthorized
from dispatcher.services.context import Context
from dispatcher.store.tables import (
    Base,
    Material,
    Project,
    ProjectState,
    Recording,
    Requester,
    Secret,
    SignIn,
    Worker,
    WorkerToken,
)

ADMIN = "admin"
# Building a query takes longer than running it, so those of the busiest routes are built once.
_WORKER_BY_TOKEN = select(Worker).join(WorkerToken).where(WorkerToken.hash == bindparam("hash"))

Row = TypeVar("Row", bound=Base)
Owned = TypeVar("Owned", Material, Recording, Worker)


def new_token() -> str:
    return secrets.token_hex(24)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def admin(context: Context) -> Requester:
    """The first requester, who also owns what is done from the command line."""
    return _get_or_add(context, Requester(id=ADMIN, name=ADMIN), ADMIN)


def set_up_admin(context: Context, token: str | None) -> str | None:
    """Give the first requester this token. If they end up with none, make one and return it, once."""
    admin(context)
    with context.write() as session:
        requester = session.get_one(Requester, ADMIN, with_for_update=True)
        made = None if token or requester.token_hash else new_token()
        if chosen := token or made:
            _set_token(session, requester, chosen)
    return made


def add_requester(context: Context, name: str) -> str:
    """Returns their token, which cannot be shown again."""
    if not name.strip():
        raise Invalid("a requester needs a name", "name")
    admin(context)
    token = new_token()
    try:
        with context.write() as session:
            session.add(Requester(name=name, token_hash=hashed(token)))
    except IntegrityError:
        raise Conflict(f"there is already a requester called {name!r}", "name") from None
    return token


def requesters(context: Context) -> list[tuple[str, int]]:
    """Each one's name and number of projects."""
    admin(context)
    query = select(Requester.name, func.count(Project.id)).outerjoin(Project).group_by(Requester.name)
    with context.read() as session:
        return [(name, projects) for name, projects in session.execute(query.order_by(Requester.name))]


def rotate_token(context: Context, name: str) -> str:
    """Returns the new token. The old one ends, and so do the requester's sign-ins."""
    admin(context)
    token = new_token()
    with context.write() as session:
        requester = session.scalar(select(Requester).where(Requester.name == name).with_for_update())
        if requester is None:
            raise NotFound(f"there is no requester called {name!r}", "name")
        _set_token(session, requester, token)
    return token


def without_token(context: Context) -> list[str]:
    """The names of the requesters who have no token, as after a restore."""
    with context.read() as session:
        return list(session.scalars(select(Requester.name).filter_by(token_hash=None).order_by(Requester.name)))


def shared_secret(context: Context, name: str) -> str:
    return _get_or_add(context, Secret(name=name, value=new_token()), name).value


def requester_for(context: Context, token: str) -> Requester:
    with context.read() as session:
        requester = session.scalar(select(Requester).where(Requester.token_hash == hashed(token)))
    if requester is None:
        raise Unauthorized("this needs a requester's token")
    return requester


def worker_for(context: Context, token: str) -> Worker:
    with context.read() as session:
        worker = session.scalar(_WORKER_BY_TOKEN, {"hash": hashed(token)})
    if worker is None:
        raise Unauthorized("this needs a worker's token")
    return worker


def own_project(context: Context, requester: Requester, project_id: str) -> Project:
    with context.read() as session:
        project = session.get(Project, project_id)
    if project is None or project.requester_id != requester.id:
        raise NotFound("no such project")
    return project


def own_recording(context: Context, requester: Requester, recording_id: str) -> Recording:
    return _own(context, requester, Recording, recording_id)


def own_material(context: Context, requester: Requester, material_id: str) -> Material:
    return _own(context, requester, Material, material_id)


def own_worker(context: Context, requester: Requester, worker_id: str) -> Worker:
    return _own(context, requester, Worker, worker_id)


def existing(session: Session, table: type[Row], row_id: str) -> Row:
    """A row that the caller has seen, unless it has been deleted since."""
    row = session.get(table, row_id)
    if row is None:
        raise NotFound(f"no such {table.__name__.lower()}")
    return row


def refuse_if_closed(project: Project) -> None:
    if project.state == ProjectState.CLOSED:
        raise Conflict("the project is closed")


def _set_token(session: Session, requester: Requester, token: str) -> None:
    if requester.token_hash != hashed(token):
        requester.token_hash = hashed(token)
        session.execute(delete(SignIn).where(SignIn.requester_id == requester.id))


def _own(context: Context, requester: Requester, table: type[Owned], row_id: str) -> Owned:
    with context.read() as session:
        row = session.scalar(
            select(table).join(Project).where(table.id == row_id, Project.requester_id == requester.id)
        )
    if row is None:
        raise NotFound(f"no such {table.__name__.lower()}")
    return row


def _get_or_add(context: Context, row: Row, key: str) -> Row:
    # Of two processes that start together, one adds the row and both read that one.
    with suppress(IntegrityError), context.write() as session:
        if session.get(type(row), key) is None:
            session.add(row)
    with context.read() as session:
        return session.get_one(type(row), key)
