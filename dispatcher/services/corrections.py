"""A recording's transcript, derived from its draft and changes, and the requester's own edits."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Invalid, NotFound
from dispatcher.planning.pieces import slot_edges
from dispatcher.services import claims, drafts, jobs
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import Answer, Change, JobKind, Project, Recording, Source, Worker
from dispatcher.transcripts import changes
from dispatcher.transcripts.transcript import Transcript

MAX_EDIT_WORDS = 1000


@dataclass(frozen=True)
class Proposal:
    """A change, with who made it and what has become of it."""

    id: int
    first_slot: int
    end_slot: int
    start: float
    end: float
    draft_text: str
    text: str
    source: str
    worker: str | None
    """Their external id."""
    status: str
    """applied, overruled (by another change to the same words) or undone."""
    created_at: float

    @property
    def first_word(self) -> int:
        return self.first_slot // 2

    @property
    def end_word(self) -> int:
        return self.end_slot // 2


def draft_of(context: Context, recording: Recording) -> Transcript:
    with context.read() as session:
        return drafts.load(session, recording.id)


def transcript(context: Context, recording: Recording) -> Transcript:
    draft = draft_of(context, recording)
    standing = []
    for proposal in proposals(context, recording):
        if proposal.status != "applied":
            continue
        if proposal.source == Source.REQUESTER:
            # The edit overrules everything in its range, but words that it leaves alone keep their times.
            words = proposal.first_word, proposal.end_word
            standing += changes.changes_from_answer(
                draft, proposal.first_slot, proposal.end_slot, proposal.text, context=words
            )
        else:
            standing.append(changes.Change(proposal.first_slot, proposal.end_slot, proposal.text))
    return changes.apply_changes(draft, standing)


def proposals(context: Context, recording: Recording) -> list[Proposal]:
    """In reading order. Where changes overlap, the requester's wins, then one made inside its own segment,
    then the newer."""
    query = (
        select(Change, Worker.external_id)
        .outerjoin(Answer, Change.answer_id == Answer.id)
        .outerjoin(Worker, Answer.worker_id == Worker.id)
        .where(Change.recording_id == recording.id, Answer.replaced.is_not(True))
        .order_by(Change.source == Source.REQUESTER, ~Change.in_context, Change.id)
    )
    with context.read() as session:
        draft, rows = drafts.load(session, recording.id), session.execute(query).all()
    live = [change for change, _ in rows if not change.undone]
    winners = changes.winners([changes.Change(c.first_slot, c.end_slot, c.text) for c in live])
    applied = {live[index].id for index in winners}
    slot_start, slot_end = slot_edges(draft.start, draft.end, recording.seconds)
    found = [
        Proposal(
            id=change.id,
            first_slot=change.first_slot,
            end_slot=change.end_slot,
            start=float(slot_start[change.first_slot]),
            end=float(slot_end[change.end_slot - 1]),
            draft_text=draft.text(change.first_slot // 2, change.end_slot // 2),
            text=change.text,
            source=change.source,
            worker=worker,
            status="applied" if change.id in applied else "undone" if change.undone else "overruled",
            created_at=change.created_at,
        )
        for change, worker in rows
    ]
    return sorted(found, key=lambda proposal: (proposal.first_slot, proposal.id))


def edit(context: Context, recording: Recording, first_word: int, end_word: int, text: str) -> Proposal:
    """The requester's text for a half-open range of the draft's words. An empty range is an insertion."""
    if not 0 <= first_word <= end_word <= recording.words:
        raise Invalid(f"the range must lie within the draft's {recording.words} words", "end_word")
    if end_word - first_word > MAX_EDIT_WORDS:
        raise Invalid(f"one edit may replace at most {MAX_EDIT_WORDS} words", "end_word")
    change = Change(
        recording_id=recording.id,
        first_slot=2 * first_word + (first_word < end_word),
        end_slot=2 * end_word + (first_word == end_word),
        text=" ".join(text.split()),
        source=Source.REQUESTER,
        undone=False,
        created_at=context.clock(),
    )
    with context.locked(recording.project_id) as (session, project):
        existing(session, Recording, recording.id)
        session.add(change)
        _settle_slots(session, project, recording, change, context.clock())
    return _proposal(context, recording, change.id)


def set_undone(context: Context, recording: Recording, change_id: int, undone: bool) -> Proposal:
    """Take a change back, or bring it back."""
    with context.locked(recording.project_id) as (session, project):
        change = session.get(Change, change_id)
        if change is None or change.recording_id != recording.id:
            raise NotFound("no such change")
        if change.undone != undone:
            change.undone = undone
            if change.source == Source.REQUESTER:
                _settle_slots(session, project, recording, change, context.clock())
    return _proposal(context, recording, change_id)


def _settle_slots(
    session: Session, project: Project, recording: Recording, change: Change, now: float
) -> None:
    """Nobody is paid to check words that the requester has typed."""
    span = recording.first_slot + change.first_slot, recording.first_slot + change.end_slot
    (claims.release if change.undone else claims.take)(session, project, [span])
    jobs.ask(session, project, JobKind.PLAN_PROJECT, [project.id], now)


def _proposal(context: Context, recording: Recording, change_id: int) -> Proposal:
    for proposal in proposals(context, recording):
        if proposal.id == change_id:
            return proposal
    raise NotFound("the worker has since revised the answer that made this change")
