"""Other recognisers' drafts of a recording."""

from collections.abc import Sequence

from sqlalchemy import select

from dispatcher.adaptation.voting import LEAST_AGREEMENT, SAME_DRAFT, Ballot
from dispatcher.errors import Invalid, NotFound, TooLarge
from dispatcher.pairing import EXACT, File
from dispatcher.services import drafts, erasing, jobs, placing
from dispatcher.services.access import existing, refuse_if_closed
from dispatcher.services.context import Context
from dispatcher.services.recordings import Upload
from dispatcher.store.tables import FurtherDraft, Recording
from dispatcher.transcripts import codec, reading
from dispatcher.transcripts.transcript import Transcript

MOST_DRAFTS = 8


def add(context: Context, recording: Recording, file: Upload) -> FurtherDraft:
    """From a file of several recordings, the one with this recording's name."""
    found = reading.read(file.stream.read(reading.MAX_DRAFT_BYTES + 1), file.filename)
    named = [other for other in found if len(found) == 1 or other.name == recording.name]
    if not named:
        raise Invalid(f"{file.filename} holds {len(found)} recordings, and none is called {recording.name!r}", "draft")
    return add_transcript(context, recording, named[0], file.filename)


def owner(held: Sequence[Recording], name: str, file: File | None) -> Recording:
    """The recording that a draft of this name belongs to, or else the one that is named like its file."""
    found = placing.named_like(held, File(file.folder if file else "", f"{name}.draft"), EXACT)
    found = found or next((row for row in held if row.name == name), None)
    # Each suffix in turn is left off, as from talk.google.json.
    while file and not found:
        found = placing.named_like(held, file)
        file = File(file.folder, file.stem) if "." in file.stem else None
    if found is None:
        raise NotFound(f"no recording is named like {name!r}", "draft")
    return found


def add_transcript(context: Context, recording: Recording, other: Transcript, name: str) -> FurtherDraft:
    with context.read() as session:
        draft = drafts.load(session, recording.id)
    added = FurtherDraft(
        recording_id=recording.id,
        name=name,
        words=len(other),
        agreement=Ballot.of(draft, other).agreement,
        packed=codec.pack(other),
        created_at=context.clock(),
    )
    with context.locked(recording.project_id) as (session, project):
        refuse_if_closed(project)
        existing(session, Recording, recording.id)
        earlier = select(FurtherDraft).where(FurtherDraft.recording_id == recording.id)
        if same := session.scalar(earlier.where(FurtherDraft.packed == added.packed)):
            return same
        if len(session.scalars(earlier).all()) >= MOST_DRAFTS:
            raise TooLarge(f"a recording may have {MOST_DRAFTS} further drafts", "draft")
        session.add(added)
        jobs.replan_project(session, project, context.clock())
    return added


def warning(draft: FurtherDraft) -> str | None:
    if draft.agreement < LEAST_AGREEMENT:
        return "It has no vote: it has so little in common with the first draft that it may be another recording's."
    if draft.agreement >= SAME_DRAFT:
        return "It has no vote: it has the same words as the first draft."
    if draft.has_vote is False:
        return "It has no vote: it repeats an earlier draft, or differs too often where the first one is sure."
    return None


def listing(context: Context, recording: Recording) -> list[FurtherDraft]:
    query = select(FurtherDraft).where(FurtherDraft.recording_id == recording.id)
    with context.read() as session:
        return list(session.scalars(query.order_by(FurtherDraft.created_at, FurtherDraft.name)))


def delete(context: Context, recording: Recording, draft_id: str) -> None:
    """Its votes are withdrawn, except where somebody has confirmed them."""
    with context.locked(recording.project_id) as (session, project):
        found = session.get(FurtherDraft, draft_id)
        if found is None or found.recording_id != recording.id:
            raise NotFound("no such draft")
        session.delete(found)
        erasing.ask_for_rows(context, session)
        jobs.replan_project(session, project, context.clock())
