"""What people have confirmed: corrections to carry, and text for the language model."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from dispatcher.adaptation import annotations
from dispatcher.adaptation.carrying import Correction
from dispatcher.adaptation.guesses import Guess
from dispatcher.adaptation.language import Passage, Swap
from dispatcher.quality.kinds import Kind
from dispatcher.store.tables import Recording
from dispatcher.transcripts import applying, changes, difference, redacting, timing, tokens
from dispatcher.transcripts.changes import APPLIED, MACHINES, Change, Source
from dispatcher.transcripts.transcript import Transcript

SURE_FROM = 0.8


def passages(draft: Transcript, heard: NDArray[np.bool_], weighed: Sequence[Change]) -> Iterator[Passage]:
    """Each run of checked words as the transcript has it now, without its annotations."""
    applied = _applied(weighed)
    for first, end in timing.true_runs(heard).tolist():
        before = Swap.of(draft.words, first, first, "").before
        words: list[str] = []
        at = first
        for since, until, text in applied[bisect_left(applied, (first,)) : bisect_left(applied, (end + 1,))]:
            if until <= end:
                words += draft.words[at:since] + tokens.split(text)
                at = until
        words += draft.words[at:end]
        yield Passage([*before, *compress(words, ~annotations.among(words))], len(before))


def corrections(recording: Recording, draft: Transcript, weighed: Sequence[Change]) -> Iterator[Correction]:
    """Those that a person made or approved. Nothing is learned from withheld speech or from an annotation."""
    hidden = redacting.hidden_words(recording.withheld, draft) | _annotated(draft, changes.applied(weighed))
    for change in weighed:
        first, end = change.first_word, change.end_word
        if change.status != APPLIED or first == end or change.kind == Kind.REWRITE or hidden[first:end].any():
            continue
        if change.source == Source.REQUESTER:
            parts = difference.against_draft(draft, change)
            yield from (Correction(recording.id, Guess(c.first_word, c.end_word, c.text), 1.0) for c in parts)
        elif change.errors and change.chance >= SURE_FROM and (change.source not in MACHINES or change.approved):
            yield Correction(recording.id, Guess(first, end, change.text), change.chance)


def _applied(weighed: Sequence[Change]) -> list[Guess]:
    return [
        Guess(change.first_word, change.end_word, change.text)
        for change in changes.one_for_each_place(changes.applied(weighed))
    ]


def _annotated(draft: Transcript, applied: Sequence[Change]) -> NDArray[np.bool_]:
    """The draft's words that an annotation stands for now. One such as [name was removed] may span several changes."""
    corrected = applying.apply(draft, applied)
    in_annotation, flags = annotations.among(corrected.transcript.words), np.zeros(len(draft), bool)
    for change, first, end in corrected.spans:
        flags[change.first_word : change.end_word] = in_annotation[first:end].any()
    return flags
