"""The one way from a draft and its applied changes to the text of pages, workers' screens and downloads."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dispatcher.transcripts import splicing, tokens
from dispatcher.transcripts.changes import Change, Source
from dispatcher.transcripts.difference import against_draft
from dispatcher.transcripts.transcript import Transcript


class Piece(NamedTuple):
    """A word of the draft that stands, or a whole change."""

    first_slot: int
    end_slot: int
    first: int
    end: int
    """Its words in the corrected transcript. A deletion has none."""
    change: Change | None


class Corrected(NamedTuple):
    transcript: Transcript
    draft_words: range
    spans: list[tuple[Change, int, int]]
    """Each change, with its first and end word in the transcript."""

    def pieces(self) -> Iterator[Piece]:
        word, at = self.draft_words.start, 0
        for change, first, end in [*self.spans, (None, len(self.transcript), 0)]:
            for index in range(at, first):
                slot = 2 * (word + index - at) + 1
                yield Piece(slot, slot + 1, index, index + 1, None)
            if change:
                yield Piece(change.first_slot, change.end_slot, first, end, change)
                word, at = change.end_word, end


def apply(draft: Transcript, changes: Sequence[Change], words: range | None = None) -> Corrected:
    """The draft, or a range of its `words`, with the changes. They are in order, apart and within that range."""
    words = range(len(draft)) if words is None else words
    edits: list[Change] = []
    spans, shift = [], -words.start
    for change in changes:
        # The words that the requester's edit leaves as the draft has them keep their times.
        own = against_draft(draft, change) if change.source == Source.REQUESTER else [change]
        first = change.first_word + shift
        shift += sum(len(tokens.split(edit.text)) - (edit.end_word - edit.first_word) for edit in own)
        spans.append((change, first, change.end_word + shift))
        edits += own
    return Corrected(splicing.splice(draft, edits, words), words, spans)


def around(draft: Transcript, changes: Sequence[Change], first_word: int, end_word: int) -> Corrected:
    """A range of the draft with the changes that lie there, widened to take in the whole of any that it cuts."""
    first, end = max(first_word, 0), min(end_word, len(draft))
    if cut := [change for change in changes if change.first_word < end and first < change.end_word]:
        first, end = min(first, cut[0].first_word), max(end, cut[-1].end_word)
    return apply(draft, [c for c in changes if first <= c.first_word and c.end_word <= end], range(first, end))


def apply_changes(draft: Transcript, changes: Sequence[Change]) -> Transcript:
    return apply(draft, changes).transcript
