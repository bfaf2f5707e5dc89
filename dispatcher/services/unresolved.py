"""What Earmark could not check or settle: unmended gross errors, unclear speech, held changes and unchecked words."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import undefer

from dispatcher.screening.gross_errors import Kind
from dispatcher.services import recordings
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page
from dispatcher.store.tables import Recording, RecordingState
from dispatcher.transcripts.changes import HELD

NOT_READY, UNCLEAR, UNCHECKED = "not_ready", "unclear", "unchecked"
# What each kind is called, the most serious first.
KINDS: dict[str, str] = {
    NOT_READY: "recordings that cannot be handed out",
    Kind.MISSING_WORDS: "speech that has no words",
    Kind.LOOP: "a phrase that the draft repeats again and again",
    Kind.TOO_FEW_WORDS: "far more speech than words",
    Kind.TOO_MANY_WORDS: "more words than can be said in their time",
    Kind.NO_SPEECH: "words where no speech was heard",
    Kind.NOT_IN_AUDIO: "words that the audio lacks, so that nobody can check them",
    Kind.BEFORE_DRAFT: "speech before the draft's clock begins, which is not transcribed",
    UNCLEAR: "speech that a worker could not make out",
    HELD: "workers' changes that are held back",
    UNCHECKED: "words that nobody has checked",
}


class Place(NamedTuple):
    kind: str
    start: float | None = None
    end: float | None = None
    """In the audio. Null for what is counted over a whole recording."""
    number: int | None = None


@dataclass(frozen=True)
class Item:
    recording: Recording
    kind: str
    start: float | None
    end: float | None
    count: int | None

    @property
    def description(self) -> str:
        if self.kind == NOT_READY:
            return self.recording.failure or f"it is {self.recording.state.replace('_', ' ')}"
        return KINDS[self.kind]


def listing(context: Context, project_id: str, page: int = 1, per_page: int = PER_PAGE) -> Page[Item]:
    items = every(context, project_id)
    return Page(items[(page - 1) * per_page : page * per_page], len(items), page, per_page)


def totals(context: Context, project_id: str) -> list[tuple[str, int]]:
    """What each kind is called, and its number of recordings, places, changes or words."""
    counts = Counter[str]()
    for item in every(context, project_id):
        counts[f"places with {KINDS[item.kind]}" if item.start is not None else KINDS[item.kind]] += item.count or 1
    return list(counts.items())


def every(context: Context, project_id: str) -> list[Item]:
    """The most serious kinds first, and within each the worst recordings."""
    query = select(Recording).where(Recording.project_id == project_id).options(undefer(Recording.unresolved))
    with context.read() as session:
        items = [
            Item(recording, *place)
            for recording in session.scalars(query.order_by(*recordings.ORDERS["worst"]))
            for place in (recording.unresolved if recording.state == RecordingState.READY else [Place(NOT_READY)])
        ]
    return sorted(items, key=lambda item: list(KINDS).index(item.kind))
