"""Adding recordings to a project, and listing them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, Invalid
from dispatcher.services import drafts, jobs, listening, media, milestones, pairing
from dispatcher.services.access import existing, refuse_if_closed
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.store.tables import (
    MACHINES,
    Change,
    Draft,
    JobKind,
    Project,
    Recording,
    RecordingState,
)
from dispatcher.transcripts import codec, reading
from dispatcher.transcripts.transcript import Transcript

MAX_NAME_LENGTH = 255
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


def add(
    context: Context, project_id: str, draft: Upload, audio: Upload | None = None, name: str | None = None
) -> list[Recording]:
    """Store all the recordings in a draft file, or none. Audio is decoded afterwards, in a job."""
    transcripts = reading.read(draft.stream.read(reading.MAX_DRAFT_BYTES + 1), draft.filename)
    if len(transcripts) > 1 and (name or audio):
        field = "name" if name else "audio"
        raise Invalid(f"{draft.filename} holds {len(transcripts)} recordings, so one {field} cannot serve", field)
    if name:
        transcripts = [replace(transcripts[0], name=name)]
    return add_transcripts(context, project_id, transcripts, audio, draft.filename, named=bool(name))


def add_transcripts(
    context: Context,
    project_id: str,
    transcripts: Sequence[Transcript],
    audio: Upload | None = None,
    draft_name: str = "",
    named: bool = False,
) -> list[Recording]:
    """A draft whose audio came first joins that recording. If the requester `named` it, only under that name."""
    names = [transcript.name for transcript in transcripts]
    if any(not 0 < len(name) <= MAX_NAME_LENGTH for name in names):
        raise Invalid(f"a recording's name must have 1 to {MAX_NAME_LENGTH} characters", "name")
    packed = [codec.pack(transcript) for transcript in transcripts]
    if not audio:
        _refuse_misfits(context, project_id, transcripts, None if named else draft_name)
    saving = media.stored_upload(context, project_id, audio.stream) if audio else nullcontext()
    with saving as upload, context.locked(project_id) as (session, project):
        refuse_if_closed(project)
        awaiting = {} if audio else pairing.awaiting(session, project_id, names, None if named else draft_name)
        used = select(Recording.name).where(Recording.project_id == project_id, Recording.name.in_(names))
        if taken := [name for name in session.scalars(used) if name not in awaiting or awaiting[name].name != name]:
            raise Conflict(f"the project already has a recording called {taken[0]!r}", "name")
        now, added = context.clock(), []
        for transcript, data in zip(transcripts, packed, strict=True):
            if recording := awaiting.get(transcript.name):
                _take_draft(session, project, recording, transcript, data, now)
            else:
                recording = _new(session, project, transcript.name, len(transcript), now)
                recording.audio_name, recording.upload = audio.filename if audio else None, upload
            recording.draft_name = draft_name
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
    """Give audio to a recording that has none, or whose audio failed, does not fit or lacks some of its words."""
    return _attach(context, recording.project_id, audio, lambda session, _: existing(session, Recording, recording.id))


def pair_audio(context: Context, project_id: str, audio: Upload, name: str | None = None) -> Recording:
    """Give audio to the recording that is named like it, or whose draft file was; or else have it transcribed."""

    def found_or_new(session: Session, project: Project) -> Recording:
        if found := pairing.recording_for(session, project_id, audio.filename, name):
            return found
        if cause := context.tools.no_recogniser:
            raise Invalid(f"{audio.filename}: no draft is named like it, and none can be made: {cause}", "audio")
        recording = _new(session, project, name or PurePath(audio.filename).stem or "audio", 0, context.clock())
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
            if not recording.takes_audio or recording.upload:
                raise Conflict(f"{recording.name!r} already has audio", "audio")
            recording.upload, recording.audio_name, recording.failure = upload, audio.filename, None
            if recording.state != RecordingState.READY:
                recording.state = RecordingState.IMPORTING
            jobs.ask(session, project, JobKind.IMPORT, [recording.id], context.clock())
            milestones.reopen(session, project, context.clock())
    return recording


def _refuse_misfits(context: Context, project_id: str, transcripts: Sequence[Transcript], file: str | None) -> None:
    """A draft that does not fit must not cost a recording the one that the recogniser has made."""
    with context.read() as session:
        awaiting = pairing.awaiting(session, project_id, [draft.name for draft in transcripts], file)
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
    by_hand = Change.source.not_in(MACHINES) | Change.approved
    edits = select(Change.id).where(Change.recording_id == recording.id, by_hand)
    if drafts.is_handed_out(session, recording) or session.scalar(edits.limit(1)):
        raise Conflict(f"{recording.name!r} was transcribed here and work on it has begun; add this as a further draft")
    listening.end(session, recording)
    if recording.has_draft:
        jobs.outdate_plans(session, project, now)
    drafts.give(session, project, recording, draft, packed)
    recording.name, recording.came_without_draft, recording.failure = draft.name, False, None
