"""A recording's transcript, derived from its draft and changes, and the requester's own edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.errors import Invalid, NotFound
from dispatcher.planning.pieces import slot_edges
from dispatcher.services import believing, claims, drafts, jobs
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import MACHINES, Change, JobKind, Project, Recording, Source
from dispatcher.transcripts import changes, normalising
from dispatcher.transcripts.transcript import Transcript

MAX_EDIT_WORDS = 1000


@dataclass(frozen=True)
class Proposal:
    """A change, with who made it and what has become of it."""

    id: int
    recording_id: str
    recording: str
    first_slot: int
    end_slot: int
    start: float
    end: float
    """In the audio."""
    draft_text: str
    text: str
    source: str
    worker: str | None
    """Their external id."""
    name_id: str | None
    """The requester's answer on a name that it is part of."""
    status: str
    """applied, held (back, as less likely than the draft), overruled (by another change there) or undone."""
    chance: float | None
    """That it is right and the draft wrong. None for the requester's, and for case, punctuation and style."""
    created_at: float
    change: changes.Change

    @property
    def is_suggestion(self) -> bool:
        """A machine's change that is not in the transcript, and that the requester has not ruled on."""
        return self.source in MACHINES and self.status in (believing.HELD, believing.OVERRULED)

    @property
    def first_word(self) -> int:
        return self.first_slot // 2

    @property
    def end_word(self) -> int:
        return self.end_slot // 2


def draft_of(context: Context, recording: Recording) -> Transcript:
    """On its own clock, as every transcript is."""
    with context.read() as session:
        return drafts.on_own_clock(session, recording.id)


def transcript(context: Context, recording: Recording) -> Transcript:
    return corrected(draft_of(context, recording), proposals(context, recording))


def corrected(draft: Transcript, proposed: Sequence[Proposal]) -> Transcript:
    standing = []
    for proposal in proposed:
        if proposal.status != believing.APPLIED:
            continue
        if proposal.source == Source.REQUESTER and proposal.first_word < proposal.end_word:
            # The edit overrules everything in its range, but words that it leaves alone keep their times.
            words = proposal.first_word, proposal.end_word
            standing += changes.changes_from_answer(
                draft, proposal.first_slot, proposal.end_slot, proposal.text, context=words
            )
        else:
            standing.append(proposal.change)
    return changes.apply_changes(draft, standing)


def proposals(context: Context, recording: Recording) -> list[Proposal]:
    """In reading order."""
    with context.read() as session:
        project, draft = existing(session, Project, recording.project_id), drafts.load(session, recording.id)
        hearing = believing.hear(session, Recording.id == recording.id, only_to_weigh=True)
    weighed = believing.weigh(project, hearing).get(recording.id, [])
    return sorted(
        described(recording, draft, authors(hearing), weighed), key=lambda found: (found.first_slot, found.id)
    )


def authors(hearing: believing.Hearing) -> dict[str, str]:
    return {key: worker.external_id for key, worker in hearing.workers.items()}


def described(
    recording: Recording, draft: Transcript, names: Mapping[str, str], weighed: Sequence[believing.Weighed]
) -> list[Proposal]:
    slot_start, slot_end = slot_edges(draft.start, draft.end, recording.seconds)
    offset = recording.offset_seconds
    return [
        Proposal(
            id=change.id,
            recording_id=recording.id,
            recording=recording.name,
            first_slot=change.first_slot,
            end_slot=change.end_slot,
            start=float(slot_start[change.first_slot]) if change.start is None else change.start + offset,
            end=float(slot_end[change.end_slot - 1]) if change.end is None else change.end + offset,
            draft_text=draft.text(change.first_slot // 2, change.end_slot // 2),
            text=change.text,
            source=change.source,
            worker=names.get(change.worker_id),
            name_id=change.name_id,
            status=item.status,
            chance=item.chance if change.errors or change.source in MACHINES else None,
            created_at=change.created_at,
            change=changes.Change.of(change),
        )
        for item in weighed
        for change in [item.change]
    ]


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
    if first_word == end_word:
        # It takes the place of the parts of that gap that have words, and leaves the rest to be heard.
        there = [p.change for p in proposals(context, recording) if p.status == believing.APPLIED]
        for filled in changes.one_for_each_place([c for c in there if c.first_slot == change.first_slot]):
            change.start, change.end = filled.start, filled.end
    with context.locked(recording.project_id) as (session, project):
        existing(session, Recording, recording.id)
        session.add(change)
        _settle_slots(session, project, recording, change)
        learn_from_it(session, project, context.clock())
    return _proposal(context, recording, change.id)


def set_undone(context: Context, recording: Recording, change_id: int, undone: bool) -> Proposal:
    """Take a change back, or have it applied whatever its odds."""
    with context.locked(recording.project_id) as (session, project):
        change = session.get(Change, change_id)
        if change is None or change.recording_id != recording.id:
            raise NotFound("no such change")
        was_undone, change.undone, change.approved = change.undone, undone, not undone
        # Or the same words from somebody else would take its place.
        for twin in _twins(session, change):
            twin.undone, twin.approved = undone, False
        if change.source == Source.REQUESTER and was_undone != undone:
            _settle_slots(session, project, recording, change)
        learn_from_it(session, project, context.clock())
    return _proposal(context, recording, change_id)


def learn_from_it(session: Session, project: Project, now: float) -> None:
    jobs.replan_project(session, project, now)
    jobs.ask(session, project, JobKind.ADAPT, [project.id], now)


def _twins(session: Session, change: Change) -> list[Change]:
    query = select(Change).filter_by(
        recording_id=change.recording_id, first_slot=change.first_slot, end_slot=change.end_slot
    )
    others = session.scalars(query.where(Change.id != change.id, Change.source != Source.REQUESTER))
    there = (other for other in others if change.errors and changes.overlap(other, change))
    return [other for other in there if not normalising.errors_between(other.text, change.text)]


def _settle_slots(session: Session, project: Project, recording: Recording, change: Change) -> None:
    """Nobody is paid to check words that the requester has typed."""
    span = recording.first_slot + change.first_slot, recording.first_slot + change.end_slot
    (claims.release if change.undone else claims.take)(session, project, [span])


def _proposal(context: Context, recording: Recording, change_id: int) -> Proposal:
    for proposal in proposals(context, recording):
        if proposal.id == change_id:
            return proposal
    raise NotFound("this change has since been revised or withdrawn")
