"""From open pieces, a cost grid and a budget to segments, the best first."""

import numpy as np

from dispatcher.planning import batching, costs, segmenter
from dispatcher.planning.pieces import NO_SEGMENTS, Pieces, Purpose, Segments


def plan(pieces: Pieces, grid: costs.Grid, budget_seconds: float, longest_seconds: float = np.inf) -> Segments:
    """Gross errors, then required phrases in reading order, then whatever the rest of the budget buys best."""
    phrases = NO_SEGMENTS
    if pieces.required.any():
        phrases, pieces = whole_phrases(pieces.where(pieces.required), grid), pieces.where(~pieces.required)
    left = budget_seconds - phrases["predicted_seconds"].sum()
    if left <= 0:
        return batching.within(phrases, budget_seconds)
    chosen = segmenter.within_budget(pieces.utility, costs.candidates(pieces, grid, longest_seconds), left)
    return np.concatenate((phrases, ranked(pieces, chosen)))


def whole_phrases(pieces: Pieces, grid: costs.Grid) -> Segments:
    """Gross errors come first, the best of them first."""
    segments, opening = pieces.runs(), ~pieces.joins
    segments["predicted_seconds"] = costs.predict(grid, segments)
    segments["purpose"] = np.where(pieces.gross[opening], Purpose.GROSS_ERROR, Purpose.CHECK_ALL)
    worth = segments["expected_errors"] * pieces.priority[opening] / segments["predicted_seconds"]
    return segments[np.argsort(-worth * pieces.gross[opening], kind="stable")]


def described(pieces: Pieces, chosen: segmenter.Selection) -> Segments:
    segments = pieces.segments(chosen.first, chosen.end)
    segments["predicted_seconds"] = chosen.seconds
    return segments


def ranked(pieces: Pieces, chosen: segmenter.Selection) -> Segments:
    # Rounded, so that equally good segments stay in reading order.
    return described(pieces, chosen)[np.lexsort((chosen.first, -np.round(chosen.utility / chosen.seconds, 9)))]
