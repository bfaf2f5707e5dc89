"""The segmentation problem as an integer program, for HiGHS to solve."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from dispatcher.planning.pieces import running_total


def ranges(candidates):
    """The first and end piece of every candidate."""
    end = np.repeat(np.arange(1, len(candidates.offset)), np.diff(candidates.offset))
    return end - 1 - (np.arange(len(end)) - candidates.offset[end - 1]), end


def as_path(utility, candidates, budget_seconds):
    """A constrained shortest path, as in the paper's figure 1. Gives the utility found and its upper bound."""
    pieces, (first, end) = len(utility), ranges(candidates)
    # The last edges each skip one piece.
    first, end = np.append(first, np.arange(pieces)), np.append(end, np.arange(pieces) + 1)
    edges, shape = np.arange(len(first)), (pieces + 1, len(first))
    flow = sparse.csr_array((np.ones(len(edges)), (first, edges)), shape)
    flow -= sparse.csr_array((np.ones(len(edges)), (end, edges)), shape)
    supply = np.r_[1, np.zeros(pieces - 1), -1]
    return _solve(utility, candidates, budget_seconds, LinearConstraint(flow, supply, supply))


def as_packing(utility, candidates, budget_seconds):
    """The same problem put directly: each piece is in at most one segment. HiGHS finds this far harder."""
    first, end = ranges(candidates)
    covered = np.concatenate([np.arange(*span) for span in zip(first, end, strict=True)])
    cover = sparse.csc_array((np.ones(len(covered)), covered, running_total(end - first)))
    return _solve(utility, candidates, budget_seconds, LinearConstraint(cover, ub=1))


def _solve(utility, candidates, budget_seconds, structure):
    running, (first, end) = running_total(utility), ranges(candidates)
    skips = (0, structure.A.shape[1] - len(first))
    value, seconds = np.pad(running[end] - running[first], skips), np.pad(candidates.seconds, skips)
    result = milp(
        -value,
        constraints=[structure, LinearConstraint(seconds, ub=budget_seconds)],
        integrality=np.ones(len(value)),
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0.01},
    )
    assert result.success, result.message
    return -result.fun, -result.mip_dual_bound
