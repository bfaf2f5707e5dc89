"""The start of one worker's plan, in a time that does not grow with the archive.

Workers differ in where they should cut and at what price, but hardly in where the errors are. So the price
comes from a sample of the archive, and the segments from around its densest errors.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dispatcher.planning import costs, plans, segmenter
from dispatcher.planning.pieces import Pieces, Purpose, Segments, indices_between

FULL_SEARCH_PIECES = 24_000
# (length, margin) in pieces. Short spots serve people who are slow per word, and long ones slow starters.
SPOT_SIZES = ((2, 3), (6, 6), (16, 12))
SPOTS_USED, SPOTS_KEPT = 400, 20_000
PRICE_BLOCKS, PRICE_BLOCK_PIECES = 100, 100


@dataclass(frozen=True, eq=False)
class Archive:
    """A project's pieces under one error model. All its workers share it."""

    pieces: Pieces

    def __len__(self) -> int:
        return len(self.pieces)

    @cached_property
    def spots(self) -> list[NDArray[np.intp]]:
        """For each of SPOT_SIZES, the first pieces of the stretches that are worth most, best first."""
        utility, found = self.pieces.utility * ~self.pieces.required, []
        for length, _ in SPOT_SIZES:
            worth = np.add.reduceat(utility, np.arange(0, len(utility), length))
            best = np.argpartition(-worth, min(SPOTS_KEPT, len(worth) - 1))[:SPOTS_KEPT]
            found.append(length * best[np.argsort(-worth[best])])
        return found


def plan(
    archive: Archive,
    taken: NDArray[np.bool_],
    deep: Segments,
    grid: costs.Grid,
    skill: tuple[float, float],
    budget_seconds: float,
    longest_seconds: float = np.inf,
) -> Segments:
    """At least the first few hundred segments of `plans.plan`. `deep` is the free part of the crowd's plan."""
    pieces = archive.pieces
    if len(pieces) <= FULL_SEARCH_PIECES:
        return plans.plan(pieces.outside(taken).as_mended_by(*skill), grid, budget_seconds, longest_seconds)
    phrases, deep = (deep[(deep["purpose"] != Purpose.PLANNED) == wanted] for wanted in (True, False))
    phrases["predicted_seconds"] = costs.predict(grid, phrases)
    budget_seconds -= phrases["predicted_seconds"].sum()
    if budget_seconds <= 0:
        return phrases

    def open_among(first: NDArray[np.integer], end: NDArray[np.integer]) -> tuple[Pieces, costs.Candidates]:
        wanted = np.zeros(len(pieces), bool)
        wanted[indices_between(first.clip(min=0), end.clip(max=len(pieces)))] = True
        some = pieces.where(wanted & ~pieces.required).outside(taken).as_mended_by(*skill)
        return some, costs.candidates(some, grid, longest_seconds)

    around = []
    for spots, (length, margin) in zip(archive.spots, SPOT_SIZES, strict=True):
        free = spots[~taken[pieces.first_slot[np.minimum(spots + length // 2, len(pieces) - 1)]]][:SPOTS_USED]
        around.append((free - margin, free + length + margin))
    shortlist, candidates = open_among(*np.concatenate(around, axis=1))
    chosen = None
    if len(deep) > SPOTS_USED:
        # The sample gets the share of the budget that the deep plan spends in it, which cancels most luck.
        blocks = np.linspace(0, len(pieces) - PRICE_BLOCK_PIECES, PRICE_BLOCKS).astype(np.intp)
        edges = np.column_stack((pieces.first_slot[blocks], pieces.end_slot[blocks + PRICE_BLOCK_PIECES - 1]))
        inside = np.searchsorted(edges.ravel(), (deep["first_slot"] + deep["end_slot"]) // 2, "right") % 2
        share = max(float(np.average(inside, weights=deep["predicted_seconds"])), 1 / len(deep))
        sample, sampled = open_among(blocks, blocks + PRICE_BLOCK_PIECES)
        price = segmenter.price_for(sample.utility, sampled, share * budget_seconds)
        chosen = segmenter.at_price(shortlist.utility, candidates, price)
    if chosen is None or not 0 < chosen.seconds.sum() <= budget_seconds:
        # The budget is so small that the shortlist alone can take all of it.
        chosen = segmenter.within_budget(shortlist.utility, candidates, budget_seconds)
    return np.concatenate((phrases, plans.ranked(shortlist, chosen)))
