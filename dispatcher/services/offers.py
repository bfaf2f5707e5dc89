"""Choosing a worker's next segments from the finished plans. Reads only, and fits nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.audio.clips import padded
from dispatcher.planning import batching
from dispatcher.planning.pieces import NO_SEGMENTS, Purpose, Segments
from dispatcher.screening.gross_errors import FOR_LISTENERS
from dispatcher.services import claims, drafts, lines, plan_store, planting, sampling
from dispatcher.services.access import existing
from dispatcher.services.adapting import spellings
from dispatcher.services.time_box import TimeBox
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Plan, Project, Recording, Segment, Worker
from dispatcher.transcripts.transcript import Transcript

CONTEXT_WORDS = 8


@dataclass(frozen=True)
class Offer:
    box: TimeBox
    generation: int
    segments: list[Segment]
    spans: list[claims.Span]
    own_plan_used_up: bool
    deep_plan_used_up: bool
    too_long: bool
    """If nothing is offered: whether there are free segments, which the time box cannot take."""


def choose(session: Session, project: Project, worker: Worker, box: TimeBox, random: np.random.Generator) -> Offer:
    plans = {
        plan.owner_id: plan for plan in session.scalars(select(Plan).where(Plan.owner_id.in_([worker.id, project.id])))
    }
    own, deep = plans.get(worker.id), plans.get(project.id)
    own_is_stale = bool(own and deep and own.generation < deep.generation)
    taken = claims.closed_to(session, project, worker.id)
    blocks, first_slots = drafts.numbering(session, project)
    if deep and deep.generation < project.generation:
        taken |= _changed_since(deep, blocks, len(taken))

    usable = [plan_store.arrays_of(session, own)["segments"]] if own and not own_is_stale else []
    free = batching.merge(usable, taken)
    own_falls_short = not batching.fills(free, box.seconds)
    if deep and (own_falls_short or np.isfinite(box.longest_segment_seconds)):
        free = batching.merge([free, plan_store.arrays_of(session, deep)["segments"]], taken)
    ranked = free[free["predicted_seconds"] <= box.longest_segment_seconds]

    segments, spans = [], []
    if deep and len(ranked):
        scores = plan_store.arrays_of(session, deep)
        sample = _samples(project, worker, scores["samples"], ranked["purpose"][0], box, taken, random)
        if len(sample):
            ranked = batching.merge([sample, ranked], taken)
        owner = np.searchsorted(first_slots, ranked["first_slot"], "right") - 1
        gross = ranked["purpose"] == Purpose.GROSS_ERROR
        pinned = len(sample) + len(batching.within(ranked[gross], batching.OVERFILL * box.seconds))
        order = batching.compose(ranked, owner, box.seconds, pinned).tolist()
        # Or the time may run out before the worker gets to them.
        is_urgent = sampling.is_needed(project, worker)
        order.sort(key=lambda index: (not (is_urgent and index < len(sample)), not gross[index]))
        recordings = {number: existing(session, Recording, blocks[number].recording_id) for number in set(owner[order])}
        for position, index in enumerate(order):
            segments.append(_segment(session, recordings[owner[index]], ranked[index], scores, position))
            spans.append((ranked[index]["first_slot"], ranked[index]["end_slot"]))
        lines.put_on(session, project, worker.id, segments)
        for segment, (first, end) in zip(segments, spans, strict=True):
            _doubt_as_shown(segment, scores["removable"][first:end])
        planting.plant(session, project, worker, segments, box.seconds, random)
        lines.finish(session, segments)

    def outdated(plan: Plan | None) -> bool:
        return plan is not None and plan.claims_version != project.claims_version

    return Offer(
        box,
        project.generation,
        segments,
        spans,
        own_plan_used_up=own_is_stale or (own_falls_short and outdated(own)),
        deep_plan_used_up=not batching.fills(free, box.seconds) and outdated(deep),
        too_long=bool(len(free)),
    )


def _changed_since(plan: Plan, blocks: Sequence[drafts.Block], slots: int) -> NDArray[np.bool_]:
    """The slots about which a plan is out of date: those of recordings that were set aside or screened since."""
    changed = np.ones(slots, bool)
    for block in blocks:
        if block.is_ready and block.screened_in <= plan.generation and not block.withholds_parts:
            changed[block.first_slot : block.end_slot] = False
    return changed


def _samples(
    project: Project,
    worker: Worker,
    samples: Segments,
    otherwise: Purpose,
    box: TimeBox,
    taken: NDArray[np.bool_],
    random: np.random.Generator,
) -> Segments:
    """Now and then, a segment from a random place. `otherwise` is why the plan's first would be asked."""
    samples = batching.still_free(samples, taken)
    if not len(samples) or np.isfinite(box.longest_segment_seconds):
        return NO_SEGMENTS
    if sampling.is_all_that_is_awaited(project):
        return batching.within(samples, box.seconds / 2)
    if sampling.is_needed(project, worker):
        return samples[:1]
    chance = sampling.SAMPLE_SHARE * box.seconds / samples["predicted_seconds"].mean()
    return samples[: int(otherwise == Purpose.PLANNED and random.random() < chance)]


