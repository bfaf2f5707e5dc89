"""Holding a recording's draft against its audio, and acting on what that shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import update
from sqlalchemy.orm import Session

from dispatcher.audio.speech import Speech
from dispatcher.clock import clock
from dispatcher.errors import Conflict
from dispatcher.screening import search, sync
from dispatcher.screening.gross_errors import GrossError, Kind
from dispatcher.screening.sync import Fit, Verdict
from dispatcher.services import drafts, events, jobs, listening, milestones, withholding
from dispatcher.services.access import existing, refuse_if_closed
from dispatcher.services.adapting import results
from dispatcher.services.context import Context
from dispatcher.store.tables import ChangeRow, Draft, Project, Recording, RecordingState
from dispatcher.transcripts import normalising
from dispatcher.transcripts.changes import Source
from dispatcher.transcripts.transcript import Transcript, shifted

INVENTED_DOUBT, INVENTED_LOG_ODDS = 0.98, 3.9


@dataclass(frozen=True)
class Findings:
    draft: Transcript
    """On its own clock."""
    offset_seconds: float
    mismatch: str | None
    lines_up: bool
    gross_errors: Sequence[GrossError]
    notes: Sequence[str]


def examine(
    draft: Transcript, speech: Speech | None, seconds: float, fit: Fit | None, offset_stands: bool = False
) -> Findings:
    """There is no `fit` without audio. An offset that stands is kept whether or not the draft fits there."""
    offset = fit.offset_seconds if fit else 0.0
    mismatch = fit.cause if fit and fit.verdict == Verdict.MISMATCHED else None
    if mismatch and not offset_stands:
        return Findings(draft, offset, mismatch, False, [], [])
    lines_up = bool(fit and speech and speech.spoken.any() and (not mismatch or fit.log_odds > sync.CONFIRMED_LOG_ODDS))
    found = search.gross_errors(shifted(draft, offset), speech if lines_up else None, seconds if fit else None, offset)
    notes = []
    if offset and not offset_stands:
        notes.append(
            f"The speech comes {_amount(abs(offset))} {'later' if offset > 0 else 'earlier'} in the audio than the "
            "draft says. Clips allow for that, and exports keep the draft's own times."
        )
    if fit and fit.cause:
        notes.append(f"It is in use although {mismatch}." if mismatch else f"{fit.cause.capitalize()}.")
    if invented := [error for error in found if error.kind == Kind.INVENTED]:
        words = sum(error.end_word - error.first_word for error in invented)
        notes.append(
            f"The draft ends with {words:,} word{'s' * (words > 1)} that the audio does not hold. "
            "Their removal can be undone."
        )
    return Findings(draft, offset, None, lines_up, found, notes)


def apply(session: Session, project: Project, recording: Recording, findings: Findings, now: float) -> None:
    """The caller holds the project's lock."""
    if recording.unasked:
        withholding.release(session, project, recording, shifted(findings.draft, recording.offset_seconds))
        recording.withheld = withholding.moved(recording.withheld, findings.offset_seconds - recording.offset_seconds)
        withholding.take(session, project, recording, shifted(findings.draft, findings.offset_seconds))
    recording.offset_seconds, recording.lines_up = findings.offset_seconds, findings.lines_up
    recording.notes = list(findings.notes)
    recording.lacks_audio = any(error.kind == Kind.NOT_IN_AUDIO for error in findings.gross_errors)
    recording.first_part_slot, recording.parts = project.slots, len(drafts.parts_among(findings.gross_errors))
    project.slots += recording.parts
    stored = update(Draft).where(Draft.recording_id == recording.id)
    session.execute(stored.values(gross_errors=list(map(list, findings.gross_errors))))
    recording.draft_version += 1
    invented = [error for error in findings.gross_errors if error.kind == Kind.INVENTED]
    removals = [_removal(recording, findings.draft, error, now) for error in invented]
    results.replace_changes(session, recording.id, [Source.AUDIO], removals)
    set_state(session, project, recording, findings.mismatch, now)


def set_state(session: Session, project: Project, recording: Recording, mismatch: str | None, now: float) -> None:
    """Set a recording aside for a cause, or open it for work. The caller holds the project's lock."""
    before = recording.state
    recording.state = RecordingState.MISMATCHED if mismatch else RecordingState.READY
    if mismatch:
        recording.failure = f"{recording.audio_name or recording.name}: {mismatch}"
        recording.error_rate = recording.error_rate_low = recording.error_rate_high = None
        recording.checked_share, recording.concerns, recording.unresolved = 0.0, [], []
        listening.end(session, recording)
    else:
        recording.failure = None
        project.unconfirmed += 1
    if recording.state != before:
        events.recording_settled(session, project, recording, now)
    jobs.outdate_plans(session, project, now)
    recording.screened_in = project.generation
    milestones.reopen(session, project, now)


def set_offset(context: Context, recording: Recording, offset_seconds: float) -> None:
    """The requester's word that the draft fits at this offset. It also puts a mismatched recording to use."""
    with context.read() as session:
        seen = existing(session, Recording, recording.id)
        if seen.state not in (RecordingState.READY, RecordingState.MISMATCHED) or seen.upload:
            raise Conflict(f"{seen.name!r} has no imported draft and audio to line up yet", "offset_seconds")
        draft, speech = drafts.on_own_clock(session, seen.id), drafts.speech(session, seen)
    offset = round(offset_seconds, 3)
    if offset and not speech:
        raise Conflict(f"Earmark has no audio for {seen.name!r}, so its offset can only be 0", "offset_seconds")
    if speech and not (draft.end.max() + offset > 0 and draft.start.min() + offset < seen.seconds):
        raise Conflict("at that offset none of the draft's words would lie within the audio", "offset_seconds")
    findings = examine(draft, speech, seen.seconds, sync.fit(draft, speech, given=offset) if speech else None, True)
    with context.locked(seen.project_id) as (session, project):
        refuse_if_closed(project)
        recording = existing(session, Recording, seen.id)
        if recording.draft_version != seen.draft_version or recording.upload:
            raise Conflict(f"{seen.name!r} changed meanwhile; try again", "offset_seconds")
        recording.offset_given = True
        apply(session, project, recording, findings, context.clock())
        if recording.has_audio:
            listening.begin(context, session, project, recording, draft)


def _removal(recording: Recording, draft: Transcript, error: GrossError, now: float) -> ChangeRow:
    return ChangeRow(
        recording_id=recording.id,
        first_slot=2 * error.first_word + 1,
        end_slot=2 * error.end_word,
        text="",
        source=Source.AUDIO,
        errors=max(normalising.errors_between(draft.text(error.first_word, error.end_word), ""), 1),
        doubt=INVENTED_DOUBT,
        both_wrong=0.0,
        plausibility=INVENTED_LOG_ODDS,
        created_at=now,
    )


def _amount(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else clock(seconds)
