"""A recording's changes as they stand, and the transcript that they make of its draft."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import astuple

from dispatcher.planning.pieces import slot_edges
from dispatcher.quality import settling
from dispatcher.services import change_sets, drafts
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import Project, Recording
from dispatcher.transcripts import applying, changes
from dispatcher.transcripts.changes import HELD, MACHINES, OVERRULED, Change
from dispatcher.transcripts.transcript import Transcript


class ListedChange(Change, frozen=True, kw_only=True):
    """With what a reader needs to find and judge it."""

    recording_id: str
    recording: str
    audio_start: float
    audio_end: float
    draft_text: str
    worker: str | None
    """Their external id."""
    rivals: Sequence["ListedChange"] = ()
    """In the review queue, the other texts for its place."""

    @property
    def is_suggestion(self) -> bool:
        """A machine's change that is not in the transcript, and that the requester has not ruled on."""
        return self.source in MACHINES and self.status in (HELD, OVERRULED)

    @property
    def estimate(self) -> float | None:
        """Its chance. The requester's changes have none, and nor have case, punctuation and style."""
        return self.chance if self.errors or self.source in MACHINES else None


def draft_of(context: Context, recording: Recording) -> Transcript:
    """On its own clock, as every transcript is."""
    with context.read() as session:
        return drafts.on_own_clock(session, recording.id)


def weighed(context: Context, recording: Recording) -> tuple[list[Change], dict[str, str]]:
    """The recording's changes, and their workers' external ids."""
    with context.read() as session:
        project = existing(session, Project, recording.project_id)
        found = change_sets.load(session, Recording.id == recording.id)
    return change_sets.weigh(project, found).get(recording.id, []), found.authors


def transcript(context: Context, recording: Recording) -> Transcript:
    return applying.apply_changes(draft_of(context, recording), changes.applied(weighed(context, recording)[0]))


def proposals(context: Context, recording: Recording) -> list[ListedChange]:
    with context.read() as session:
        draft = drafts.load(session, recording.id)
    return listed(recording, draft, *weighed(context, recording))


def listed(
    recording: Recording, draft: Transcript, found: Iterable[Change], names: Mapping[str, str]
) -> list[ListedChange]:
    """In reading order. Neighbouring changes that stand or fall together are one. `draft` is on the audio's clock."""
    whole = sorted(map(changes.joined, settling.runs(found)), key=lambda change: (change.first_slot, change.id))
    return described(recording, draft, whole, names)


def described(
    recording: Recording, draft: Transcript, found: Iterable[Change], names: Mapping[str, str]
) -> list[ListedChange]:
    slot_start, slot_end = slot_edges(draft.start, draft.end, recording.seconds)
    offset = recording.offset_seconds
    return [
        ListedChange(
            *astuple(change),
            recording_id=recording.id,
            recording=recording.name,
            audio_start=float(slot_start[change.first_slot]) if change.start is None else change.start + offset,
            audio_end=float(slot_end[change.end_slot - 1]) if change.end is None else change.end + offset,
            draft_text=draft.text(change.first_word, change.end_word),
            worker=names.get(change.worker_id or ""),
        )
        for change in found
    ]
