"""From ranked plans to one batch: the best segments that are still free, in few recordings, in order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dispatcher.planning.pieces import NO_SEGMENTS, Segments, running_total

OVERFILL = 1.5
FEWEST_SEGMENTS = 4
MOST_SEGMENTS = 200
FEW_RECORDINGS = 3


def within(segments: Segments, budget_seconds: float) -> Segments:
    """Those that would be begun before the budget runs out."""
    return segments[running_total(segments["predicted_seconds"])[:-1] < budget_seconds]


def still_free(segments: Segments, taken: NDArray[np.bool_]) -> Segments:
    """The segments that have no slot marked in `taken`."""
    if not len(segments):
        return segments
    # reduceat also reduces from each end to the next start. Going backwards, that is a single slot.
    order = np.argsort(-segments["first_slot"])
    last = segments["end_slot"][order] - 1
    edges = np.column_stack((segments["first_slot"][order], last)).ravel()
    gone = np.empty(len(segments), bool)
    gone[order] = np.logical_or.reduceat(taken[: last.max() + 1], edges)[::2] | taken[last]
    return segments.compress(~gone)


def merge(plans: Sequence[Segments], taken: NDArray[np.bool_]) -> Segments:
    """The free segments of each plan in turn, leaving out any that overlap an earlier plan's."""
    taken = taken.copy()
    parts = [NO_SEGMENTS]
    for plan in plans:
        for first, end in parts[-1][["first_slot", "end_slot"]].tolist():
            taken[first:end] = True
        parts.append(still_free(plan, taken))
    return np.concatenate(parts)


def fills(segments: Segments, seconds: float) -> bool:
    return len(segments) >= FEWEST_SEGMENTS and _room(segments).sum() >= OVERFILL * seconds


def compose(ranked: Segments, recording: NDArray[np.integer], seconds: float, pinned: int = 0) -> NDArray[np.intp]:
    """Indices into `ranked`, in the order to work in. `recording` numbers each segment's recording.

    The first `pinned` segments are in the batch whatever their recording.
    """
    # Look only as far down the ranking as it takes for a few recordings to fill the batch.
    room = _room(ranked)
    depth = _needed(room, seconds)
    while True:
        load = np.bincount(recording[:depth], room[:depth])
        fullest = np.argsort(-load, kind="stable")
        within = np.flatnonzero(np.isin(recording[:depth], fullest[:FEW_RECORDINGS]))
        if fills(ranked[within], seconds):
            break
        if depth >= len(ranked):
            # Too little is left in any few, so the batch takes in as many as it must.
            within = np.argsort(np.argsort(fullest)[recording], kind="stable")
            break
        depth += depth // 2 + 1
    chosen = np.union1d(np.arange(pinned), within[: _needed(room[within], seconds)])
    _, first_seen, group = np.unique(recording[chosen], return_index=True, return_inverse=True)
    return chosen[np.lexsort((ranked["first_slot"][chosen], first_seen[group]))]


def _room(segments: Segments) -> NDArray[np.float64]:
    """What each takes up of an overfull batch, which holds no more audio than can be heard in its time."""
    return np.maximum(segments["predicted_seconds"], OVERFILL * (segments["end"] - segments["start"]))


def _needed(room: NDArray[np.float64], seconds: float) -> int:
    enough = np.searchsorted(running_total(room), OVERFILL * seconds)
    return int(np.clip(enough, FEWEST_SEGMENTS, MOST_SEGMENTS))
