"""Fitting a judge's network."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from dispatcher.adaptation.clues import Table
from dispatcher.adaptation.judges import Judge, with_ones

UNITS, STARTS, STEPS = 12, 3, 200
DIRECT_DECAY = 2.0


class Examples(NamedTuple):
    clues: Table
    outcomes: NDArray[np.floating]
    """A row for each example, and a column for the share of each outcome."""
    weights: NDArray[np.floating]
    offsets: NDArray[np.floating]
    """Scores that the network's are added to."""

    def where(self, which: NDArray[np.bool_]) -> "Examples":
        return Examples({name: values[which] for name, values in self.clues.items()}, *(x[which] for x in self[1:]))


def fit(parts: list[Examples], decay: float) -> Judge:
    """The mean of a few networks with weight decay. The last outcome's score is always 0, and has no weights."""
    names = list(parts[0].clues)
    clues = np.concatenate([np.array([part.clues[name] for name in names], np.float32).T for part in parts])
    outcomes, weights, offsets = (np.concatenate([part[i] for part in parts], dtype=np.float32) for i in (1, 2, 3))
    x, scores = with_ones(clues), outcomes.shape[1] - 1
    shapes = (x.shape[1], scores), (x.shape[1], UNITS), (UNITS, scores)
    sizes = [rows * columns for rows, columns in shapes]
    decays = np.repeat([DIRECT_DECAY, decay, decay], sizes)

    def unpacked(flat: NDArray) -> list[NDArray]:
        return list(map(np.reshape, np.split(flat.astype(np.float32), np.cumsum(sizes)[:-1]), shapes))

    def loss(flat: NDArray) -> tuple[float, NDArray]:
        direct, hidden, out = unpacked(flat)
        active = np.maximum(x @ hidden, 0)
        logs = log_softmax(np.pad(x @ direct + active @ out + offsets, ((0, 0), (0, 1))), axis=1)
        miss = (weights[:, None] * (np.exp(logs) - outcomes))[:, :-1]
        slopes = x.T @ miss, x.T @ (miss @ out.T * (active > 0)), active.T @ miss
        value = -(weights * (outcomes * logs).sum(axis=1)).sum(dtype=np.float64) + decays @ flat**2 / 2
        return value, np.concatenate([slope.ravel() for slope in slopes]) + decays * flat

    starts = np.random.default_rng(0).normal(0, 0.1, (STARTS, sum(sizes)))
    fitted = [unpacked(minimize(loss, s, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x) for s in starts]
    direct, hidden, out = zip(*fitted, strict=True)
    together = np.mean(direct, axis=0), np.hstack(hidden), np.vstack(out) / STARTS
    return Judge(np.array(names), clues.min(axis=0), clues.max(axis=0), *together)
