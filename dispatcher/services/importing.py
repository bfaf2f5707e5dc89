"""The import job: decode a recording's audio, then open it for planning."""

from sqlalchemy import update

from dispatcher.audio.decoding import decode
from dispatcher.audio.voicing import voiced_frames
from dispatcher.errors import Invalid, NotFound
from dispatcher.services import drafts, events, jobs, media
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import Draft, Recording, RecordingState
from dispatcher.transcripts import vocabulary

# Recognisers put their last words a little past the end of the audio.
OVERRUN_SECONDS = 2.0
OVERRUN_SHARE = 0.01


def import_recording(context: Context, recording_id: str, _version: int) -> None:
    with context.read() as session:
        recording = existing(session, Recording, recording_id)
        draft = drafts.load(session, recording_id)
    last_word_at, recording.language = float(draft.audible_start.max()), vocabulary.language_of(draft)
    if not recording.upload:
        _settle(context, recording)
        return
    with (
        media.local_upload(context, recording.project_id, recording.upload) as source,
        context.media.scratch() as folder,
    ):
        wav = folder / "decoded.wav"
        try:
            seconds = decode(source, wav)
            if last_word_at > seconds + max(OVERRUN_SECONDS, OVERRUN_SHARE * seconds):
                raise Invalid(f"the audio lasts {seconds:.0f} s, but its draft has words at {last_word_at:.0f} s")
        except Invalid as error:
            _settle(context, recording, failure=f"{recording.audio_name}: {error}")
        else:
            media.store_decoded(context, recording, wav)
            _settle(context, recording, seconds=seconds, voiced=voiced_frames(wav))


def give_up(context: Context, recording_id: str) -> None:
    with context.read() as session:
        recording = existing(session, Recording, recording_id)
    _settle(context, recording, failure="the server could not import this; its log has the cause")


def _settle(
    context: Context,
    seen: Recording,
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
            recording.upload, recording.failure, recording.language = None, failure, seen.language
            if seconds is not None:
                recording.has_audio, recording.seconds = True, seconds
                session.execute(update(Draft).where(Draft.recording_id == seen.id).values(voiced=voiced))
            media.discard_upload(context, session, seen.project_id, seen.upload)
            if recording.state == RecordingState.IMPORTING:
                recording.state = RecordingState.FAILED if failure else RecordingState.READY
                events.recording_settled(session, project, recording, context.clock())
            if not failure:
                jobs.outdate_plans(session, project, context.clock())
    except NotFound:
        # Deleted while it was being decoded.
        with context.write() as session:
            media.discard_recording(context, session, seen)
        raise