def _segment(
    session: Session, recording: Recording, planned: np.void, scores: plan_store.Arrays, position: int
) -> Segment:
    draft, slots = drafts.load(session, recording.id), slice(planned["first_slot"], planned["end_slot"])
    is_gross = planned["purpose"] == Purpose.GROSS_ERROR
    is_again = scores["heard"][slots].any() and not is_gross
    segment = Segment(
        id=new_id(),
        recording_id=recording.id,
        position=position,
        reason=Purpose(Purpose.SECOND_OPINION if is_again else planned["purpose"]).label,
        doubt=scores["doubt"][slots].copy(),
        prior_doubt=scores["prior"][slots].copy(),
        first_slot=int(planned["first_slot"]) - recording.first_slot,
        end_slot=int(planned["end_slot"]) - recording.first_slot,
        audio_version=recording.audio_version,
        offset_seconds=recording.offset_seconds,
        start=float(planned["start"]),
        end=float(planned["end"]),
        expected_errors=float(planned["expected_errors"]),
        predicted_seconds=float(planned["predicted_seconds"]),
    )
    gross = drafts.gross_errors(session, recording) if is_gross else []
    if 0 <= (part := int(planned["first_slot"]) - recording.first_part_slot) < recording.parts:
        segment.part_slot, segment.first_slot = (
            int(planned["first_slot"]),
            2 * drafts.parts_among(gross)[part].first_word,
        )
        segment.end_slot = segment.first_slot + 1
    first, end = segment.first_word, segment.end_word
    segment.terms = spellings.of_segment(segment, recording, scores)
    # Where only cues are timed, a word may be anywhere in its cue. A gross error has times of its own.
    vague = slice(first, first if is_gross else end)
    segment.clip_start, segment.clip_end = padded(
        draft.start,
        draft.end,
        float(draft.audible_start[vague].min(initial=segment.start)),
        float(draft.audible_end[vague].max(initial=segment.end)),
        recording.seconds,
    )
    segment.context_first_word = first - _readable(recording, draft, range(first - 1, -1, -1))
    segment.context_end_word = end + _readable(recording, draft, range(end, len(draft)))
    for other in gross:
        # Two parts meet at a pause, and neither needs to hear the other. The draft's words beyond are no context.
        is_near = other.first_word <= end and first <= other.end_word and other.kind in FOR_LISTENERS
        if is_near and other.end <= segment.start:
            segment.context_first_word, segment.clip_start = first, max(segment.clip_start, other.end)
        elif is_near and other.start >= segment.end:
            segment.context_end_word, segment.clip_end = end, min(segment.clip_end, other.start)
    return segment


def _doubt_as_shown(segment: Segment, removable: NDArray[np.float16]) -> None:
    """Where the line has a change, that is what is in doubt, and not the draft."""
    for change in lines.stored(segment.applied):
        own = slice(*(max(slot - segment.first_slot, 0) for slot in (change.first_slot, change.end_slot)))
        segment.doubt[own] = segment.prior_doubt[own] = np.minimum(segment.doubt, removable)[own]


def _readable(recording: Recording, draft: Transcript, outwards: range) -> int:
    """How many words of context may be shown, counting away from the segment."""
    for count, word in enumerate(outwards[:CONTEXT_WORDS]):
        if recording.withholds(draft.audible_start[word], draft.audible_end[word]):
            return count
    return min(len(outwards), CONTEXT_WORDS)
