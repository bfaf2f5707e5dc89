"""From open pieces, a cost grid and a budget to segments, the best first."""

import numpy as np
from numpy.typing import NDArray

from dispatcher.planning import costs, segmenter
from dispatcher.planning.pieces import Pieces, Purpose, Segments, indices_between, running_total

CURVE_POINTS = 16
FULL_SEARCH_PIECES = 32_000
SHORTLISTED_SEGMENTS = 700
SHORTLIST_MARGIN_PIECES = 10
PRICE_BLOCKS, PRICE_BLOCK_PIECES = 100, 120


def plan(
    pieces: Pieces, grid: costs.Grid, budget_seconds: float, longest_seconds: float = np.inf
) -> Segments:
    """Required phrases in reading order, then whatever the rest of the budget buys best."""
    if not pieces.required.any():
        return _best(pieces, grid, budget_seconds, longest_seconds)
    phrases = _whole_runs(pieces.where(pieces.required), grid)
    spent = running_total(phrases["predicted_seconds"])
    if spent[-1] >= budget_seconds:
        return phrases[spent[:-1] < budget_seconds]
    rest = _best(pieces.where(~pieces.required), grid, budget_seconds - spent[-1], longest_seconds)
    return np.concatenate((phrases, rest))


def plan_head(
    pieces: Pieces,
    taken: NDArray[np.bool_],
    deep: Segments,
    grid: costs.Grid,
    skill: tuple[float, float],
    budget_seconds: float,
    longest_seconds: float = np.inf,
) -> Segments:
    """The first few hundred segments of `plan`, in a time that does not grow with the archive.

    `deep` is the free part of a plan for somebody else. Workers differ in where they should cut and at what
    price, but hardly in where the errors are. So the price comes from a sample of the archive, and the
    segments from around the best of `deep`.
    """
    if len(pieces) <= FULL_SEARCH_PIECES:
        return plan(pieces.outside(taken).as_mended_by(*skill), grid, budget_seconds, longest_seconds)
    phrases, deep = (deep[(deep["purpose"] == Purpose.CHECK_ALL) == wanted] for wanted in (True, False))
    phrases["predicted_seconds"] = costs.predict(grid, phrases)
    if not len(deep):
        return phrases

    def open_among(first: NDArray[np.integer], end: NDArray[np.integer]) -> tuple[Pieces, costs.Candidates]:
        some = pieces.at(np.unique(indices_between(first.clip(min=0), end.clip(max=len(pieces))))).outside(
            taken
        )
        some = some.where(~some.required).as_mended_by(*skill)
        return some, costs.candidates(some, grid, longest_seconds)

    first, end = (
        np.searchsorted(pieces.first_slot, deep[edge][:SHORTLISTED_SEGMENTS])
        for edge in ("first_slot", "end_slot")
    )
    shortlist, candidates = open_among(first - SHORTLIST_MARGIN_PIECES, end + SHORTLIST_MARGIN_PIECES)
    utility = shortlist.utility
    budget_seconds = max(budget_seconds - phrases["predicted_seconds"].sum(), 0)
    chosen = segmenter.within_budget(utility, candidates, budget_seconds)
    if len(deep) > SHORTLISTED_SEGMENTS:
        # The sample gets the share of the budget that the deep plan spends in it, which cancels most luck.
        blocks = np.linspace(0, len(pieces) - PRICE_BLOCK_PIECES, PRICE_BLOCKS).astype(np.intp)
        edges = np.column_stack((pieces.first_slot[blocks], pieces.end_slot[blocks + PRICE_BLOCK_PIECES - 1]))
        inside = np.searchsorted(edges.ravel(), (deep["first_slot"] + deep["end_slot"]) // 2, "right") % 2
        share = max(np.average(inside, weights=deep["predicted_seconds"]), 1 / len(deep))
        sample, sampled = open_among(blocks, blocks + PRICE_BLOCK_PIECES)
        price = segmenter.price_for(sample.utility, sampled, share * budget_seconds)
        priced = segmenter.at_price(utility, candidates, price)
        if 0 < priced.seconds.sum() <= budget_seconds:
            chosen = priced
    return np.concatenate((phrases, _ranked(shortlist, chosen)))


def budget_curve(
    pieces: Pieces, grid: costs.Grid, longest_seconds: float = np.inf
) -> list[tuple[float, float]]:
    """(seconds, expected errors removed), from no budget up to one that checks everything."""
    candidates = costs.candidates(pieces, grid, longest_seconds)
    everything = segmenter.at_price(pieces.gain, candidates, segmenter.ALMOST_FREE)
    if not len(everything.seconds):
        return [(0.0, 0.0)]
    usual_price = everything.utility.sum() / everything.seconds.sum()
    prices = usual_price * np.geomspace(0.2, 12, CURVE_POINTS)
    selections = [everything, *(segmenter.at_price(pieces.gain, candidates, price) for price in prices)]
    points = {(round(float(s.seconds.sum()), 1), round(float(s.utility.sum()), 1)) for s in selections}
    return sorted(points | {(0.0, 0.0)})


def _best(pieces: Pieces, grid: costs.Grid, budget_seconds: float, longest_seconds: float) -> Segments:
    candidates = costs.candidates(pieces, grid, longest_seconds)
    return _ranked(pieces, segmenter.within_budget(pieces.utility, candidates, budget_seconds))


def _ranked(pieces: Pieces, chosen: segmenter.Selection) -> Segments:
    # Rounded, so that equally good segments stay in reading order.
    order = np.lexsort((chosen.first, -np.round(chosen.utility / chosen.seconds, 9)))
    segments = pieces.segments(chosen.first[order], chosen.end[order])
    segments["predicted_seconds"] = chosen.seconds[order]
    return segments


def _whole_runs(pieces: Pieces, grid: costs.Grid) -> Segments:
    first = np.flatnonzero(~pieces.joins)
    segments = pieces.segments(first, np.append(first[1:], len(pieces)))
    segments["predicted_seconds"], segments["purpose"] = costs.predict(grid, segments), Purpose.CHECK_ALL
    return segments
