"""The recogniser's tasks on a stored recording, and what each one's result changes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy.orm import Session

from dispatcher.adaptation.recogniser import Audio, Step, scoring, seeking, transcribing
from dispatcher.services import drafts, jobs, learning, listening, media, withholding
from dispatcher.services.access import existing
from dispatcher.services.adapting import results, sources
from dispatcher.services.context import Context
from dispatcher.store.tables import JobKind, Listening, Project, Recording, RecordingState
from dispatcher.transcripts import codec
from dispatcher.transcripts.transcript import Transcript, shifted

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

Commit = Callable[[Session, Project, Recording], None]


class Task(NamedTuple):
    steps: Iterator[Step]
    finish: Callable[[list[Step]], Commit]
    """Computes the result from all of the steps, before the lock is taken."""


def of(context: Context, whisper: "WhisperModel", seen: Recording, done: list[Step]) -> Task:
    audio = Audio(seen.seconds, partial(media.samples, context, seen))
    if seen.listening == Listening.TRANSCRIBING:
        return Task(transcribing.steps(whisper, audio, done), partial(_transcribed, context, seen))
    with context.read() as session:
        draft = drafts.on_own_clock(session, seen.id)
    audio = Audio(seen.seconds - seen.offset_seconds, partial(media.samples_by_draft, context, seen))
    if seen.listening == Listening.SCORING:
        return Task(scoring.steps(whisper, audio, draft, seen.language, done), partial(_scored, context, seen, draft))
    with context.read() as session:
        own = sources.survey(session, existing(session, Project, seen.project_id), [seen])[0][seen.id]
        terms, doubt = sources.terms_for(session, own, seen.language), learning.described(session, seen).prior_errors()
    stretches = list(seeking.stretches(draft, doubt, terms, seen.language))
    steps = seeking.steps(whisper, audio, draft, stretches, seen.language, done)
    return Task(steps, partial(_sought, context, draft, terms))


def _transcribed(context: Context, seen: Recording, done: list[Step]) -> Commit:
    draft = transcribing.draft(seen.name, done)
    packed = codec.pack(draft)

    def commit(session: Session, project: Project, recording: Recording) -> None:
        listening.end(session, recording)
        drafts.give(session, project, recording, draft, packed)
        recording.state = RecordingState.IMPORTING
        jobs.ask(session, project, JobKind.IMPORT, [recording.id], context.clock())

    return commit


def _scored(context: Context, seen: Recording, draft: Transcript, done: list[Step]) -> Commit:
    draft, scored = (shifted(version, seen.offset_seconds) for version in (draft, scoring.scored(draft, done)))

    def commit(session: Session, project: Project, recording: Recording) -> None:
        withholding.release(session, project, recording, draft)
        new = withholding.still_covering(recording, draft, scored)
        withholding.take(session, project, recording, new)
        drafts.store(session, recording, codec.pack(shifted(new, -seen.offset_seconds)))
        recording.scored = True
        listening.begin(context, session, project, recording, new)
        jobs.outdate_plans(session, project, context.clock())

    return commit


def _sought(context: Context, draft: Transcript, terms: list[str], done: list[Step]) -> Commit:
    heard = seeking.heard(draft, terms, done)

    def commit(session: Session, project: Project, recording: Recording) -> None:
        listening.end(session, recording)
        results.take_heard(session, project, recording.id, heard, context.clock())

    return commit
