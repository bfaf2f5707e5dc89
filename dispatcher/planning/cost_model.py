"""One worker's cost model: a Gaussian process over log seconds whose mean starts at the prior."""

from dataclasses import dataclass

import GPy
import numpy as np
from numpy.typing import NDArray

from dispatcher.planning.costs import GRID_AUDIO, GRID_CONFIDENCE, GRID_WORDS, PRIOR, Grid, Prior

# Fitting is cubic in the answers, so older ones are dropped (section 4.2).
RECENT_ANSWERS = 300
# The kernel is fixed, as in the paper: optimising it makes a fit about 15 times as slow.
SPEED_VARIANCE = 1.0
SHAPE_VARIANCE = 0.4
LENGTHSCALES = (1.5, 2.0, 1.5)
# A worker's scatter in log seconds is taken to be this, with the weight of so many answers.
USUAL_SCATTER = 0.4
USUAL_SCATTER_ANSWERS = 4
WILD_SCATTERS = 2.5
SHORTEST_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class Timings:
    """Answered segments, oldest first."""

    words: NDArray[np.float64]
    audio_seconds: NDArray[np.float64]
    confidence: NDArray[np.float64]
    seconds: NDArray[np.float64]


def expected_seconds(timings: Timings, prior: Prior = PRIOR) -> Grid:
    """Fit the model and tabulate its prediction for every kind of segment."""
    if not len(timings.seconds):
        return prior.grid()
    model = fit(timings, prior)
    return (prior.grid() * np.exp(mean_on_grid(model)) * mean_over_median(model)).astype(np.float32)


def features(
    words: NDArray[np.float64], audio_seconds: NDArray[np.float64], confidence: NDArray[np.float64]
) -> tuple[NDArray[np.float64], ...]:
    return np.log1p(words), np.log1p(audio_seconds), confidence


def fit(timings: Timings, prior: Prior = PRIOR) -> GPy.models.GPRegression:
    """Regress log(seconds / prior) on a bias, which is the worker's speed, plus an RBF kernel."""
    x = np.column_stack(features(timings.words, timings.audio_seconds, timings.confidence))[-RECENT_ANSWERS:]
    y = np.log(np.maximum(timings.seconds, SHORTEST_SECONDS) / prior.seconds(timings.words))[-RECENT_ANSWERS:]
    y, scatter = _tame(x, y)
    kernel = GPy.kern.RBF(3, SHAPE_VARIANCE, LENGTHSCALES, ARD=True) + GPy.kern.Bias(3, SPEED_VARIANCE)
    return GPy.models.GPRegression(x, y[:, None], kernel, noise_var=scatter**2)


def mean_on_grid(model: GPy.models.GPRegression) -> NDArray[np.float64]:
    """The mean that `model.predict` gives at each grid point, by factoring the RBF kernel by axis."""
    x, weights = np.asarray(model.X), model.posterior.woodbury_vector[:, 0]
    words, audio, confidence = (
        np.exp(-0.5 * ((axis[:, None] - x[:, i]) / LENGTHSCALES[i]) ** 2)
        for i, axis in enumerate(features(GRID_WORDS, GRID_AUDIO, GRID_CONFIDENCE))
    )
    shape = (words[:, None, :] * audio) @ (confidence * weights).T
    return SHAPE_VARIANCE * shape + SPEED_VARIANCE * weights.sum()


def mean_over_median(model: GPy.models.GPRegression) -> float:
    """exp(mean of logs) is a median, and medians sum too low for a budget. This is Duan's smearing factor.

    For log-normal scatter it equals exp(variance / 2), and it stays right for other shapes.
    """
    residuals = float(model.likelihood.variance[0]) * model.posterior.woodbury_vector[:, 0]
    return float(np.exp(residuals - residuals.mean()).mean())


def _tame(x: NDArray[np.float64], y: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    """Pull wild times, such as a coffee break, in towards a robust plane. Also gives the usual scatter."""
    design = np.column_stack((np.ones(len(y)), x - x.mean(axis=0)))
    ridge = np.diag([0.5, 1.0, 1.0, 1.0])
    residuals = y - np.median(y)
    for _ in range(8):
        # Cauchy weights: a far point counts for less the farther it is.
        weighted = design.T / (USUAL_SCATTER**2 + residuals**2)
        residuals = y - design @ np.linalg.solve(weighted @ design + ridge, weighted @ y)
    spread = np.quantile(np.abs(residuals), 0.68, method="lower")
    variance = np.average([spread**2, USUAL_SCATTER**2], weights=[len(y), USUAL_SCATTER_ANSWERS])
    scatter = float(np.sqrt(variance))
    limit = WILD_SCATTERS * max(scatter, USUAL_SCATTER)
    return y - residuals + np.clip(residuals, -limit, limit), scatter
