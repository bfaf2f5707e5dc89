"""Choosing a worker's next segments from the finished plans. Reads only, and fits nothing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.audio.clips import padded
from dispatcher.planning import batching
from dispatcher.planning.pieces import NO_SEGMENTS, Purpose, Segments
from dispatcher.services import claims, drafts, plan_store, planting, sampling, shown_words
from dispatcher.services.access import existing
from dispatcher.services.adapting import notes
from dispatcher.services.time_box import TimeBox
from dispatcher.store.columns import new_id
from dispatcher.store.tables import Plan, Project, Recording, Segment, Worker
from dispatcher.transcripts.transcript import Transcript

CONTEXT_WORDS = 8


@dataclass(frozen=True)
class Offer:
    box: TimeBox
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

    usable = [plan_store.arrays_of(session, own)["segments"]] if own and not own_is_stale else []
    free = batching.merge(usable, taken)
    own_falls_short = not batching.fills(free, box.seconds)
    if deep and (own_falls_short or np.isfinite(box.longest_segment_seconds)):
        free = batching.merge([free, plan_store.arrays_of(session, deep)["segments"]], taken)
    ranked = free[free["predicted_seconds"] <= box.longest_segment_seconds]

    segments, spans = [], []
    if deep and len(ranked):
        scores = plan_store.arrays_of(session, deep)
        checking_all = ranked["purpose"][0] == Purpose.CHECK_ALL
        sample = NO_SEGMENTS if checking_all else _sample(project, worker, scores["samples"], box, taken, random)
        if len(sample):
            ranked = batching.merge([sample, ranked], taken)
        ids, first_slots = drafts.numbering(session, project)
        owner = np.searchsorted(first_slots, ranked["first_slot"], "right") - 1
        order = batching.compose(ranked, owner, box.seconds, len(sample)).tolist()
        if sampling.is_awaited(project):
            # Or the time may run out before the worker gets to the sample.
            order.sort(key=lambda index: index >= len(sample))
        recordings = {number: existing(session, Recording, ids[number]) for number in set(owner[order])}
        loaded = {number: (recording, drafts.load(session, recording.id)) for number, recording in recordings.items()}
        for position, index in enumerate(order):
            segments.append(_segment(*loaded[owner[index]], ranked[index], scores, position))
            spans.append((ranked[index]["first_slot"], ranked[index]["end_slot"]))
        planting.plant(session, project, worker, segments, box.seconds, random)

    def outdated(plan: Plan | None) -> bool:
        return plan is not None and plan.claims_version != project.claims_version

    return Offer(
        box,
        segments,
        spans,
        own_plan_used_up=own_is_stale or (own_falls_short and outdated(own)),
        deep_plan_used_up=not batching.fills(free, box.seconds) and outdated(deep),
        too_long=bool(len(free)),
    )


def _sample(
    project: Project,
    worker: Worker,
    samples: Segments,
    box: TimeBox,
    taken: NDArray[np.bool_],
    random: np.random.Generator,
) -> Segments:
    """Now and then, one segment from a random place."""
    samples = batching.still_free(samples, taken)
    if not len(samples) or np.isfinite(box.longest_segment_seconds):
        return NO_SEGMENTS
    chance = sampling.chance_of_sample(project, worker, box.seconds, samples["predicted_seconds"].mean())
    return samples[: int(random.random() < chance)]


def _segment(
    recording: Recording, draft: Transcript, planned: np.void, scores: plan_store.Arrays, position: int
) -> Segment:
    slots = slice(planned["first_slot"], planned["end_slot"])
    segment = Segment(
        id=new_id(),
        recording_id=recording.id,
        position=position,
        reason=Purpose(Purpose.SECOND_OPINION if scores["heard"][slots].any() else planned["purpose"]).label,
        doubt=scores["doubt"][slots].copy(),
        prior_doubt=scores["prior"][slots].copy(),
        first_slot=int(planned["first_slot"]) - recording.first_slot,
        end_slot=int(planned["end_slot"]) - recording.first_slot,
        start=float(planned["start"]),
        end=float(planned["end"]),
        expected_errors=float(planned["expected_errors"]),
        predicted_seconds=float(planned["predicted_seconds"]),
    )
    first, end = segment.first_word, segment.end_word
    notes.put_on(segment, recording, scores)
    segment.text = shown_words.text_of(segment, draft)
    for _, since, until, _ in segment.applied:
        # What is in doubt there is the text as shown.
        own = slice(since - segment.first_slot, until - segment.first_slot)
        segment.doubt[own] = segment.prior_doubt[own] = np.minimum(segment.doubt, scores["removable"][slots])[own]
    # Where only cues are timed, a word may be anywhere in its cue.
    segment.clip_start, segment.clip_end = padded(
        draft.start,
        draft.end,
        float(draft.audible_start[first:end].min(initial=segment.start)),
        float(draft.audible_end[first:end].max(initial=segment.end)),
        recording.seconds,
    )
    segment.context_first_word = first - _readable(recording, draft, range(first - 1, -1, -1))
    segment.context_end_word = end + _readable(recording, draft, range(end, len(draft)))
    return segment


def _readable(recording: Recording, draft: Transcript, outwards: range) -> int:
    """How many words of context may be shown, counting away from the segment."""
    for count, word in enumerate(outwards[:CONTEXT_WORDS]):
        if recording.withholds(draft.audible_start[word], draft.audible_end[word]):
            return count
    return min(len(outwards), CONTEXT_WORDS)
