"""A project's slides, notes and glossaries. Text is read at once, and pictures of text in a job."""

import hashlib
import time
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session, undefer

from dispatcher.adaptation.materials import ocr, reading
from dispatcher.errors import Invalid, TooLarge
from dispatcher.services import erasing, jobs, listening
from dispatcher.services.access import existing, refuse_if_closed
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.services.recordings import Upload
from dispatcher.store.tables import JobKind, Material, MaterialState, Project, Recording
from dispatcher.transcripts import tokens

MAX_PROJECT_WORDS = 5_000_000
# A long scan is read in turns, so that imports on the same queue get theirs.
TURN_SECONDS = 5.0


def add(context: Context, project_id: str, file: Upload, recording_id: str | None = None) -> Material:
    data = file.stream.read(reading.MAX_BYTES + 1)
    try:
        lines, scans = reading.read(data, file.filename)
        failure = None
        if scans and not ocr.installed():
            scans, failure = [], f"it has pictures of text; to have them read, {ocr.WHAT_TO_INSTALL}"
        if not lines and not scans:
            raise Invalid(failure or "it holds no text")
    except Invalid as error:
        raise type(error)(f"{file.filename}: {error}", "file") from None
    material = Material(
        project_id=project_id,
        recording_id=recording_id,
        name=file.filename,
        digest=hashlib.sha256(data).hexdigest(),
        created_at=context.clock(),
        text="",
        words=0,
        content=data if scans else None,
    )
    _extend(material, lines, scans, failure)
    with context.locked(project_id) as (session, project):
        refuse_if_closed(project)
        if recording_id:
            existing(session, Recording, recording_id)
        same = select(Material).filter_by(project_id=project_id, recording_id=recording_id, digest=material.digest)
        if twin := session.scalar(same):
            if not twin.failure:
                return twin
            # What was in its way may have been put right.
            session.delete(twin)
        held = session.scalar(select(func.sum(Material.words)).where(Material.project_id == project_id)) or 0
        if held + material.words > MAX_PROJECT_WORDS:
            raise TooLarge(f"{file.filename}: a project's materials may have {MAX_PROJECT_WORDS:,} words", "file")
        session.add(material)
        session.flush()
        _ask_for_what_follows(context, session, project, material)
    return material


def add_file(context: Context, project_id: str, path: Path, recording_id: str | None = None) -> Material:
    with path.open("rb") as stream:
        return add(context, project_id, Upload(tokens.clean(path.name), stream), recording_id)


def every(context: Context, project_id: str) -> Sequence[Material]:
    return listing(context, project_id, per_page=10**9).items


def listing(
    context: Context, project_id: str, recording_id: str | None = None, page: int = 1, per_page: int = PER_PAGE
) -> Page[Material]:
    """All of a project's, or those that serve one recording: its own and the whole project's."""
    query = select(Material).where(Material.project_id == project_id)
    if recording_id:
        query = query.where(or_(Material.recording_id == recording_id, Material.recording_id.is_(None)))
    order = Material.recording_id.is_not(None), Material.created_at, Material.name, Material.id
    return page_of(context, query.order_by(*order), page, per_page)


def owners(context: Context, materials: Sequence[Material]) -> dict[str, str]:
    """The names of their recordings, by id."""
    named = select(Recording.id, Recording.name).where(Recording.id.in_({row.recording_id for row in materials}))
    with context.read() as session:
        return dict(session.execute(named).all())


def text_of(context: Context, material: Material) -> str:
    with context.read() as session:
        return existing(session, Material, material.id).text


def delete(context: Context, material: Material) -> None:
    with context.locked(material.project_id) as (session, project):
        jobs.forget(session, JobKind.READ_SCANS, material.id)
        session.delete(existing(session, Material, material.id))
        erasing.ask_for_rows(context, session)
        session.flush()
        jobs.outdate_plans(session, project, context.clock())


def read_scans(context: Context, material_id: str, _version: int) -> None:
    with context.read() as session:
        seen = session.get(Material, material_id, options=[undefer(Material.content)])
    if seen is None or seen.content is None:
        return
    lines, left, failure = [], list(seen.scans), None
    deadline = time.monotonic() + TURN_SECONDS
    try:
        while left and (left == seen.scans or time.monotonic() < deadline):
            lines += reading.read_scan(seen.content, left.pop(0), context.tools.ocr_languages)
    except Invalid as error:
        left, failure = [], str(error)
    _record(context, seen, lines, left, failure)


def give_up(context: Context, material_id: str) -> None:
    with context.read() as session:
        seen = existing(session, Material, material_id)
    _record(context, seen, [], [], "the server could not read its pictures; its log has the cause")


def _record(context: Context, seen: Material, lines: list[str], left: list[int], failure: str | None) -> None:
    with context.locked(seen.project_id) as (session, project):
        material = existing(session, Material, seen.id)
        # Otherwise another run of this job got here first.
        if material.scans and material.scans == seen.scans:
            _extend(material, lines, left, failure)
            _ask_for_what_follows(context, session, project, material)


def _extend(material: Material, lines: list[str], left: list[int], failure: str | None) -> None:
    added = "".join(f"{line}\n" for line in lines)
    material.text += added
    material.words += len(added.split())
    material.scans, material.failure = left, failure
    if left:
        material.state = MaterialState.READING
    elif material.text:
        material.state, material.content = MaterialState.READY, None
    else:
        material.state, material.content = MaterialState.FAILED, None
        material.failure = failure or "no text was found in it"


def _ask_for_what_follows(context: Context, session: Session, project: Project, material: Material) -> None:
    if material.state == MaterialState.READING:
        jobs.ask(session, project, JobKind.READ_SCANS, [material.id], context.clock())
    elif material.state == MaterialState.READY:
        jobs.outdate_plans(session, project, context.clock())
        listening.after_new_material(context, session, project, material)
