"""What an answer says: its changes to the draft, the errors it found, and what it shows of its worker."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from sqlalchemy.orm import Session

from dispatcher.adaptation import language
from dispatcher.adaptation.language import Swap
from dispatcher.audio.speech import DETECTOR_LAG_SECONDS
from dispatcher.planning import labels
from dispatcher.planning.pieces import SHORTEST_PAUSE_SECONDS, Purpose
from dispatcher.quality import comparing, evidence, kinds, plausibility, weighing
from dispatcher.quality.answers import Verdict
from dispatcher.quality.comparing import Comparison
from dispatcher.quality.evidence import LOOKS_RIGHT_BELOW
from dispatcher.quality.kinds import Kind
from dispatcher.services import drafts, lines
from dispatcher.store.tables import ChangeRow, Recording, Segment
from dispatcher.transcripts import changes, normalising, retyping, splicing, tokens, vocabulary
from dispatcher.transcripts.changes import Change, Source
from dispatcher.transcripts.transcript import Transcript

LIKE_THE_PLANT = 0.7
REAL_WORD_ZIPF = 2.5
REWRITTEN_SHARE, GROSS_DOUBT = 0.3, 0.95
TELLING_SECONDS = 0.15
MOST_COHERENCE, MISHEARD_COHERENCE = 8.0, 0.5
"""For each change. People who mishear stay under the second on average, and those who mend a poor draft above it."""
LONGEST_SWAP_ERRORS = 3
"""Any sentence is about as fluent as another, so longer changes show nothing."""
CONTEXT_DOUBT = 0.05
"""For a change outside the segment, whose slots were not scored when it was leased."""


class Typed(NamedTuple):
    """A worker's words as they were sent: the whole `line`, or else its parts."""

    text: str | None = None
    before: str | None = None
    after: str | None = None
    line: str | None = None
    shown: str | None = None
    """The line before they typed, if the client had put the batch's other answers into it."""

    def as_lines(self, segment: Segment, draft: Transcript) -> tuple[str, str]:
        """What was shown, and what the worker made of it."""
        words = lines.words(segment, draft)
        whole, parts = lines.text_of(words), lines.parts(words)
        if self.line is None:
            return whole, retyping.as_line(parts, self.before, self.text or "", self.after)
        return whole if self.shown is None else self.shown, self.line


class Reading(NamedTuple):
    changes: list[ChangeRow]
    slot_errors: NDArray[np.float64]
    tally: evidence.Tally
    verdicts: list[Verdict]
    text: str = ""
    """What the asked words have become."""
    falls_short: bool = False
    coherence: float = 0.0

    @property
    def is_implausible(self) -> bool:
        return bool(self.tally[evidence.IMPLAUSIBLE])

    def as_implausible(self) -> "Reading":
        """Its words say nothing of the draft. Or many such answers would make the draft look poor, and them good."""
        tally = evidence.empty()
        tally[evidence.IMPLAUSIBLE] = 1
        return Reading(self.changes, np.zeros(0), tally, [], self.text)


def given_up(segment: Segment) -> Reading:
    """An unclear answer changes nothing. So that it is no way round the checks, it counts as leaving the draft."""
    doubt = segment.prior_doubt[segment.word_slots]
    tally = evidence.of_words(doubt, np.zeros(len(doubt), bool))
    tally[evidence.LEFT] = segment.planted_word is not None
    return Reading([], np.zeros(0), tally, [], segment.text)


def read(session: Session, recording: Recording, segment: Segment, typed: Typed, seconds: float) -> Reading:
    draft, asked = drafts.load(session, recording.id), lines.asked(segment)
    line = comparing.Line(range(segment.context_first_word, segment.context_end_word), asked, lines.given(segment))
    compared = comparing.compare(draft, line, *typed.as_lines(segment, draft))
    found = [_placed(session, recording, draft, segment, change) for change in compared.own]
    compared = compared._replace(own=found)
    if segment.reason == Purpose.GROSS_ERROR.label:
        reading = _of_gross_error(recording, draft, segment, compared)
        if speech := drafts.speech_in_step(session, recording):
            spoken = float(speech.seconds_in(segment.start, segment.end))
            reading = reading._replace(falls_short=plausibility.is_too_short(compared.text, spoken))
    else:
        reading = _of_ordinary(recording, draft, segment, compared)
    reading = reading._replace(text=compared.text)
    reading.tally[evidence.RUSHED] = evidence.is_rushed(seconds, segment.end - segment.start)
    new = np.array([plausibility.length(change.text) for change in found])
    old = sum(plausibility.length(draft.text(change.first_word, change.end_word)) for change in found)
    within = new[[comparing.is_within(asked, change) for change in found]].sum()
    too_long = plausibility.is_too_long(segment.text, within, new.sum() - old, segment.clip_end - segment.clip_start)
    return reading.as_implausible() if too_long else reading


