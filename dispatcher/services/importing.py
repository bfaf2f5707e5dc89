"""The import job: decode a recording's audio, and screen its draft against that or have it transcribed."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select, update

from dispatcher.audio import decoding, detector
from dispatcher.audio.speech import Speech
from dispatcher.errors import Invalid, NotFound, TooLarge
from dispatcher.pairing import File
from dispatcher.screening import sync
from dispatcher.screening.sync import Fit, Verdict
from dispatcher.services import drafts, events, jobs, listening, media, milestones, screening
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import Draft, JobKind, Recording, RecordingState
from dispatcher.transcripts import vocabulary
from dispatcher.transcripts.transcript import Transcript

ENOUGH_SPEECH_SHARE = 0.05


class _Audio(NamedTuple):
    seconds: float
    speech: Speech
    fit: Fit | None
    note: str | None = None

    @property
    def merit(self) -> tuple[float, ...]:
        if not self.fit:
            return (float(self.speech.spoken.mean()),)
        return -list(Verdict).index(self.fit.verdict), self.fit.log_odds


def import_recording(context: Context, recording_id: str, _version: int) -> None:
    with context.read() as session:
        recording = existing(session, Recording, recording_id)
        draft = drafts.on_own_clock(session, recording_id) if recording.has_draft else None
        speech = drafts.speech(session, recording)
        is_screened = session.scalar(select(Draft.gross_errors.is_not(None)).filter_by(recording_id=recording_id))
        handed_out = drafts.is_handed_out(session, recording)
    if not (recording.upload or recording.state == RecordingState.IMPORTING or (draft and not is_screened)):
        return
    recording.language = vocabulary.language_of(draft) if draft else None
    # A draft that was made from this very audio keeps its clock, and so does one that people have worked on.
    is_replaced = recording.upload and recording.has_audio
    stands = not is_replaced and (
        recording.came_without_draft or (handed_out and recording.state == RecordingState.READY)
    )
    given = recording.offset_seconds if stands else None
    audio = None
    if recording.upload:
        try:
            audio = _import_audio(context, recording, recording.upload, draft, given)
        except Invalid as error:
            name = File.at(recording.replacement).name if recording.replacement else recording.audio_name
            _settle(context, recording, failure=f"{name}: {error}")
            return
    elif recording.has_audio:
        if not speech:
            with media.local_decoded(context, recording) as wav:
                speech = detector.detect(wav)
        audio = _Audio(recording.seconds, speech, sync.fit(draft, speech, given=given) if draft else None)
    # Audio that clearly is the draft's shows that the earlier audio was not, unless that fitted as clearly.
    was_wrong = False
    if is_replaced and draft and speech and audio and audio.fit and audio.fit.is_confirmed:
        was_wrong = not sync.fit(draft, speech, given=recording.offset_seconds).is_confirmed
    findings = None
    if draft:
        seconds, speech, fit, note = audio or (0.0, None, None, None)
        findings = screening.examine(draft, speech, seconds, fit, given is not None)
        findings = replace(findings, notes=[note, *findings.notes]) if note and not findings.mismatch else findings
    _settle(context, recording, audio, findings, was_wrong=was_wrong)


def give_up(context: Context, recording_id: str) -> None:
    with context.read() as session:
        recording = existing(session, Recording, recording_id)
    _settle(context, recording, failure="the server could not import this; its log has the cause")


def _import_audio(
    context: Context, recording: Recording, upload: str, draft: Transcript | None, given: float | None
) -> _Audio:
    """Store the first track that clearly fits the draft, or else the one that fits best."""
    with media.local_upload(context, recording.project_id, upload) as source, context.media.scratch() as folder:
        tracks, best, failures = decoding.tracks(source), None, []
        for track in tracks:
            try:
                audio = _listen(source, folder / "next.wav", track, draft, given)
            except TooLarge:
                raise
            except Invalid as error:
                failures.append(error)
                continue
            if track != tracks[0]:
                audio = audio._replace(note=f"The speech is on audio track {track.number + 1} of the file.")
            if best is None or audio.merit > best.merit:
                best = audio
                (folder / "next.wav").replace(folder / "best.wav")
            if audio.fit.is_confirmed if audio.fit else audio.speech.spoken.mean() > ENOUGH_SPEECH_SHARE:
                break
        if best is None:
            raise failures[0]
        is_in_use = recording.state == RecordingState.READY and recording.lines_up
        if is_in_use and best.fit and best.fit.verdict == Verdict.MISMATCHED:
            raise Invalid(f"the earlier audio is kept, since {best.fit.cause}")
        media.store_decoded(context, recording, folder / "best.wav")
    return best


def _listen(
    source: Path, wav: Path, track: decoding.AudioTrack, draft: Transcript | None, given: float | None
) -> _Audio:
    seconds, speech = decoding.decode(source, wav, track), detector.detect(wav)
    return _Audio(seconds, speech, sync.fit(draft, speech, track.delay_seconds, given) if draft else None)


def _settle(
    context: Context,
    seen: Recording,
    audio: _Audio | None = None,
    findings: screening.Findings | None = None,
    failure: str | None = None,
    was_wrong: bool = False,
) -> None:
    try:
        with context.locked(seen.project_id) as (session, project):
            recording, now = existing(session, Recording, seen.id), context.clock()
            if (recording.upload, recording.state, recording.draft_version) != (
                seen.upload,
                seen.state,
                seen.draft_version,
            ):
                # Another run of this job got here first, or the recording has changed. The next run will see which.
                jobs.ask(session, project, JobKind.IMPORT, [seen.id], now)
                return
            if audio and recording.replacement:
                recording.audio_folder, recording.audio_name = File.at(recording.replacement)
            recording.upload = recording.replacement = None
            recording.failure, recording.language = failure, seen.language
            if audio:
                if seen.upload:
                    # Answers stand if the audio that they were given for had the draft's speech too.
                    was_right = recording.state == RecordingState.READY and (recording.lines_up or not seen.has_audio)
                    recording.audio_version += was_wrong or not was_right
                    recording.offset_given = False
                recording.has_audio, recording.seconds = True, audio.seconds
                session.execute(update(Draft).filter_by(recording_id=seen.id).values(speech=audio.speech.pack()))
            media.discard_upload(context, session, seen.project_id, seen.upload)
            if findings:
                screening.apply(session, project, recording, findings, now)
            elif recording.state == RecordingState.IMPORTING and failure:
                recording.state = RecordingState.FAILED
                events.recording_settled(session, project, recording, now)
                milestones.review(session, project, now)
            elif recording.state == RecordingState.IMPORTING:
                recording.state = RecordingState.TRANSCRIBING
            is_new = seen.upload or seen.state == RecordingState.IMPORTING
            if audio and is_new and recording.state != RecordingState.MISMATCHED:
                listening.begin(context, session, project, recording, findings.draft if findings else None)
    except NotFound:
        # Deleted while it was being decoded.
        with context.write() as session:
            media.discard_recording(context, session, seen)
        raise
