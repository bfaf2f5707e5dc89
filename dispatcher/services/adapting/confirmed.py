"""What people have confirmed: corrections to carry, and text for the language model."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dispatcher.adaptation.carrying import Correction
from dispatcher.adaptation.guesses import Guess
from dispatcher.adaptation.language import Passage, Swap
from dispatcher.quality import trust
from dispatcher.quality.trust import Record
from dispatcher.services import withholding
from dispatcher.services.believing import APPLIED, Hearing, Weighed
from dispatcher.store.tables import MACHINES, Recording, Source
from dispatcher.transcripts import changes, tokens
from dispatcher.transcripts.transcript import Transcript

SURE_FROM = 0.8


def heard_words(
    recording: Recording, hearing: Hearing, by_worker: Mapping[str, Record], weighed: Sequence[Weighed]
) -> NDArray[np.bool_]:
    """A flag for each word that the requester has typed, or that a helpful worker has listened to."""
    heard = np.zeros(recording.words, bool)
    for answer in hearing.answers.get(recording.id, ()):
        if by_worker[answer.worker_id].worth > trust.LEAST_WORTH:
            heard[answer.first_slot // 2 : answer.end_slot // 2] = True
    for item in weighed:
        if item.change.source == Source.REQUESTER and item.status == APPLIED:
            heard[item.change.first_slot // 2 : item.change.end_slot // 2] = True
    return heard


def passages(draft: Transcript, heard: NDArray[np.bool_], weighed: Sequence[Weighed]) -> Iterator[Passage]:
    """Each run of heard words as the transcript has it now."""
    applied = sorted(
        (item.change.first_slot // 2, item.change.end_slot // 2, item.change.text)
        for item in weighed
        if item.status == APPLIED
    )
    for first, end in np.flatnonzero(np.diff(heard, prepend=False, append=False)).reshape(-1, 2).tolist():
        before = Swap.of(draft.words, first, first, "").before
        words, at = list(before), first
        for since, until, text in applied[bisect_left(applied, (first,)) : bisect_left(applied, (end + 1,))]:
            if until <= end:
                words += draft.words[at:since] + tokens.split(text)
                at = until
        yield Passage(words + draft.words[at:end], len(before))


def corrections(recording: Recording, draft: Transcript, weighed: Sequence[Weighed]) -> Iterator[Correction]:
    """Those that a person made or approved. What was said in a withheld range teaches nothing that workers see."""
    hidden = withholding.hidden_words(recording.withheld, draft)
    for item in weighed:
        change = item.change
        first, end = change.first_slot // 2, change.end_slot // 2
        if item.status != APPLIED or first == end or hidden[first:end].any():
            continue
        if change.source == Source.REQUESTER:
            parts = changes.changes_from_answer(
                draft, change.first_slot, change.end_slot, change.text, context=(first, end)
            )
            yield from (Correction(recording.id, Guess(c.first_slot // 2, c.end_slot // 2, c.text), 1.0) for c in parts)
        elif change.errors and item.chance >= SURE_FROM and (change.source not in MACHINES or change.approved):
            yield Correction(recording.id, Guess(first, end, change.text), item.chance)
