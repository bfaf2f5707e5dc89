"""Adding recordings to a project, and the requester's settings for each."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import PurePath
from typing import IO, NamedTuple

import numpy as np
from sqlalchemy import delete as delete_from
from sqlalchemy import select

from dispatcher.errors import Conflict, Invalid
from dispatcher.planning.pieces import slot_edges
from dispatcher.services import claims, drafts, jobs, media
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.store.tables import Draft, Job, JobKind, Project, ProjectState, Recording, RecordingState, Segment
from dispatcher.transcripts import codec, reading
from dispatcher.transcripts.transcript import Transcript

MAX_NAME_LENGTH = 255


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
    return add_transcripts(context, project_id, transcripts, audio, draft.filename)


def add_transcripts(
    context: Context,
    project_id: str,
    transcripts: Sequence[Transcript],
    audio: Upload | None = None,
    draft_name: str = "",
) -> list[Recording]:
    names = [transcript.name for transcript in transcripts]
    if any(not 0 < len(name) <= MAX_NAME_LENGTH for name in names):
        raise Invalid(f"a recording's name must have 1 to {MAX_NAME_LENGTH} characters", "name")
    packed = [codec.pack(transcript) for transcript in transcripts]
    saving = media.stored_upload(context, project_id, audio.stream) if audio else nullcontext()
    with saving as upload, context.locked(project_id) as (session, project):
        _refuse_if_closed(project)
        used = select(Recording.name).where(Recording.project_id == project_id, Recording.name.in_(names))
        if (name := session.scalar(used)) is not None:
            raise Conflict(f"the project already has a recording called {name!r}", "name")
        now = context.clock()
        state = RecordingState.IMPORTING if audio or project.external_audio else RecordingState.WAITING_FOR_AUDIO
        added = []
        for transcript in transcripts:
            added.append(
                Recording(
                    project_id=project_id,
                    name=transcript.name,
                    state=state,
                    created_at=now,
                    first_slot=project.slots,
                    words=len(transcript),
                    seconds=float(transcript.end.max()),
                    draft_name=draft_name,
                    audio_name=audio.filename if audio else None,
                    upload=upload,
                )
            )
            project.slots += 2 * len(transcript) + 1
        session.add_all(added)
        session.flush()
        session.add_all(Draft(recording_id=row.id, packed=data) for row, data in zip(added, packed, strict=True))
        if state == RecordingState.IMPORTING:
            jobs.ask(session, project, JobKind.IMPORT, [row.id for row in added], now)
    return added


def attach_audio(context: Context, recording: Recording, audio: Upload) -> Recording:
    """Give audio to a recording that has none, or whose audio failed."""
    project_id = recording.project_id
    with media.stored_upload(context, project_id, audio.stream) as upload:  # noqa: SIM117
        with context.locked(project_id) as (session, project):
            _refuse_if_closed(project)
            recording = existing(session, Recording, recording.id)
            if recording.has_audio or recording.upload:
                raise Conflict(f"{recording.name!r} already has audio", "audio")
            recording.upload, recording.audio_name, recording.failure = upload, audio.filename, None
            if recording.state != RecordingState.READY:
                recording.state = RecordingState.IMPORTING
            jobs.ask(session, project, JobKind.IMPORT, [recording.id], context.clock())
    return recording


def pair_audio(context: Context, project_id: str, audio: Upload) -> Recording:
    """Give audio to the recording that is named like it, or whose draft file was."""
    # A draft or a recording is often named with more suffixes than its audio: talk.mp3.json, talk.en.vtt.
    stem = _folded(PurePath(audio.filename).stem)
    query = select(Recording.id, Recording.name, Recording.draft_name).where(Recording.project_id == project_id)
    with context.read() as session:
        rows = [(key, _folded(name), _folded(draft_name)) for key, name, draft_name in session.execute(query)]
        matches = (
            [key for key, name, _ in rows if name in (stem, _folded(audio.filename))]
            or [key for key, _, draft_name in rows if draft_name.rpartition(".")[0] == stem]
            or [
                key
                for key, name, draft_name in rows
                if name.startswith(f"{stem}.") or draft_name.startswith(f"{stem}.")
            ]
        )
        if len(matches) != 1:
            found = f"{len(matches)} recordings are" if matches else "no draft is"
            raise Invalid(f"{audio.filename}: {found} named like it", "audio")
        recording = existing(session, Recording, matches[0])
    return attach_audio(context, recording, audio)


def listing(context: Context, project_id: str, page: int = 1, per_page: int = PER_PAGE) -> Page[Recording]:
    query = select(Recording).where(Recording.project_id == project_id)
    return page_of(context, query.order_by(Recording.first_slot), page, per_page)


def every(context: Context, project_id: str) -> Iterator[Recording]:
    page: int | None = 1
    while page:
        found = listing(context, project_id, page, 1000)
        yield from found.items
        page = found.next_page


def update(
    context: Context,
    recording: Recording,
    priority: float | None = None,
    check_all: bool | None = None,
    withheld: Sequence[tuple[float, float]] | None = None,
) -> Recording:
    with context.read() as session:
        draft = drafts.load(session, recording.id)
    with context.locked(recording.project_id) as (session, project):
        recording = existing(session, Recording, recording.id)
        if priority is not None:
            recording.priority = priority
        if check_all is not None:
            recording.check_all = check_all
        if withheld is not None:
            claims.release(session, project, _withheld_spans(recording, draft))
            recording.withheld = sorted([start, end] for start, end in withheld)
            claims.take(session, project, _withheld_spans(recording, draft))
        jobs.outdate_plans(session, project, context.clock())
    return recording


def delete(context: Context, recording: Recording) -> None:
    """Remove a recording that was added by mistake. One that has been handed out stays, with its answers."""
    with context.locked(recording.project_id) as (session, project):
        recording = existing(session, Recording, recording.id)
        if session.scalar(select(Segment.id).where(Segment.recording_id == recording.id).limit(1)):
            raise Conflict(f"{recording.name!r} has been handed to workers; withhold it instead")
        # Plans may still name its slots.
        claims.take(session, project, [(recording.first_slot, recording.first_slot + 2 * recording.words + 1)])
        session.execute(delete_from(Job).where(Job.key == recording.id, Job.kind == JobKind.IMPORT))
        session.delete(recording)
        jobs.outdate_plans(session, project, context.clock())
        media.discard_recording(context, session, recording)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _withheld_spans(recording: Recording, draft: Transcript) -> Iterator[claims.Span]:
    slot_start, slot_end = slot_edges(draft.audible_start, draft.audible_end, np.inf)
    for start, end in recording.withheld:
        inside = np.flatnonzero((slot_start < end) & (slot_end > start)) + recording.first_slot
        if len(inside):
            yield inside[0], inside[-1] + 1


def _refuse_if_closed(project: Project) -> None:
    if project.state == ProjectState.CLOSED:
        raise Conflict("the project is closed")
