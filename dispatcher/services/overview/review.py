"""The changes that were held back, each with enough of its recording to judge it by."""

import math
from dataclasses import dataclass

from sqlalchemy import select

from dispatcher.services import drafts, reviewing
from dispatcher.services.context import Context
from dispatcher.services.corrections import Proposal
from dispatcher.services.overview.listings import PER_PAGE
from dispatcher.services.paging import Page
from dispatcher.store.tables import Project, Recording
from dispatcher.transcripts.transcript import Transcript

CONTEXT_WORDS = 8
LEAD_SECONDS, TRAIL_SECONDS = 1.5, 1.0


@dataclass(frozen=True)
class Case:
    change: Proposal
    before: str
    after: str
    """The draft's words on each side."""
    stretch: tuple[float, float] | None
    """The seconds to play, if the recording has audio."""


def page_of(context: Context, project: Project, page: int = 1, machines: bool = False) -> Page[Case]:
    """A page past the end, as after deciding all of its changes, is the last page."""
    queue = reviewing.review_queue(context, project, page, PER_PAGE, machines)
    if queue.total and not queue.items:
        queue = reviewing.review_queue(context, project, math.ceil(queue.total / PER_PAGE), PER_PAGE, machines)
    shown = {change.recording_id for change in queue.items}
    with context.read() as session:
        audible = set(session.scalars(select(Recording.id).where(Recording.id.in_(shown), Recording.has_audio)))
        cases = [_case(c, drafts.load(session, c.recording_id), c.recording_id in audible) for c in queue.items]
    return Page(cases, queue.total, queue.page if queue.total else 1, PER_PAGE)


def _case(change: Proposal, draft: Transcript, has_audio: bool) -> Case:
    first, end = change.first_word, change.end_word
    # Where only cues are timed, a word may be anywhere in its cue.
    start = float(draft.audible_start[first:end].min(initial=change.start))
    stop = float(draft.audible_end[first:end].max(initial=change.end))
    return Case(
        change,
        before=draft.text(max(0, first - CONTEXT_WORDS), first),
        after=draft.text(end, end + CONTEXT_WORDS),
        stretch=(max(0.0, start - LEAD_SECONDS), stop + TRAIL_SECONDS) if has_audio else None,
    )
