"""Adding recordings to a project, and listing them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import IO, Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, Invalid
from dispatcher.pairing import File, folded
from dispatcher.services import drafts, jobs, listening, media, milestones, placing
from dispatcher.services.access import existing, refuse_if_closed
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.store.tables import ChangeRow, Draft, JobKind, Project, Recording, RecordingState
from dispatcher.transcripts import codec, reading
from dispatcher.transcripts.changes import MACHINES
from dispatcher.transcripts.transcript import Transcript

MAX_NAME_LENGTH = 255
NO_FILE = File("", "")
ORDERS: dict[str, tuple[Any, ...]] = {
    "worst": (
        (Recording.state == RecordingState.READY).asc(),
        Recording.error_rate.desc().nulls_first(),
        Recording.first_slot,
    ),
    "added": (Recording.first_slot,),
}
"""The worst are those that cannot be worked on, and then those with the highest estimate."""


class Upload(NamedTuple):
    filename: str
    stream: IO[bytes]
    folder: str = ""

    @property
    def file(self) -> File:
        return File(self.folder, self.filename)


def add(
    context: Context,
    project_id: str,
    draft: Upload,
    audio: Upload | None = None,
    name: str | None = None,
    place: placing.DraftPlace | None = None,
) -> list[Recording]:
    """Store all the recordings in a draft file, or none. Audio is decoded afterwards, in a job.

    A draft that is one of many files comes with its `place`. Otherwise it is placed as an upload of its own.
    """
    transcripts = reading.read(draft.stream.read(reading.MAX_DRAFT_BYTES + 1), draft.filename)
    if len(transcripts) > 1 and (name or audio):
        field = "name" if name else "audio"
        raise Invalid(f"{draft.filename} holds {len(transcripts)} recordings, so one {field} cannot serve", field)
    if not (place or name or audio):
        with context.read() as session:
            place = placing.drafts_among(_without_drafts(session, project_id), [draft.file], [])[draft.file]
    prefix, joins = place or placing.DraftPlace()
    transcripts = [replace(transcript, name=name or prefix + transcript.name) for transcript in transcripts]
    return add_transcripts(context, project_id, transcripts, audio, draft.file, joins)


def add_transcripts(
    context: Context,
    project_id: str,
    transcripts: Sequence[Transcript],
    audio: Upload | None = None,
    file: File = NO_FILE,
    joins: str | None = None,
) -> list[Recording]:
    """A draft whose audio came first joins that recording: the one of its name, or else the one that it `joins`."""
    names = [transcript.name for transcript in transcripts]
    if any(not 0 < len(name) <= MAX_NAME_LENGTH for name in names):
        raise Invalid(f"a recording's name must have 1 to {MAX_NAME_LENGTH} characters", "name")
    packed = [codec.pack(transcript) for transcript in transcripts]
    if not audio:
        _refuse_misfits(context, project_id, transcripts, joins)
    saving = media.stored_upload(context, project_id, audio.stream) if audio else nullcontext()
    with saving as upload, context.locked(project_id) as (session, project):
        refuse_if_closed(project)
        awaiting = {} if audio else _awaiting(session, project_id, names, joins)
        used = select(Recording.name).where(Recording.project_id == project_id, Recording.name.in_(names))
        if taken := [name for name in session.scalars(used) if name not in awaiting or awaiting[name].name != name]:
            raise Conflict(f"the project already has a recording called {taken[0]!r}", "name")
        now, added = context.clock(), []
        for transcript, data in zip(transcripts, packed, strict=True):
            if recording := awaiting.get(transcript.name):
                _take_draft(session, project, recording, transcript, data, now)
            else:
                recording = _new(session, project, transcript.name, len(transcript), now)
            if audio:
                recording.upload, (recording.audio_folder, recording.audio_name) = upload, audio.file
            recording.draft_folder, recording.draft_name = file
            if not recording.has_audio:
                recording.seconds = float(transcript.end.max())
            is_complete = recording.has_audio or recording.upload or project.external_audio
            recording.state = RecordingState.IMPORTING if is_complete else RecordingState.WAITING_FOR_AUDIO
            added.append(recording)
        session.flush()
        new = ((row, data) for row, data in zip(added, packed, strict=True) if row.name not in awaiting)
        session.add_all(Draft(recording_id=row.id, packed=data) for row, data in new)
        importing = [row.id for row in added if row.state == RecordingState.IMPORTING]
        jobs.ask(session, project, JobKind.IMPORT, importing, now)
        milestones.reopen(session, project, now)
    return added


def attach_audio(context: Context, recording: Recording, audio: Upload) -> Recording:
    """Give audio to a recording, in place of any that it has."""
    return _attach(context, recording.project_id, audio, lambda session, _: existing(session, Recording, recording.id))


def pair_audio(context: Context, project_id: str, audio: Upload, name: str | None = None) -> Recording:
    """Give audio to the recording of this `name`, or else to the one that it is named like, or have it transcribed."""
    if not name:
        with context.read() as session:
            name, refusal = placing.audio_among(placing.held(session, project_id), [], [audio.file])[audio.file]
        if not name:
            raise Invalid(f"{audio.filename}: {refusal}", "audio")

    def found_or_new(session: Session, project: Project) -> Recording:
        if found := session.scalar(select(Recording).filter_by(project_id=project_id, name=name)):
            if found.upload or not found.wants_audio:
                raise Conflict(f"{found.name!r} already has audio", "audio")
            return found
        if cause := context.tools.no_recogniser:
            raise Invalid(f"{audio.filename}: no draft is named like it, and none can be made: {cause}", "audio")
        recording = _new(session, project, name, 0, context.clock())
        recording.came_without_draft = True
        session.flush()
        session.add(Draft(recording_id=recording.id, packed=b""))
        return recording

    return _attach(context, project_id, audio, found_or_new)


def listing(
    context: Context, project_id: str, page: int = 1, per_page: int = PER_PAGE, order: str = "worst"
) -> Page[Recording]:
    query = select(Recording).where(Recording.project_id == project_id)
    return page_of(context, query.order_by(*ORDERS[order]), page, per_page)


def every(context: Context, project_id: str) -> Iterator[Recording]:
    page: int | None = 1
    while page:
        found = listing(context, project_id, page, 1000, "added")
        yield from found.items
        page = found.next_page


def _new(session: Session, project: Project, name: str, words: int, now: float) -> Recording:
    recording = Recording(
        project_id=project.id,
        name=name,
        state=RecordingState.IMPORTING,
        created_at=now,
        first_slot=project.slots,
        words=words,
        seconds=0.0,
        draft_name="",
    )
    project.slots += 2 * words + 1
    session.add(recording)
    return recording


def _attach(
    context: Context, project_id: str, audio: Upload, which: Callable[[Session, Project], Recording]
) -> Recording:
    with media.stored_upload(context, project_id, audio.stream) as upload:  # noqa: SIM117
        with context.locked(project_id) as (session, project):
            refuse_if_closed(project)
            recording = which(session, project)
            if recording.upload:
                raise Conflict(f"{recording.name!r} is still importing other audio; try again", "audio")
            recording.upload, recording.failure = upload, None
            if recording.has_audio:
                recording.replacement = audio.file.path
            else:
                recording.audio_folder, recording.audio_name = audio.file
            if not recording.has_draft:
                listening.end(session, recording)
            if recording.state != RecordingState.READY:
                recording.state = RecordingState.IMPORTING
            jobs.ask(session, project, JobKind.IMPORT, [recording.id], context.clock())
            milestones.reopen(session, project, context.clock())
    return recording


def _without_drafts(session: Session, project_id: str) -> Sequence[Recording]:
    return session.scalars(select(Recording).filter_by(project_id=project_id, came_without_draft=True)).all()


def _awaiting(session: Session, project_id: str, names: Sequence[str], joins: str | None) -> dict[str, Recording]:
    """For those of a file's drafts whose audio came first, its recording."""
    free = {folded(row.name): row for row in _without_drafts(session, project_id)}
    found = {name: free.pop(folded(name)) for name in names if folded(name) in free}
    joined = next((row for row in free.values() if row.id == joins), None)
    return {names[0]: joined} if joined and len(names) == 1 and not found else found


