"""The import job: decode a recording's audio, then open it for planning, or have it transcribed."""

from sqlalchemy import update

from dispatcher.audio.decoding import decode
from dispatcher.audio.voicing import voiced_frames
from dispatcher.errors import Invalid, NotFound
from dispatcher.services import drafts, events, jobs, listening, media
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import Draft, Recording, RecordingState
from dispatcher.transcripts import vocabulary
from dispatcher.transcripts.transcript import Transcript


def import_recording(context: Context, recording_id: str, _version: int) -> None:
    with context.read() as session:
        recording = existing(session, Recording, recording_id)
        draft = drafts.load(session, recording_id) if recording.has_draft else None
    recording.language = vocabulary.language_of(draft) if draft else None
    if not recording.upload:
        _settle(context, recording, draft)
        return
    with (
        media.local_upload(context, recording.project_id, recording.upload) as source,
        context.media.scratch() as folder,
    ):
        wav = folder / "decoded.wav"
        try:
            seconds = decode(source, wav)
            if draft and (cause := drafts.misfit(draft, seconds)):
                raise Invalid(cause)
        except Invalid as error:
            _settle(context, recording, failure=f"{recording.audio_name}: {error}")
        else:
            media.store_decoded(context, recording, wav)
            _settle(context, recording, draft, seconds=seconds, voiced=voiced_frames(wav))


def give_up(context: Context, recording_id: str) -> None:
    with context.read() as session:
        recording = existing(session, Recording, recording_id)
    _settle(context, recording, failure="the server could not import this; its log has the cause")


def _settle(
    context: Context,
    seen: Recording,
    draft: Transcript | None = None,
    seconds: float | None = None,
    voiced: bytes | None = None,
    failure: str | None = None,
) -> None:
    try:
        with context.locked(seen.project_id) as (session, project):
            recording = existing(session, Recording, seen.id)
            if recording.upload != seen.upload or not (seen.upload or recording.state == RecordingState.IMPORTING):
                # Another run of this job got here first.
                return
            if recording.draft_version != seen.draft_version:
                # Its draft came meanwhile, and asked for this job again.
                return
            recording.upload, recording.failure, recording.language = None, failure, seen.language
            if seconds is not None:
                recording.has_audio, recording.seconds = True, seconds
                session.execute(update(Draft).where(Draft.recording_id == seen.id).values(voiced=voiced))
            media.discard_upload(context, session, seen.project_id, seen.upload)
            if recording.state == RecordingState.IMPORTING:
                usable = RecordingState.READY if draft else RecordingState.TRANSCRIBING
                recording.state = RecordingState.FAILED if failure else usable
                if failure or draft:
                    events.recording_settled(session, project, recording, context.clock())
            if recording.has_audio and not failure:
                listening.begin(context, session, project, recording, draft)
            if draft and not failure:
                jobs.outdate_plans(session, project, context.clock())
    except NotFound:
        # Deleted while it was being decoded.
        with context.write() as session:
            media.discard_recording(context, session, seen)
        raise
