"""From open pieces, a cost grid and a budget to segments, the best first."""

import numpy as np

from dispatcher.planning import costs, segmenter
from dispatcher.planning.pieces import Pieces, Purpose, Segments, running_total

CURVE_POINTS = 16


def plan(pieces: Pieces, grid: costs.Grid, budget_seconds: float, longest_seconds: float = np.inf) -> Segments:
    """Required phrases in reading order, then whatever the rest of the budget buys best."""
    if not pieces.required.any():
        return _best(pieces, grid, budget_seconds, longest_seconds)
    phrases = _whole_runs(pieces.where(pieces.required), grid)
    spent = running_total(phrases["predicted_seconds"])
    if spent[-1] >= budget_seconds:
        return phrases[spent[:-1] < budget_seconds]
    rest = _best(pieces.where(~pieces.required), grid, budget_seconds - spent[-1], longest_seconds)
    return np.concatenate((phrases, rest))


def budget_curve(pieces: Pieces, grid: costs.Grid, longest_seconds: float = np.inf) -> list[tuple[float, float]]:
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
    return ranked(pieces, segmenter.within_budget(pieces.utility, candidates, budget_seconds))


def ranked(pieces: Pieces, chosen: segmenter.Selection) -> Segments:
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
