"""Small networks that turn clues into chances. tools/fit_judges.py fits them, on public data."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dispatcher.adaptation.clues import Table

FILE = Path(__file__).with_name("judges.npz")
DRAFT_IS_RIGHT, GUESS_IS_RIGHT, NEITHER = range(3)
"""The last has no score of its own: the others' are log odds against it."""

Weights = NDArray[np.float32]


class Judge(NamedTuple):
    """scores = x · direct + relu(x · hidden) · out, where x is the clues and a 1."""

    names: NDArray[np.str_]
    least: Weights
    most: Weights
    """The range of each clue in its training. Beyond that a network says anything, so clues are cut to it."""
    direct: Weights
    hidden: Weights
    out: Weights

    def scores(self, clues: Table) -> Weights:
        x = with_ones(np.array([clues[name] for name in self.names], np.float32).T.clip(self.least, self.most))
        return x @ self.direct + np.maximum(x @ self.hidden, 0) @ self.out


def with_ones(x: Weights) -> Weights:
    return np.column_stack((x, np.ones(len(x), np.float32)))


@cache
def named(name: str) -> Judge:
    with np.load(FILE) as stored:
        return Judge(*(stored[f"{name}.{part}"] for part in Judge._fields))
