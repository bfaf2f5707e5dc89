"""The requester's own edits, and their yes or no to a change. `quality.decisions` says what follows from them."""

import dataclasses
from collections.abc import Collection, Iterator
from itertools import count

from msgspec.structs import replace
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, Invalid, NotFound
from dispatcher.quality import decisions, settling
from dispatcher.services import change_sets, claims, corrections, drafts, jobs
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.services.corrections import ListedChange
from dispatcher.store.tables import ChangeRow, JobKind, Project, Recording
from dispatcher.transcripts import changes, editing, tokens
from dispatcher.transcripts.changes import Change, Source

MAX_EDIT_WORDS = 1000
LATEST = 2**62


def edit(
    context: Context, recording: Recording, first_word: int, end_word: int, text: str, shown: str | None = None
) -> ListedChange:
    """The requester's text for a half-open range of the draft's words. An empty range is an insertion.

    It is stored as its least difference from the current text, and the first of those changes is returned. They are
    one decision; in a text that was `shown`, each place is its own. A text that differs in nothing confirms the range.
    """
    if not 0 <= first_word <= end_word <= recording.words:
        raise Invalid(f"the range must lie within the draft's {recording.words} words", "end_word")
    if end_word - first_word > MAX_EDIT_WORDS:
        raise Invalid(f"one edit may replace at most {MAX_EDIT_WORDS} words", "end_word")
    with context.read() as session:
        seen, draft = existing(session, Project, recording.project_id), drafts.on_own_clock(session, recording.id)
        change_set = change_sets.load(session, Recording.id == recording.id)

    def applied_with(new: list[Change]) -> list[Change]:
        """As the latest of the recording's changes and of its decisions."""
        edits = [Change(**c.wording(), source=Source.REQUESTER, id=at, decision=at) for at, c in enumerate(new, LATEST)]
        own = {recording.id: [*change_set.changes.get(recording.id, ()), *edits]}
        edited = dataclasses.replace(change_set, changes=own, drafts={recording.id: draft})
        return changes.applied(change_sets.weigh(seen, edited)[recording.id])

    applied, whole = applied_with([]), changes.over_words(first_word, end_word, " ".join(tokens.clean(text).split()))
    found = editing.changes_of(draft, applied, whole, shown)
    if not found and shown is not None:
        raise Conflict("the transcript already reads so", "text")
    found = editing.made_to_hold(draft, applied, found or editing.confirmed(draft, applied, whole), applied_with)
    with context.locked(recording.project_id) as (session, project):
        if existing(session, Recording, recording.id).first_slot != recording.first_slot:
            raise Conflict(f"{recording.name!r} has been given another draft")
        numbers, now = decision_numbers(session, recording.id), context.clock()
        number, rows = next(numbers), []
        for change in found:
            rows.append(
                ChangeRow(recording_id=recording.id, source=Source.REQUESTER, created_at=now, **change.wording())
            )
            is_apart = len(rows) > 1 and rows[-2].end_slot // 2 < change.first_word
            rows[-1].decision = number = next(numbers) if is_apart and shown is not None else number
        session.add_all(rows)
        claims.take(session, project, [_span(recording, row) for row in rows])
        learn_from_it(session, project, now)
    return _listed(context, recording, rows[0].id)


def set_undone(context: Context, recording: Recording, change_id: int, undone: bool) -> ListedChange:
    """Reject a change's words at its place, or have them applied whatever their odds."""
    draft, (weighed, _) = corrections.draft_of(context, recording), corrections.weighed(context, recording)
    own = next((run for run in settling.runs(weighed) if any(change.id == change_id for change in run)), [])
    numbers = {change.decision for change in own} - {None}
    own += [change for change in weighed if change.decision in numbers and change not in own]
    # The requester's later changes inside these would keep their words.
    later = (other for other in weighed if undone and not other.undone and other not in own)
    others = [other for other in later if any(decisions.builds_on(draft, other, change) for change in own)]
    with context.locked(recording.project_id) as (session, project):
        asked = session.get(ChangeRow, change_id)
        if asked is None or asked.recording_id != recording.id or (asked.name_id and asked.withdrawn):
            raise NotFound("no such change")
        for ids in [*([other.id] for other in others), {change_id, *(change.id for change in own)}]:
            _decide(session, project, recording, ids, undone)
        learn_from_it(session, project, context.clock())
    return _listed(context, recording, change_id)


def decision_numbers(session: Session, recording_id: str) -> Iterator[int]:
    """The next ones of a recording. The caller holds the project's lock."""
    latest = session.scalar(select(func.max(ChangeRow.decision)).where(ChangeRow.recording_id == recording_id))
    return count((latest or 0) + 1)


def learn_from_it(session: Session, project: Project, now: float) -> None:
    jobs.replan_project(session, project, now)
    jobs.ask(session, project, JobKind.ADAPT, [project.id], now)


def _decide(session: Session, project: Project, recording: Recording, ids: Collection[int], undone: bool) -> None:
    number = next(decision_numbers(session, recording.id))
    rows = session.scalars(select(ChangeRow).where(ChangeRow.id.in_(ids))).all()
    # Nobody is paid to check words that the requester has typed.
    turned = [_span(recording, row) for row in rows if row.source == Source.REQUESTER and row.undone != undone]
    (claims.release if undone else claims.take)(session, project, turned)
    for row in rows:
        row.decision, row.undone, row.approved = number, undone, not undone


def _span(recording: Recording, row: ChangeRow) -> claims.Span:
    return recording.first_slot + row.first_slot, recording.first_slot + row.end_slot


def _listed(context: Context, recording: Recording, change_id: int) -> ListedChange:
    weighed, names = corrections.weighed(context, recording)
    for run in settling.runs(weighed):
        if any(change.id == change_id for change in run):
            with context.read() as session:
                draft = drafts.load(session, recording.id)
            return corrections.described(recording, draft, [replace(changes.joined(run), id=change_id)], names)[0]
    raise NotFound("this change has since been withdrawn")
