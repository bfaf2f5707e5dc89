"""Iterative penalised dynamic programming (Algorithm 2): the most utility that a budget can buy."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dispatcher.planning.costs import Candidates
from dispatcher.planning.pieces import running_total

# The search stops this near the bound. Rounding to whole segments has the rest of the paper's 1%.
SEARCH_GAP = 0.003
ALMOST_FREE = 1e-9
MAX_FILLS = 32
FULL_ENOUGH = 0.999

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Selection:
    """Disjoint half-open ranges of pieces."""

    first: Ints
    end: Ints
    utility: Floats
    seconds: Floats

    @classmethod
    def of(cls, first: Ints, end: Ints, running_utility: Floats, candidates: Candidates) -> Self:
        seconds = candidates.seconds[candidates.offset[end - 1] + end - 1 - first].astype(np.float64)
        return cls(first, end, running_utility[end] - running_utility[first], seconds)


def at_price(utility: NDArray[np.floating], candidates: Candidates, price: float) -> Selection:
    """The segments with the most utility - price × seconds: SEGMENTDP(λ)."""
    running = running_total(utility).astype(np.float64)
    return _at_price(running, candidates, price)


def within_budget(utility: Floats, candidates: Candidates, budget_seconds: float) -> Selection:
    """The best segments that fit the budget. `utility` has a value for each piece."""
    running = running_total(utility).astype(np.float64)
    under, over, _ = _search(running, candidates, budget_seconds)
    if under is over:
        return under
    first, end = _blend(under, over, budget_seconds, len(utility))
    return _fill(Selection.of(first, end, running, candidates), running, candidates, budget_seconds)


def price_for(utility: Floats, candidates: Candidates, budget_seconds: float) -> float:
    """The λ at which the best segments just use up the budget."""
    return _search(running_total(utility).astype(np.float64), candidates, budget_seconds)[2]


def _search(running: Floats, candidates: Candidates, budget_seconds: float) -> tuple[Selection, Selection, float]:
    """Selections just under and just over the budget, and the price between them."""
    over = _at_price(running, candidates, ALMOST_FREE)
    if over.seconds.sum() <= budget_seconds:
        return over, over, ALMOST_FREE
    under = Selection.of(over.first[:0], over.end[:0], running, candidates)
    bound = over.utility.sum()
    while True:
        # The paper bisects λ. The slope between the two selections needs no starting guess, takes
        # fewer passes, and ends at once when all segments are equally good.
        price = (over.utility.sum() - under.utility.sum()) / (over.seconds.sum() - under.seconds.sum())
        if _value(under, price, budget_seconds) >= (1 - SEARCH_GAP) * bound - ALMOST_FREE:
            return under, over, price
        found = _at_price(running, candidates, price)
        bound = min(bound, _value(found, price, budget_seconds))
        if _value(found, price, budget_seconds) <= _value(under, price, budget_seconds) + ALMOST_FREE:
            return under, over, price
        over, under = (found, under) if found.seconds.sum() > budget_seconds else (over, found)


def _at_price(running: Floats, candidates: Candidates, price: float) -> Selection:
    first, end = _segment_dp(running, candidates.offset, candidates.seconds, price)
    return Selection.of(first, end, running, candidates)


def _value(selection: Selection, price: float, budget_seconds: float) -> float:
    """The Lagrangian. For the best selection at a price, no plan within the budget has more utility."""
    return float(selection.utility.sum() + price * (budget_seconds - selection.seconds.sum()))


def _blend(under: Selection, over: Selection, budget_seconds: float, pieces: int) -> tuple[Ints, Ints]:
    """Switch from `under` to `over` in the stretches where that gains most, as far as the budget goes."""
    crossings = np.zeros(pieces + 1, np.int64)
    for selection in (under, over):
        crossings[selection.first + 1] += 1
        crossings[selection.end] -= 1
    stretch = np.cumsum(np.cumsum(crossings) == 0)
    in_under, in_over, size = stretch[under.first], stretch[over.first], stretch[-1] + 1
    gain = np.bincount(in_over, over.utility, size) - np.bincount(in_under, under.utility, size)
    extra = np.bincount(in_over, over.seconds, size) - np.bincount(in_under, under.seconds, size)

    gaining = np.flatnonzero(gain > 0)
    switched = np.zeros(size, bool)
    left = budget_seconds - under.seconds.sum()
    for index in gaining[np.argsort(extra[gaining] / gain[gaining], kind="stable")].tolist():
        if extra[index] <= left:
            switched[index] = True
            left -= extra[index]
    stays, comes = ~switched[in_under], switched[in_over]
    return np.append(under.first[stays], over.first[comes]), np.append(under.end[stays], over.end[comes])


def _fill(chosen: Selection, running: Floats, candidates: Candidates, budget_seconds: float) -> Selection:
    """Spend what is left greedily, on new segments or on longer ones."""
    for _ in range(MAX_FILLS):
        if chosen.seconds.sum() >= FULL_ENOUGH * budget_seconds:
            break
        left = budget_seconds - chosen.seconds.sum()
        first, end = _best_addition(
            running, candidates.offset, candidates.seconds, chosen.first, chosen.end, chosen.seconds, left
        )
        if first == end:
            break
        kept = (chosen.end <= first) | (chosen.first >= end)
        chosen = Selection.of(
            np.append(chosen.first[kept], first), np.append(chosen.end[kept], end), running, candidates
        )
    return chosen


@njit(cache=True, nogil=True)
def _segment_dp(running: Floats, offset: Ints, seconds: NDArray[np.float32], price: float) -> tuple[Ints, Ints]:
    """a_j = max over i < j of a_i + s_λ(i, j), where skipping a piece scores 0 (section 4.1)."""
    pieces = len(running) - 1
    # a_i - running[i], which takes the utility of a segment out of the inner loop.
    shifted = np.zeros(pieces + 1)
    length = np.zeros(pieces + 1, np.int64)
    for last in range(pieces):
        costs = seconds[offset[last] : offset[last + 1]]
        best, best_length = shifted[last] + running[last] - running[last + 1], 0
        for k in range(len(costs)):
            score = shifted[np.uint64(last - k)] - price * costs[k]
            if score > best:
                best, best_length = score, k + 1
        shifted[last + 1], length[last + 1] = best, best_length

    ends = np.empty(pieces, np.int64)
    count, at = 0, pieces
    while at > 0:
        if length[at]:
            ends[count] = at
            count += 1
        at -= max(length[at], 1)
    end = ends[:count][::-1].copy()
    return end - length[end], end


@njit(cache=True, nogil=True)
def _best_addition(
    running: Floats,
    offset: Ints,
    seconds: NDArray[np.float32],
    chosen_first: Ints,
    chosen_end: Ints,
    chosen_seconds: Floats,
    left: float,
) -> tuple[int, int]:
    """The candidate that gains most per extra second. It may swallow chosen segments, but not cut one."""
    pieces = len(running) - 1
    inside = np.zeros(pieces + 1, np.bool_)
    paid, gained = np.zeros(pieces + 1), np.zeros(pieces + 1)
    for i in range(len(chosen_first)):
        inside[chosen_first[i] + 1 : chosen_end[i]] = True
        paid[chosen_end[i]] = chosen_seconds[i]
        gained[chosen_end[i]] = running[chosen_end[i]] - running[chosen_first[i]]
    paid, unclaimed = np.cumsum(paid), running - np.cumsum(gained)

    best, best_first, best_end = 0.0, 0, 0
    for end in range(1, pieces + 1):
        if inside[end]:
            continue
        for k in range(offset[end] - offset[end - 1]):
            first = end - 1 - k
            extra = max(seconds[offset[end - 1] + k] - (paid[end] - paid[first]), 1e-6)
            gain = unclaimed[end] - unclaimed[first]
            if extra <= left and gain > best * extra + ALMOST_FREE and not inside[first]:
                best, best_first, best_end = gain / extra, first, end
    return best_first, best_end
