"""A transcript to read: one page of it, in paragraphs, with each change set against the draft."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dispatcher.services import corrections
from dispatcher.services.context import Context
from dispatcher.services.corrections import Proposal
from dispatcher.services.paging import Page
from dispatcher.store.tables import Recording
from dispatcher.transcripts import changes, phrases, tokens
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
    joined: bool
    withheld: bool
    change: Proposal | None = None


@dataclass
class Paragraph:
    speaker: str | None
    pieces: list[Piece] = field(default_factory=list)
    changes: list[Proposal] = field(default_factory=list)
    """Those that begin here, applied or not."""
    suggestions: list[Proposal] = field(default_factory=list)
    """The machines' doubtful ones, which are many."""


def page_of(context: Context, recording: Recording, page: int = 1, at_seconds: float | None = None) -> Page[Paragraph]:
    """A page by its number, or the one that holds a moment. Its `total` counts pages."""
    draft = shifted(corrections.draft_of(context, recording), recording.offset_seconds)
    proposals = corrections.proposals(context, recording)
    applied = [proposal for proposal in proposals if proposal.status == "applied"]
    edges = _page_edges(draft, applied)
    if at_seconds is not None:
        page = bisect_right(edges, int(np.searchsorted(np.maximum.accumulate(draft.end), at_seconds, "right")))
    page = min(page, len(edges) - 1)
    first, end = edges[page - 1 : page + 1]

    # The gap after the last word belongs to the last page.
    places = range(first, end + (end == len(draft)))
    paragraphs = _paragraphs(draft, list(_pieces(recording, draft, places, applied)))
    openings = [paragraph.pieces[0].first_word for paragraph in paragraphs]
    for proposal in proposals:
        if proposal.first_word in places:
            paragraph = paragraphs[bisect_right(openings, proposal.first_word) - 1]
            if not proposal.is_suggestion:
                paragraph.changes.append(proposal)
            elif proposal.status == "held":
                paragraph.suggestions.append(proposal)
    return Page(paragraphs, len(edges) - 1, page, 1)


def _page_edges(draft: Transcript, applied: Sequence[Proposal]) -> list[int]:
    """Pages turn where speech breaks, and never inside a change."""
    inside = {word: c.end_word for c in applied for word in range(c.first_word + 1, c.end_word)}
    edges = {0, len(draft)}
    for due in range(PAGE_WORDS, len(draft) - LONGEST_PARAGRAPH_WORDS, PAGE_WORDS):
        near = range(due, due + LONGEST_PARAGRAPH_WORDS)
        edge = next((word for word in near if _breaks_before(draft, word)), due)
        edges.add(inside.get(edge, edge))
    return sorted(edges)


def _pieces(recording: Recording, draft: Transcript, places: range, applied: Sequence[Proposal]) -> Iterator[Piece]:
    # The parts of one gap are one piece, under the first of them.
    by_slot = {change.first_slot: change for change in sorted(applied, key=lambda change: -change.start)}
    for whole in changes.one_for_each_place([proposal.change for proposal in applied if proposal.change.end]):
        end = (whole.end or 0) + recording.offset_seconds
        by_slot[whole.first_slot] = replace(by_slot[whole.first_slot], text=whole.text, end=end)

    def piece(first: int, end: int, change: Proposal | None) -> Piece:
        start, stop = (change.start, change.end) if change else (draft.start[first], draft.end[first])
        return Piece(
            first,
            end,
            max(float(start), 0.0),
            change.text if change else draft.words[first],
            joined=first < len(draft) and bool(draft.joined[first]),
            withheld=recording.withholds(float(start), float(stop)),
            change=change,
        )

    slot = 2 * places.start
    while slot < min(2 * places.stop, 2 * len(draft) + 1):
        change = by_slot.get(slot)
        end_slot = change.end_slot if change else slot + 1
        if change or slot % 2:
            yield piece(slot // 2, end_slot // 2, change)
        slot = end_slot


def _paragraphs(draft: Transcript, pieces: Sequence[Piece]) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    opening = 0
    for piece in pieces:
        word = min(piece.first_word, len(draft) - 1)
        speaker, length = draft.speaker_name(word), word - opening
        if (
            not paragraphs
            or speaker != paragraphs[-1].speaker
            or length >= LONGEST_PARAGRAPH_WORDS
            or (length >= SHORTEST_PARAGRAPH_WORDS and _breaks_before(draft, word))
        ):
            paragraphs.append(Paragraph(speaker))
            opening = word
        paragraphs[-1].pieces.append(piece)
    return paragraphs


def _breaks_before(draft: Transcript, word: int) -> bool:
    pause = draft.start[word] - draft.end[word - 1]
    return tokens.ends_sentence(draft.words[word - 1]) or pause >= 2 * phrases.PAUSE_SECONDS
