"""What speaks for and against a guess, as named numbers of about unit size."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Table = dict[str, NDArray[Any]]


def table(rows: Sequence[Mapping[str, float]]) -> Table:
    return dict(zip(rows[0], np.array([list(row.values()) for row in rows], np.float64).T, strict=True))


def logit(chance: ArrayLike) -> NDArray[np.float64]:
    chance = np.clip(np.asarray(chance, np.float64), 0.003, 0.97)
    return np.log(chance / (1 - chance))
