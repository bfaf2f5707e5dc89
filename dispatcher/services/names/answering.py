"""The requester's answer on a name: its preview, its changes, and taking it all back."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from dispatcher.adaptation import spelling
from dispatcher.adaptation.names import respelling
from dispatcher.adaptation.names.concordance import key_of
from dispatcher.adaptation.names.respelling import Respelling
from dispatcher.errors import Conflict, Invalid, NotFound, TooLarge
from dispatcher.services import claims, deciding
from dispatcher.services.context import Context
from dispatcher.services.names import places, standing
from dispatcher.services.names.standing import Standing
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.store.columns import new_id
from dispatcher.store.tables import ChangeRow, Name, Project, Recording
from dispatcher.transcripts import changes

MOST_PLACES = 20_000

Found = list[tuple[Standing, list[Respelling]]]


def preview(context: Context, project: Project, text: str, spellings: Sequence[str]) -> list[places.Place]:
    """The places that would change, in reading order."""
    written = {key_of(own): own for own in spellings}
    return [
        places.at(own, place.first, place.end, written[place.key], place.text)
        for own, found in _found(context, project, text, spellings)
        for place in _differing(own, found)
    ]


def answer(
    context: Context,
    project: Project,
    text: str | None,
    spellings: Sequence[str],
    apart: Sequence[str] = (),
    left_out: Collection[str] = (),
) -> Name:
    """Write `text` for the spellings, except at the places `left_out`. With no text they stay as they are.

    The spellings that are kept `apart` are another name, and may be asked about by themselves.
    """
    keys, left_out = set(map(key_of, spellings)), set(left_out)
    if keys & set(map(key_of, apart)):
        raise Invalid("a spelling cannot be both replaced and kept apart", "apart")
    name = Name(id=new_id(), project_id=project.id, text=text, spellings=list(spellings), apart=list(apart))
    name.created_at, name.places, name.recordings = context.clock(), 0, []
    rows: list[dict[str, Any]] = []
    text = text or ""
    for own, found in _found(context, project, text, [*spellings, *apart]) if text else ():
        wording = own.concordance.wording
        meant = {p for p in found if p.key in keys and places.id_of(own, p.first) not in left_out}
        if not all(own.recording.withholds(*wording.times[place.first]) for place in meant):
            name.recordings.append(own.recording.id)
        replaced = [place for place in _differing(own, found) if place in meant]
        name.places += len(replaced)
        rows += _rows(name, own, respelling.as_changes(wording, replaced), refusals=False)
        others = [place for place in found if place not in meant and place.key != key_of(text)]
        refused = (replace(change, text=text) for change in respelling.as_changes(wording, others))
        rows += _rows(name, own, refused, refusals=True)
    with context.locked(project.id) as (session, project):
        _refuse_if_repeated(session, name)
        name.slots = project.slots
        session.add(name)
        _store(session, project, rows)
        deciding.learn_from_it(session, project, context.clock())
    return name


def answered(context: Context, project_id: str, page: int = 1, per_page: int = PER_PAGE) -> Page[Name]:
    """The latest first."""
    query = select(Name).where(Name.project_id == project_id)
    return page_of(context, query.order_by(Name.created_at.desc(), Name.id), page, per_page)


def undo(context: Context, project_id: str, name_id: str) -> None:
    """The transcripts are as they were, and the name will be asked again."""
    with context.locked(project_id) as (session, project):
        name = session.get(Name, name_id)
        if name is None or name.project_id != project_id:
            raise NotFound("no such name")
        own = ChangeRow.name_id == name_id
        query = select(ChangeRow.__table__, Recording.first_slot.label("offset")).join(Recording)
        rows = [row._asdict() for row in session.execute(query.where(own, Recording.project_id == project_id))]
        claims.release(session, project, [_span(row, row["offset"]) for row in rows if not row["undone"]])
        session.execute(delete(ChangeRow).where(own, ChangeRow.recording_id.in_({row["recording_id"] for row in rows})))
        session.delete(name)
        deciding.learn_from_it(session, project, context.clock())


def _found(context: Context, project: Project, text: str, spellings: Sequence[str]) -> Found:
    if not spelling.letters(text):
        raise Invalid("a name needs a letter or a digit", "text")
    with context.read() as session:
        now = standing.of_project(session, project).values()
    if sum(len(own.concordance.places(written)) for own in now for written in spellings) > MOST_PLACES:
        raise TooLarge(f"one answer may cover {MOST_PLACES:,} places", "spellings")
    return [(own, found) for own in now if (found := respelling.everywhere(own.concordance, spellings, text))]


def _differing(own: Standing, found: Iterable[Respelling]) -> list[Respelling]:
    return [place for place in found if place.text != own.concordance.wording.text(place.first, place.end)]


def _rows(name: Name, own: Standing, new: Iterable[changes.Change], refusals: bool) -> Iterator[dict[str, Any]]:
    alike: dict[str, Any] = {"recording_id": own.recording.id, "source": changes.Source.REQUESTER, "name_id": name.id}
    alike |= {"undone": refusals, "withdrawn": refusals, "created_at": name.created_at}
    return (alike | change.wording() | {"offset": own.recording.first_slot} for change in new)


def _refuse_if_repeated(session: Session, name: Name) -> None:
    same = select(Name.spellings).where(Name.project_id == name.project_id, Name.text == name.text)
    if name.spellings in session.scalars(same).all() and not name.places:
        raise Conflict("this name has been answered already", "spellings")


def _store(session: Session, project: Project, rows: list[dict[str, Any]]) -> None:
    # A recording may have been deleted or given another draft since it was read.
    there = select(Recording.id, Recording.first_slot).where(Recording.project_id == project.id)
    offsets = dict(session.execute(there).all())
    rows = [row for row in rows if row.pop("offset") == offsets.get(row["recording_id"])]
    numbers = {key: deciding.decision_numbers(session, key) for key in {row["recording_id"] for row in rows}}
    if rows := [row | {"decision": next(numbers[row["recording_id"]])} for row in rows]:
        session.execute(insert(ChangeRow), rows)
    claims.take(session, project, [_span(row, offsets[row["recording_id"]]) for row in rows if not row["undone"]])


def _span(row: dict[str, Any], offset: int) -> claims.Span:
    return offset + row["first_slot"], offset + row["end_slot"]
