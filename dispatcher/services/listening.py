"""What the recogniser is asked to do for each recording. `recognising` is the job that does it."""

from sqlalchemy import ScalarResult, Select, case, delete, select, update
from sqlalchemy.orm import Session

from dispatcher.adaptation.recogniser import scoring
from dispatcher.errors import Conflict
from dispatcher.services import drafts, events, jobs
from dispatcher.services.access import existing, refuse_if_closed
from dispatcher.services.context import Context
from dispatcher.store.tables import (
    JobKind,
    Listening,
    ListeningSteps,
    Material,
    MaterialState,
    Project,
    Recording,
    RecordingState,
)
from dispatcher.transcripts.transcript import Transcript

LEFT_UNDONE = {
    Listening.TRANSCRIBING: "it has no draft, and was not transcribed",
    Listening.SCORING: "its draft lacks word times or confidences, and was not scored against the audio",
    Listening.SEEKING_TERMS: "its audio was not searched for the terms in the materials",
}


def waiting(session: Session, project_id: str) -> ScalarResult[Recording]:
    """The recordings that have a task, in the order in which they are served."""
    urgency = case({task.value: rank for rank, task in enumerate(Listening)}, value=Recording.listening)
    query = select(Recording).where(Recording.project_id == project_id, Recording.listening.is_not(None))
    return session.scalars(query.order_by(urgency, Recording.first_slot))


def begin(context: Context, session: Session, project: Project, recording: Recording, draft: Transcript | None) -> None:
    """Ask for the first task that a recording with audio needs, if any. The caller holds the project's lock."""
    task: Listening | None
    if draft is None:
        task = Listening.TRANSCRIBING
    elif scoring.is_needed(draft) and not recording.scored:
        task, recording.scored = Listening.SCORING, False
    else:
        task = Listening.SEEKING_TERMS if session.scalar(_any_material(recording)) else None
    # Whoever switched it off needs no telling, unless the recording is of no use without it.
    if task is None or (draft is not None and not context.tools.recogniser_model):
        end(session, recording)
    elif cause := context.tools.no_recogniser:
        recording.listening = task
        fail(context, session, project, recording, cause)
    else:
        end(session, recording)
        recording.listening = task
        jobs.ask(session, project, JobKind.LISTEN, [project.id], context.clock())


def end(session: Session, recording: Recording) -> None:
    """Drop the task under way. Its runner stops within a few steps."""
    session.execute(delete(ListeningSteps).where(ListeningSteps.recording_id == recording.id))
    recording.listening, recording.listened, recording.listening_failure = None, 0.0, None
    recording.listening_run += 1


def fail(context: Context, session: Session, project: Project, recording: Recording, cause: str) -> None:
    failure = f"{LEFT_UNDONE[Listening(recording.listening or '')]}: {cause}"
    end(session, recording)
    if recording.has_draft:
        recording.listening_failure = failure
    else:
        recording.state, recording.failure = RecordingState.FAILED, f"{recording.audio_name}: {failure}"
        events.recording_settled(session, project, recording, context.clock())


def try_again(context: Context, recording: Recording) -> Recording:
    """For a recording that came before the recogniser was installed, or while its model was out of reach."""
    if cause := context.tools.no_recogniser:
        raise Conflict(cause)
    with context.locked(recording.project_id) as (session, project):
        recording = existing(session, Recording, recording.id)
        refuse_if_closed(project)
        if not recording.has_audio:
            raise Conflict(f"{recording.name!r} has no audio to listen to")
        if not recording.listening and recording.state not in (RecordingState.IMPORTING, RecordingState.MISMATCHED):
            if not recording.has_draft:
                recording.state, recording.failure = RecordingState.TRANSCRIBING, None
            draft = drafts.load(session, recording.id) if recording.has_draft else None
            begin(context, session, project, recording, draft)
    return recording


def after_new_material(context: Context, session: Session, project: Project, material: Material) -> None:
    """Seek terms anew in the recordings that it serves. One that is not scored yet comes to that afterwards."""
    if not context.tools.recogniser_model:
        return
    served = [
        Recording.project_id == project.id,
        Recording.id == (material.recording_id or Recording.id),
        Recording.has_audio,
        Recording.state == RecordingState.READY,
        Recording.listening.is_distinct_from(Listening.SCORING),
    ]
    if cause := context.tools.no_recogniser:
        failure = f"{LEFT_UNDONE[Listening.SEEKING_TERMS]}: {cause}"
        unmarked = update(Recording).where(*served, Recording.listening_failure.is_(None))
        session.execute(unmarked.values(listening_failure=failure))
        return
    session.execute(delete(ListeningSteps).where(ListeningSteps.recording_id.in_(select(Recording.id).where(*served))))
    anew = {
        "listening": case((Recording.scored.is_(False), Listening.SCORING), else_=Listening.SEEKING_TERMS),
        "listened": 0.0,
        "listening_failure": None,
        "listening_run": Recording.listening_run + 1,
    }
    if session.scalars(update(Recording).where(*served).values(anew).returning(Recording.id)).all():
        jobs.ask(session, project, JobKind.LISTEN, [project.id], context.clock())


def _any_material(recording: Recording) -> Select[str]:
    serves = (Material.recording_id == recording.id) | Material.recording_id.is_(None)
    ready = select(Material.id).where(Material.state == MaterialState.READY)
    return ready.where(Material.project_id == recording.project_id, serves).limit(1)