def _placed(session: Session, recording: Recording, draft: Transcript, segment: Segment, change: Change) -> Change:
    """An insertion, with what the segment and the audio show of where in its gap the words were said."""
    at = change.first_word
    if change.first_slot % 2:
        return change
    if segment.part_slot is not None and at == segment.first_word:
        start, end = (round(seconds - segment.offset_seconds, 3) for seconds in (segment.start, segment.end))
        return replace(change, start=start, end=end)
    if not 0 < at < len(draft):
        return change
    opens, closes = at == segment.first_word, at == segment.end_word
    if splicing.is_sound(change.text):
        # It is no speech, and has no punctuation to tell which sentence it belongs to.
        return replace(change, leads=opens and not closes)
    if splicing.room(draft, at) > 2 * TELLING_SECONDS and (speech := drafts.speech_in_step(session, recording)):
        edges = np.linspace(draft.end[at - 1], draft.start[at], 3) + DETECTOR_LAG_SECONDS
        early, late = speech.seconds_in(edges[:-1], edges[1:])
        if abs(late - early) >= TELLING_SECONDS:
            return replace(change, leads=bool(late > early))
    # A worker hears and types the segment's own words. One that takes in the whole pause shows nothing.
    own_gap = (
        segment.first_slot <= change.first_slot < segment.end_slot
        and splicing.room(draft, at) >= SHORTEST_PAUSE_SECONDS
    )
    if opens == closes or own_gap or (opens and tokens.ends_sentence(change.text)):
        return change
    return replace(change, leads=opens)


def _of_gross_error(recording: Recording, draft: Transcript, segment: Segment, compared: Comparison) -> Reading:
    """Where nearly everything is wrong, one rewrite stands or falls whole, and shows little of its worker."""
    asked = lines.asked(segment)
    found, _ = _without_plants(recording, draft, segment, compared)
    own = [c for c in changes.in_order(found + _kept(segment, compared)) if comparing.is_within(asked, c)]
    errors = sum(normalising.errors_mended(draft, own))
    if not errors or errors < REWRITTEN_SHARE * segment.expected_errors:
        return _of_ordinary(recording, draft, segment, compared)
    rewrite = own[0]
    if segment.first_word < segment.end_word:
        words, at = [], segment.first_word
        for change in own:
            words += draft.words[at : change.first_word] + tokens.split(change.text)
            at = change.end_word
        words += draft.words[at : segment.end_word]
        text = tokens.join(words, tokens.usual_joins(words))
        rewrite = Change(2 * segment.first_word + 1, 2 * segment.end_word, text)
    tally, unsure = evidence.empty(), np.zeros(len(segment.doubt), bool)
    others = [change for change in found if change not in own]
    pairs = zip(others, normalising.errors_mended(draft, others), strict=True)
    rows = [_weighable(recording, draft, segment, *pair, unsure, tally) for pair in pairs]
    zipf = [vocabulary.zipf(word, recording.language) for word in normalising.spoken(rewrite.text)[0]]
    weights = {"errors": errors, "doubt": GROSS_DOUBT, "plausibility": weighing.plausibility_of_rewrite(zipf)}
    rows.append(
        ChangeRow(
            recording_id=recording.id, source=Source.WORKER, kind=int(Kind.REWRITE), **rewrite.wording(), **weights
        )
    )
    return Reading(rows, np.full(len(segment.doubt), errors / len(segment.doubt)), tally, compared.verdicts)


def _of_ordinary(recording: Recording, draft: Transcript, segment: Segment, compared: Comparison) -> Reading:
    tally, restyled = evidence.empty(), compared.restyled
    found, outcome = _without_plants(recording, draft, segment, compared)
    if segment.planted_word is not None:
        # Where the word was in doubt anyway, another word in its place says nothing against the worker.
        was_sure = segment.prior_doubt[2 * segment.planted_word + 1 - segment.first_slot] < evidence.SURE_BELOW
        tally[evidence.RESTORED if outcome == evidence.MANGLED and not was_sure else outcome] = 1
    counts, slot_errors = _errors(draft, segment, found)
    # The error model learns about the draft, so there the changes that were left standing count too.
    kept = _kept(segment, compared)
    draft_errors = _errors(draft, segment, changes.in_order(found + kept))[1] if kept else slot_errors

    doubt, words = segment.prior_doubt, segment.word_slots
    telling = np.zeros(len(doubt), bool)
    # What is taken for a gross error may be none, so leaving it says nothing against the worker.
    if segment.reason != Purpose.GROSS_ERROR.label:
        telling[words] = ~evidence.in_a_run(doubt[words], slot_errors[words] > 0)
    tally += evidence.of_words(doubt[telling], slot_errors[telling] > 0)
    sure = telling & (doubt < evidence.SURE_BELOW)
    rows = [_weighable(recording, draft, segment, *pair, sure, tally) for pair in zip(found, counts, strict=True)]
    # Somebody else found these words, so they say nothing of the worker.
    for pair in zip(restyled, normalising.errors_mended(draft, restyled), strict=True):
        rows.append(_weighable(recording, draft, segment, *pair, sure, evidence.empty()))
    tally[evidence.OCCASIONS], tally[evidence.EXPLAINED] = kinds.chances(
        doubt[segment.first_slot % 2 :: 2], doubt[words]
    )
    return Reading(rows, draft_errors, tally, compared.verdicts, coherence=_coherence(recording, draft, segment, rows))


