"""A transcript to read: one page of it, in paragraphs, with each change set against the draft."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dispatcher.quality import settling
from dispatcher.services import corrections, withholding
from dispatcher.services.context import Context
from dispatcher.services.corrections import ListedChange
from dispatcher.services.paging import Page
from dispatcher.store.tables import Recording
from dispatcher.transcripts import applying, changes, phrases, redacting, splicing, tokens
from dispatcher.transcripts.changes import APPLIED, HELD, OVERRULED, Change, Nearby
from dispatcher.transcripts.transcript import Transcript, shifted

PAGE_WORDS = 1000
SHORTEST_PARAGRAPH_WORDS = 35
LONGEST_PARAGRAPH_WORDS = 100


@dataclass(frozen=True)
class Piece:
    """A word of the draft, or one whole applied change. An insertion has an empty range."""

    first_word: int
    end_word: int
    start: float
    text: str
    draft_text: str
    joined: bool
    withheld: bool
    change: ListedChange | None = None


@dataclass
class Paragraph:
    speaker: str | None
    pieces: list[Piece] = field(default_factory=list)
    changes: list[ListedChange] = field(default_factory=list)
    """Those that begin here, applied or not."""
    suggestions: list[ListedChange] = field(default_factory=list)
    """The machines' doubtful ones, which are many."""

    @property
    def text(self) -> str:
        worded = [piece for piece in self.pieces if piece.text]
        return tokens.join([piece.text for piece in worded], [piece.joined for piece in worded])

    def agrees(self, change: Change) -> bool:
        """Whether a change is not applied only because another one has the same words."""
        applied = (other for other in self.changes if other.status == APPLIED)
        return change.status == OVERRULED and any(settling.repeats(other, change) for other in applied)


def page_of(context: Context, recording: Recording, page: int = 1, at_seconds: float | None = None) -> Page[Paragraph]:
    """A page by its number, or the one that holds a moment. Its `total` counts pages."""
    own_draft = corrections.draft_of(context, recording)
    draft, (weighed, names) = shifted(own_draft, recording.offset_seconds), corrections.weighed(context, recording)
    applied = changes.applied(weighed)
    edges = _page_edges(draft, applied)
    if at_seconds is not None:
        page = bisect_right(edges, int(np.searchsorted(np.maximum.accumulate(draft.end), at_seconds, "right")))
    page = min(page, len(edges) - 1)
    first, end = edges[page - 1 : page + 1]

    def is_here(change: Change) -> bool:
        return first <= change.first_word <= end and first <= splicing.goes_with(draft, change) < end

    listed = corrections.listed(recording, draft, weighed, names)
    corrected = applying.apply(own_draft, list(filter(is_here, applied)), range(first, end))
    paragraphs, openings = _paragraphs(recording, own_draft, corrected, listed)
    for change in filter(is_here, listed):
        paragraph = paragraphs[bisect_right(openings, splicing.goes_with(draft, change)) - 1]
        if not change.is_suggestion:
            paragraph.changes.append(change)
        elif change.status == HELD:
            paragraph.suggestions.append(change)
    return Page(paragraphs, len(edges) - 1, page, 1)


def _page_edges(draft: Transcript, applied: Sequence[Change]) -> list[int]:
    """Pages turn where speech breaks, and never inside a change."""
    inside = {word: c.end_word for c in applied for word in range(c.first_word + 1, c.end_word)}
    edges = {0, len(draft)}
    for due in range(PAGE_WORDS, len(draft) - LONGEST_PARAGRAPH_WORDS, PAGE_WORDS):
        near = range(due, due + LONGEST_PARAGRAPH_WORDS)
        edge = next((word for word in near if _breaks_before(draft, word)), due)
        edges.add(inside.get(edge, edge))
    return sorted(edges)


def _paragraphs(
    recording: Recording, draft: Transcript, page: applying.Corrected, listed: Sequence[ListedChange]
) -> tuple[list[Paragraph], list[int]]:
    """With the draft word that each opens at."""
    words, hidden = page.transcript, redacting.hidden_in(withholding.on_own_clock(recording), draft, page)
    applied = Nearby(change for change in listed if change.status == APPLIED)
    paragraphs: list[Paragraph] = []
    openings, last, began = [page.draft_words.start], -1, 0
    for first_slot, end_slot, first, end, change in page.pieces():
        word = splicing.goes_with(draft, change) if change else first_slot // 2
        speaker, length = draft.speaker_name(word), word - openings[-1]
        # Words that are added before or after a draft word stay in its paragraph.
        if not paragraphs or (word > last and _opens(draft, word, length, speaker != paragraphs[-1].speaker)):
            openings += [word] * bool(paragraphs)
            paragraphs.append(Paragraph(speaker))
        last = max(word, end_slot // 2 - 1) if first_slot % 2 else word
        pieces, old = paragraphs[-1].pieces, (first_slot // 2, end_slot // 2)
        whole = next(applied.over(change)) if change else None
        if whole and pieces and pieces[-1].change is whole:
            old = pieces.pop().first_word, old[1]
        else:
            began = first
        start = max(float(words.start[began] if began < end else draft.start[word]) + recording.offset_seconds, 0.0)
        texts, joined = (words.text(began, end), draft.text(*old)), began < end and bool(words.joined[began])
        pieces.append(Piece(*old, start, *texts, joined, any(hidden[began:end]), whole))
    return paragraphs, openings


def _opens(draft: Transcript, word: int, length: int, is_new_speaker: bool) -> bool:
    is_due = length >= SHORTEST_PARAGRAPH_WORDS and _breaks_before(draft, word)
    return is_new_speaker or is_due or length >= LONGEST_PARAGRAPH_WORDS


def _breaks_before(draft: Transcript, word: int) -> bool:
    pause = draft.start[word] - draft.end[word - 1]
    return tokens.ends_sentence(draft.words[word - 1]) or pause >= 2 * phrases.PAUSE_SECONDS
