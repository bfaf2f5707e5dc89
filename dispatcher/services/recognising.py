"""The recogniser's job. There is one for each project, and it works through the recordings in turns."""

import threading
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.adaptation.recogniser import Step, model
from dispatcher.errors import Invalid, NotFound
from dispatcher.services import jobs, listening, listening_tasks
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.listening_tasks import Commit
from dispatcher.store.tables import JobKind, ListeningSteps, Project, ProjectState, Recording

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

# After so long, other projects' recordings get the recogniser.
TURN_SECONDS = 120.0
SAVE_EVERY_SECONDS = 2.0

_in_turn = threading.Lock()


def listen(context: Context, project_id: str, _version: int) -> None:
    with context.read() as session:
        recording = listening.waiting(session, project_id).first()
        closed = existing(session, Project, project_id).state == ProjectState.CLOSED
    if recording is None:
        return
    try:
        if cause := "the project is closed" if closed else context.tools.no_recogniser:
            raise Invalid(cause)
        whisper = model.load(str(context.tools.recogniser_model), context.tools.recogniser_device)
    except Invalid as error:
        # All at once, or each would wait for the hub to fail again.
        with context.locked(project_id) as (session, project):
            for waiting in listening.waiting(session, project_id).all():
                listening.fail(context, session, project, waiting, str(error))
        return
    with _in_turn, suppress(NotFound):
        try:
            _take_turn(context, whisper, recording)
        except Invalid as error:
            _commit(context, recording, partial(listening.fail, context, cause=str(error)))
    _go_on(context, project_id)


def wait_for_step() -> None:
    """For a context that is stopping. CTranslate2 crashes if the interpreter ends while it is at work."""
    with _in_turn:
        pass


def give_up(context: Context, project_id: str) -> None:
    with context.read() as session:
        recording = listening.waiting(session, project_id).first()
    if recording:
        cause = "the recogniser failed; the server's log has the cause"
        _commit(context, recording, partial(listening.fail, context, cause=cause))
    _go_on(context, project_id)


def _go_on(context: Context, project_id: str) -> None:
    with context.locked(project_id) as (session, project):
        if listening.waiting(session, project_id).first():
            jobs.ask(session, project, JobKind.LISTEN, [project_id], context.clock())


def _take_turn(context: Context, whisper: "WhisperModel", seen: Recording) -> None:
    if context.stopping:
        return
    with context.read() as session:
        rows = select(ListeningSteps.steps).where(ListeningSteps.recording_id == seen.id).order_by(ListeningSteps.id)
        done = [Step(*step) for steps in session.scalars(rows) for step in steps]
    task = listening_tasks.of(context, whisper, seen, done[:])
    saved, began = len(done), time.monotonic()
    saved_at = began
    for step in task.steps:
        done.append(step)
        over = context.stopping or time.monotonic() >= began + TURN_SECONDS
        if over or time.monotonic() >= saved_at + SAVE_EVERY_SECONDS:
            if not _commit(context, seen, partial(_save, done[saved:])) or over:
                return
            saved, saved_at = len(done), time.monotonic()
    _commit(context, seen, task.finish(done))


def _commit(context: Context, seen: Recording, write: Commit) -> bool:
    """Says whether the task was still wanted."""
    with context.locked(seen.project_id) as (session, project):
        recording = existing(session, Recording, seen.id)
        # The share differs if a runner that was taken for dead has been at it too.
        wanted = (recording.listening_run, recording.listened) == (seen.listening_run, seen.listened)
        if wanted:
            write(session, project, recording)
            seen.listened = recording.listened
    return wanted


def _save(steps: list[Step], session: Session, _project: Project, recording: Recording) -> None:
    session.add(ListeningSteps(recording_id=recording.id, steps=steps))
    recording.listened = max(
        recording.listened, min((steps[-1].reached + recording.offset_seconds) / recording.seconds, 1.0)
    )
