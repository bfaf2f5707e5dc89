"""What an answer says: its changes to the draft, the errors it found, and what it shows of its worker."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from dispatcher.planning import labels
from dispatcher.quality import evidence, weighing
from dispatcher.store.tables import Change, Recording, Segment, Source
from dispatcher.transcripts import changes, normalising, tokens, vocabulary
from dispatcher.transcripts.transcript import Transcript

LIKE_THE_PLANT = 0.7
CONTEXT_DOUBT = 0.05
"""For a change outside the segment, whose slots were not scored when it was leased."""


class Reading(NamedTuple):
    changes: list[Change]
    slot_errors: NDArray[np.float64]
    tally: evidence.Tally


def given_up(segment: Segment) -> Reading:
    """An unclear answer changes nothing. So that it is no way round the checks, it is half a miss."""
    tally = evidence.empty()
    tally[evidence.LEFT] = 0.5 * (segment.planted_word is not None)
    return Reading([], np.zeros(0), tally)


def read(
    recording: Recording,
    draft: Transcript,
    segment: Segment,
    text: str,
    before: str | None,
    after: str | None,
    seconds: float,
) -> Reading:
    context = segment.context_first_word, segment.context_end_word
    found = changes.changes_from_answer(
        draft, segment.first_slot, segment.end_slot, text, context=context, before=before, after=after
    )
    tally = evidence.empty()
    if segment.planted_word is not None and segment.planted_text is not None:
        found, outcome = _without_the_plant(draft, found, segment.planted_word, segment.planted_text)
        tally[outcome] = 1
    counts = normalising.errors_mended(draft, found)
    mended = [(change.first_slot, change.end_slot, count) for change, count in zip(found, counts, strict=True)]
    slot_errors = labels.per_slot(mended, segment.first_slot, _slot_seconds(draft, segment))

    words = segment.word_slots
    tally += evidence.of_words(segment.prior_doubt[words], slot_errors[words] > 0)
    tally[evidence.RUSHED] = evidence.is_rushed(seconds, segment.end - segment.start)
    rows = []
    for change, count in zip(found, counts, strict=True):
        slots = np.arange(change.first_slot, change.end_slot, 2) - segment.first_slot
        slots = slots[(slots >= 0) & (slots < len(slot_errors))]
        old, new = (
            [vocabulary.zipf(word, recording.language) for word in normalising.spoken(said)[0]]
            for said in (draft.text(change.first_slot // 2, change.end_slot // 2), change.text)
        )
        if (
            count
            and new
            and recording.language
            and len(slots)
            and segment.prior_doubt[slots].min() < evidence.SURE_BELOW
        ):
            tally[evidence.NON_WORD if min(new) < weighing.NON_WORD_BELOW_ZIPF else evidence.REAL_WORD] += 1
        rows.append(
            Change(
                recording_id=recording.id,
                first_slot=change.first_slot,
                end_slot=change.end_slot,
                text=change.text,
                source=Source.WORKER,
                in_context=not len(slots),
                errors=count,
                doubt=float(segment.doubt[slots].mean()) if len(slots) else CONTEXT_DOUBT * (1 if old else 0.2),
                plausibility=weighing.plausibility(old, new),
            )
        )
    return Reading(rows, slot_errors, tally)


def _without_the_plant(
    draft: Transcript, found: list[changes.Change], word: int, planted: str
) -> tuple[list[changes.Change], int]:
    """The changes that owe nothing to the planted word, and what became of it."""
    [planted_key, key] = tokens.comparable([planted, draft.words[word]])
    kept, outcomes = [], {evidence.RESTORED}
    for change in found:
        typed = normalising.spoken(change.text)[1]
        # In a script with no spaces, one word of the draft is several typed ones.
        words = "".join(typed) if tokens.has_unspaced(change.text) else typed
        if planted_key in words:
            outcomes.add(evidence.LEFT)
        elif change.first_slot <= 2 * word + 1 < change.end_slot and key not in words:
            outcomes.add(evidence.MANGLED)
            # The draft may have been wrong there too. But the planted word, mistyped, must not get in.
            if all(Indel.normalized_similarity(other, planted_key) < LIKE_THE_PLANT for other in typed):
                kept.append(change)
        else:
            kept.append(change)
    return kept, evidence.LEFT if evidence.LEFT in outcomes else max(outcomes)


def _slot_seconds(draft: Transcript, segment: Segment) -> NDArray[np.float64]:
    words = slice(segment.first_word, segment.end_word)
    edges = np.r_[segment.start, np.column_stack((draft.start[words], draft.end[words])).ravel(), segment.end]
    return np.diff(edges)[segment.first_slot % 2 :][: segment.end_slot - segment.first_slot]
