"""The crowd's plan for a whole archive, and what each budget would buy. Both in bounded memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dispatcher.planning import batching, costs, plans, segmenter
from dispatcher.planning.pieces import Pieces, Segments, running_total

CHUNK_PIECES = 100_000
# As multiples of the average yield. Neighbours are close enough to interpolate between.
PRICES = np.append(1e-6, np.geomspace(0.15, 15, 22))

Curve = list[tuple[float, float]]
"""(seconds, expected errors removed), from no budget up to one that checks everything."""


def plan(
    pieces: Pieces,
    taken: NDArray[np.bool_],
    grid: costs.Grid,
    skill: tuple[float, float],
    budget_seconds: float,
    longest_seconds: float = np.inf,
) -> tuple[Segments, Curve]:
    def chunks() -> Iterator[tuple[Pieces, costs.Candidates]]:
        for first in range(0, len(pieces), CHUNK_PIECES):
            chunk = pieces.at(np.arange(first, min(first + CHUNK_PIECES, len(pieces)))).outside(taken)
            chunk = chunk.where(~chunk.required).as_mended_by(*skill)
            yield chunk, costs.candidates(chunk, grid, longest_seconds)

    phrases = plans.whole_phrases(pieces.where(pieces.required).outside(taken), grid)
    usual_seconds = float(costs.look_up(grid, np.array([10]), np.array([4.0]), np.array([1.0]))[0]) / 10
    prices = PRICES * max(float(np.average(pieces.errors * pieces.priority)), 1e-9) / usual_seconds
    seconds, removed = np.zeros((2, len(prices)))
    for chunk, candidates in chunks():
        gain, utility = running_total(chunk.gain), chunk.utility
        for index, price in enumerate(prices):
            chosen = segmenter.at_price(utility, candidates, price)
            seconds[index] += chosen.seconds.sum()
            removed[index] += (gain[chosen.end] - gain[chosen.first]).sum()
    # Required phrases are bought first, whatever they yield.
    first_seconds, first_removed = phrases["predicted_seconds"].sum(), skill[0] * phrases["expected_errors"].sum()
    points = zip(np.append(seconds, 0) + first_seconds, np.append(removed, 0) + first_removed, strict=True)
    curve = sorted({(0.0, 0.0), *((round(float(x), 1), round(float(y), 1)) for x, y in points)})

    if len(pieces) <= CHUNK_PIECES:
        open_pieces = pieces.outside(taken).as_mended_by(*skill)
        return plans.plan(open_pieces, grid, budget_seconds, longest_seconds), curve
    # Where the curve meets the budget, a little on the generous side.
    price = 0.97 * float(np.interp(budget_seconds - first_seconds, seconds[::-1], prices[::-1]))
    parts, rates = [], []
    for chunk, candidates in chunks():
        chosen = segmenter.at_price(chunk.utility, candidates, min(price, prices[seconds > 0].max(initial=0)))
        parts.append(plans.described(chunk, chosen))
        rates.append(chosen.utility / chosen.seconds)
    segments = np.concatenate((phrases, np.concatenate(parts)[np.argsort(-np.concatenate(rates), kind="stable")]))
    return batching.within(segments, budget_seconds), curve