def _coherence(recording: Recording, draft: Transcript, segment: Segment, rows: list[ChangeRow]) -> float:
    """Of the changes to words that looked right. Only English has a model of which words go together."""
    doubt = segment.prior_doubt[segment.word_slots]
    swaps = [
        Swap.of(draft.words, first, end, row.text)
        for row in rows
        for first, end in [(row.first_slot // 2, row.end_slot // 2)]
        if 0 < row.errors <= LONGEST_SWAP_ERRORS and row.text and recording.language == "en"
        if (doubt[max(first - segment.first_word, 0) : max(end - segment.first_word, 0)] < LOOKS_RIGHT_BELOW).any()
    ]
    gains = language.coherence(swaps, "en") if swaps else np.zeros(0)
    return float((gains.clip(-MOST_COHERENCE, MOST_COHERENCE) - MISHEARD_COHERENCE).sum())


def _errors(draft: Transcript, segment: Segment, found: list[Change]) -> tuple[list[float], NDArray[np.float64]]:
    """Those that each change mends, and those in each slot."""
    counts = normalising.errors_mended(draft, found)
    mended = [(change.first_slot, change.end_slot, count) for change, count in zip(found, counts, strict=True)]
    return counts, labels.per_slot(mended, segment.first_slot, _slot_seconds(draft, segment))


def _weighable(
    recording: Recording,
    draft: Transcript,
    segment: Segment,
    change: Change,
    errors: float,
    sure: NDArray[np.bool_],
    tally: evidence.Tally,
) -> ChangeRow:
    """The change with what it will be weighed by. What it shows of the worker is added to `tally`."""
    first, end = change.first_word, change.end_word
    slots = np.arange(change.first_slot, change.end_slot, 2) - segment.first_slot
    slots = slots[(slots >= 0) & (slots < len(segment.doubt))]
    (old, old_keys), (new, new_keys) = map(normalising.spoken, (draft.text(first, end), change.text))
    old_zipf, new_zipf = ([vocabulary.zipf(word, recording.language) for word in words] for words in (old, new))
    at_edge = first == segment.first_word or end == segment.end_word
    kind = kinds.of(old_keys, new_keys, change.text, at_edge, in_context=not len(slots) and (bool(old) or not at_edge))
    if errors and kind < kinds.HABITS:
        tally[evidence.MADE.start + kind] += 1 if kind in (Kind.EDGE_INSERTION, Kind.INSERTION) else min(errors, 4)
    elif errors and kind != Kind.PLACEHOLDER and sure[slots].any():
        tally[evidence.ALIKE if kind == Kind.ALIKE else evidence.UNLIKE] += 1
        if recording.language:
            tally[evidence.NON_WORD if min(new_zipf) < weighing.NON_WORD_BELOW_ZIPF else evidence.REAL_WORD] += 1
    return ChangeRow(
        recording_id=recording.id,
        **change.wording(),
        source=Source.WORKER,
        in_context=not len(slots),
        kind=int(kind),
        errors=errors,
        doubt=float(segment.doubt[slots].mean()) if len(slots) else CONTEXT_DOUBT * (1 if old else 0.2),
        plausibility=weighing.plausibility(old_zipf, new_zipf),
    )


def _kept(segment: Segment, compared: Comparison) -> list[Change]:
    """Other people's and machines' changes to the asked words that the worker has heard and let stand."""
    left = [change for change in compared.left if change.id]
    return [change for change in left + compared.restyled if changes.overlap(change, lines.asked(segment))]


def _without_plants(
    recording: Recording, draft: Transcript, segment: Segment, compared: Comparison
) -> tuple[list[Change], int]:
    """The worker's changes that owe nothing to a planted word, and what became of the segment's own."""
    found, outcome = compared.own, evidence.LEFT
    for plant in lines.given(segment):
        if not plant.id and plant not in compared.left:
            found, fate = _without_the_plant(draft, found, plant.first_word, plant.text, recording.language)
            outcome = fate if plant.first_word == segment.planted_word else outcome
    return found, outcome


def _without_the_plant(
    draft: Transcript, found: list[Change], word: int, planted: str, spoken: str | None
) -> tuple[list[Change], int]:
    """The changes that owe nothing to the planted word, and what became of it."""
    planted_key, key = map(normalising.key, (planted, draft.words[word]))
    kept, outcomes = [], {evidence.RESTORED}
    for change in found:
        typed = normalising.spoken(change.text)[1]
        # In a script with no spaces, one word of the draft is several typed ones.
        words = "".join(typed) if tokens.has_unspaced(change.text) else typed
        run_together = any(
            planted_key in other and not vocabulary.zipf(other, spoken) >= REAL_WORD_ZIPF for other in typed
        )
        if planted_key in words or run_together:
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
