"""How many errors remain in each recording and in all of them, with intervals.

The error model learns from the segments that it chose itself, so it can be wrong about the rest. Random samples say
by what factor: one for the project, times one for each recording. The errors in the samples are Poisson, scaled for
coming in runs, and both factors are found by Bayes' rule on a grid.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv, logsumexp, softmax

from dispatcher.planning import costs
from dispatcher.planning.pieces import Pieces, Purpose, Segments, indices_between

COVERAGE = 0.9
SAMPLE_PIECES = 14
SAMPLE_AUDIO_SECONDS, SAMPLE_PAUSE_SECONDS = 15, 3
SAMPLES_PLANNED = 300
ERRORS_PER_RUN = 2.5
# The model's relative error about unchecked words: with no answers, and with very many.
UNTAUGHT_SCATTER, TAUGHT_SCATTER = 0.45, 0.3
ERRORS_TO_LEARN = 15
PROJECT_STEPS = np.linspace(-4, 4, 33)
# {factor: prior probability}. Now and then a draft is far worse than it looks.
RECORDING_FACTORS = {0.45: 0.09, 0.67: 0.25, 0.95: 0.39, 1.35: 0.2, 2.0: 0.06, 3.5: 0.007, 7.0: 0.002, 14.0: 0.001}
GROSS_SCATTER = 0.25

Floats = NDArray[np.float64]


class Remaining(NamedTuple):
    errors: float
    low: float
    high: float


class Expected(NamedTuple):
    """Of one recording."""

    ordinary: float
    """The model's sum over what is left."""
    gross: float
    """What is left in gross errors, of which samples say nothing."""
    in_samples: float
    found_in_samples: float


def estimate(recordings: Sequence[Expected], errors_seen: float) -> tuple[Remaining, list[Remaining]]:
    """For the project, and for each recording. The model has been shown `errors_seen` errors."""
    ordinary, gross, expected, found = np.reshape(recordings, (-1, 4)).T
    variance = TAUGHT_SCATTER**2 + UNTAUGHT_SCATTER**2 / (1 + errors_seen / ERRORS_TO_LEARN)
    shared = np.sqrt(variance) * PROJECT_STEPS - variance / 2
    logs = np.add.outer(shared, np.log(list(RECORDING_FACTORS)))
    # By [recording, the project's factor, the recording's own].
    joint = (np.multiply.outer(found, logs) - np.multiply.outer(expected, np.exp(logs))) / ERRORS_PER_RUN
    joint += np.log(list(RECORDING_FACTORS.values()))
    by_project = softmax(logsumexp(joint, axis=2).sum(axis=0) - PROJECT_STEPS**2 / 2)
    given = softmax(joint, axis=2)

    # Means and variances of the logs, since a rare, large factor should not widen both ends of an interval.
    def spread(chances: Floats, values: Floats) -> Floats:
        mean = (chances * values).sum(axis=-1, keepdims=True)
        return np.asarray((chances * (values - mean) ** 2).sum(axis=-1))

    means_given = ordinary[:, None] * (given * np.exp(logs)).sum(axis=2)
    means = means_given @ by_project
    own = means**2 * np.expm1(spread((given * by_project[:, None]).reshape(len(means), logs.size), logs.ravel()))
    totals = means_given.sum(axis=0)
    whole = spread(by_project, totals) + means**2 @ np.expm1(spread(given, logs) @ by_project)
    unsure = (GROSS_SCATTER * gross) ** 2
    *each, project = _intervals(
        np.append(means + gross, (means + gross).sum()), np.append(own + unsure, whole + unsure.sum())
    )
    return project, each


def _intervals(mean: Floats, variance: Floats) -> list[Remaining]:
    # Even with the factor known, the count itself is a matter of chance.
    scale = variance / np.maximum(mean, 1e-9) + ERRORS_PER_RUN
    low, high = (scale * gammaincinv(np.maximum(mean, 1e-9) / scale, (1 + side * COVERAGE) / 2) for side in (-1, 1))
    return list(
        map(Remaining, mean.tolist(), np.floor(np.minimum(low, mean)).tolist(), np.maximum(high, mean).tolist())
    )


def samples(
    pieces: Pieces,
    closed: NDArray[np.bool_],
    wanted: Sequence[tuple[int, int, int]],
    grid: costs.Grid,
    random: np.random.Generator,
) -> Segments:
    """Short segments at random places outside the `closed` slots.

    First come those that are `wanted`, as (first slot, end slot, how many), each from its own share of those slots.
    """
    usable = ~closed[pieces.end_slot - 1] & ~pieces.gross
    usable &= (pieces.words > 0) | (pieces.end - pieces.start <= SAMPLE_PAUSE_SECONDS)
    words = np.flatnonzero(usable & (pieces.words > 0))
    slots, picks = pieces.first_slot[words], []
    for index in random.permutation(len(wanted))[:SAMPLES_PLANNED]:
        (low, high), count = np.searchsorted(slots, wanted[index][:2]), wanted[index][2]
        shares = (random.permutation(count) + random.random(count)) / count
        picks += list(enumerate(words[low + (shares * (high - low)).astype(int)].tolist())) if low < high else []
    # One for every recording before a second for any.
    picked = np.array([piece for _, piece in sorted(picks, key=lambda pick: pick[0])], np.intp)

    # From a tiling, so that every open word is as likely as any other to be in one.
    tiles = random.permutation(np.arange(0, len(pieces), SAMPLE_PIECES))[:SAMPLES_PLANNED]
    first = np.union1d(tiles, picked // SAMPLE_PIECES * SAMPLE_PIECES)
    within = indices_between(first, np.minimum(first + SAMPLE_PIECES, len(pieces)))
    some = pieces.at(within[usable[within]]).outside(closed)
    segments = some.runs(np.isin(some.first_slot, pieces.first_slot[first]))
    segments["predicted_seconds"], segments["purpose"] = costs.predict(grid, segments), Purpose.SAMPLE
    due = np.searchsorted(segments["first_slot"], pieces.first_slot[picked], "right") - 1
    short = np.flatnonzero(segments["end"] - segments["start"] <= SAMPLE_AUDIO_SECONDS)
    return segments[list(dict.fromkeys([*due[due >= 0].tolist(), *random.permutation(short).tolist()]))]
