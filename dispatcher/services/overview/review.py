"""The changes that were held back, each with enough of its recording to judge it by."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select

from dispatcher.services import change_sets, drafts, lines, reviewing
from dispatcher.services.context import Context
from dispatcher.services.corrections import ListedChange
from dispatcher.services.overview.listings import PER_PAGE
from dispatcher.services.paging import Page
from dispatcher.store.tables import Project, Recording
from dispatcher.transcripts import applying, changes
from dispatcher.transcripts.changes import Change
from dispatcher.transcripts.transcript import Transcript

CONTEXT_WORDS = 8
LEAD_SECONDS, TRAIL_SECONDS = 1.5, 1.0


class Option(NamedTuple):
    change: ListedChange
    before: str
    after: str
    """The transcript's words on each side."""


@dataclass(frozen=True)
class Case:
    """A place, with the rival texts for it."""

    options: list[Option]
    stretch: tuple[float, float] | None
    """The seconds to play, if the recording has audio."""


def page_of(context: Context, project: Project, page: int = 1, machines: bool = False) -> Page[Case]:
    """A page past the end, as after deciding all of its changes, is the last page."""
    queue = reviewing.review_queue(context, project, page, PER_PAGE, machines)
    if queue.total and not queue.items:
        queue = reviewing.review_queue(context, project, math.ceil(queue.total / PER_PAGE), PER_PAGE, machines)
    spans, reach = defaultdict(list), 2 * CONTEXT_WORDS + lines.MARGIN_SLOTS
    for change in queue.items:
        spans[change.recording_id].append((change.first_slot - reach, change.end_slot + reach))
    with context.read() as session:
        audible = set(session.scalars(select(Recording.id).where(Recording.id.in_(spans), Recording.has_audio)))
        weighed = change_sets.weigh(project, change_sets.load_near(session, spans))
        cases = [
            _case(change, drafts.load(session, key), changes.applied(weighed.get(key, ())), key in audible)
            for change in queue.items
            for key in [change.recording_id]
        ]
    return Page(cases, queue.total, queue.page if queue.total else 1, PER_PAGE)


def _case(change: ListedChange, draft: Transcript, applied: Sequence[Change], has_audio: bool) -> Case:
    rivals = [change, *change.rivals]
    # Where only cues are timed, a word may be anywhere in its cue.
    start = min(float(draft.audible_start[c.first_word : c.end_word].min(initial=c.audio_start)) for c in rivals)
    stop = max(float(draft.audible_end[c.first_word : c.end_word].max(initial=c.audio_end)) for c in rivals)
    stretch = (max(0.0, start - LEAD_SECONDS), stop + TRAIL_SECONDS) if has_audio else None
    return Case([_option(rival, draft, applied) for rival in rivals], stretch)


def _option(change: ListedChange, draft: Transcript, applied: Sequence[Change]) -> Option:
    with_it = changes.in_order([change, *(other for other in applied if not changes.overlap(other, change))])
    line = applying.around(draft, with_it, change.first_word - CONTEXT_WORDS, change.end_word + CONTEXT_WORDS)
    first, end = next((first, end) for other, first, end in line.spans if other is change)
    words = line.transcript
    return Option(change, words.text(max(0, first - CONTEXT_WORDS), first), words.text(end, end + CONTEXT_WORDS))