def _refuse_misfits(context: Context, project_id: str, transcripts: Sequence[Transcript], joins: str | None) -> None:
    """A draft that does not fit must not cost a recording the one that the recogniser has made."""
    with context.read() as session:
        awaiting = _awaiting(session, project_id, [draft.name for draft in transcripts], joins)
        heard = {
            name: drafts.speech(session, recording)
            for name, recording in awaiting.items()
            if recording.has_draft and not drafts.is_handed_out(session, recording)
        }
    for draft in transcripts:
        if speech := heard.get(draft.name):
            # It takes a second to import, which most commands can do without.
            from dispatcher.screening import sync

            if (fit := sync.fit(draft, speech)).verdict == sync.Verdict.MISMATCHED:
                raise Invalid(f"{awaiting[draft.name].audio_name}: {fit.cause}", "draft")


def _take_draft(
    session: Session, project: Project, recording: Recording, draft: Transcript, packed: bytes, now: float
) -> None:
    """In place of the recogniser's, unless somebody has worked on that."""
    by_hand = ChangeRow.source.not_in(MACHINES) | ChangeRow.approved
    edits = select(ChangeRow.id).where(ChangeRow.recording_id == recording.id, by_hand)
    if drafts.is_handed_out(session, recording) or session.scalar(edits.limit(1)):
        raise Conflict(f"{recording.name!r} was transcribed here and work on it has begun; add this as a further draft")
    listening.end(session, recording)
    if recording.has_draft:
        jobs.outdate_plans(session, project, now)
    drafts.give(session, project, recording, draft, packed)
    recording.name, recording.came_without_draft, recording.failure = draft.name, False, None
