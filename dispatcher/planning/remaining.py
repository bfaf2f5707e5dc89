"""How many errors remain, with an interval.

The error model learns from the segments that it chose itself, so it can be wrong about the rest. Random
samples say by what factor. That factor has a gamma prior, and the errors in the samples are Poisson, scaled
for coming in runs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv

from dispatcher.planning import costs
from dispatcher.planning.pieces import Pieces, Purpose, Segments, indices_between

COVERAGE = 0.9
SAMPLE_PIECES = 14
SAMPLE_AUDIO_SECONDS = 15
SAMPLES_PLANNED = 300
ERRORS_PER_RUN = 2.5
# The model's relative error about unchecked words: with no answers, and with very many.
UNTAUGHT_SCATTER, TAUGHT_SCATTER = 0.6, 0.13
ERRORS_TO_LEARN = 15


class Remaining(NamedTuple):
    errors: float
    low: float
    high: float


def estimate(expected: float, errors_seen: float, sample_expected: float, sample_errors: float) -> Remaining:
    """`expected` is the model's sum over what is unchecked, after it has been shown `errors_seen` errors."""
    variance = TAUGHT_SCATTER**2 + UNTAUGHT_SCATTER**2 / (1 + errors_seen / ERRORS_TO_LEARN)
    shape, rate = (1 / variance + sample_errors / ERRORS_PER_RUN, 1 / variance + sample_expected / ERRORS_PER_RUN)
    mean = expected * shape / rate
    if not mean:
        return Remaining(0.0, 0.0, 0.0)
    # Even with the factor known, the count itself is a matter of chance.
    shape = 1 / (1 / shape + ERRORS_PER_RUN / mean)
    low, high = gammaincinv(shape, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]) * mean / shape
    return Remaining(mean, float(low), float(high))


def samples(pieces: Pieces, closed: NDArray[np.bool_], grid: costs.Grid, random: np.random.Generator) -> Segments:
    """Short segments at random places outside the `closed` slots, in random order."""
    # From a tiling, so that every open word is as likely as any other to be in one.
    first = np.sort(random.permutation(np.arange(0, len(pieces), SAMPLE_PIECES))[:SAMPLES_PLANNED])
    some = pieces.at(indices_between(first, np.minimum(first + SAMPLE_PIECES, len(pieces)))).outside(closed)
    some = some.where(~some.required)
    segments = random.permutation(some.runs(np.isin(some.first_slot, pieces.first_slot[first])))
    segments["predicted_seconds"], segments["purpose"] = costs.predict(grid, segments), Purpose.SAMPLE
    return segments[segments["end"] - segments["start"] <= SAMPLE_AUDIO_SECONDS]
