"""A cost model: a Gaussian process over log seconds, whose mean starts at a prior.

The crowd's model starts at 2 + n seconds, and each worker's starts at the crowd's.
"""

import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dispatcher.planning import costs
from dispatcher.planning.costs import GRID_AUDIO, GRID_ERRORS, GRID_WORDS, Grid

if TYPE_CHECKING:
    from GPy.models import GPRegression

# Fitting is cubic in the answers, so older ones are dropped (section 4.2).
RECENT_ANSWERS = 300
# The kernel is fixed, as in the paper: optimising it makes a fit about 15 times as slow.
SPEED_VARIANCE = 1.0
SHAPE_VARIANCE = 0.4
LENGTHSCALES = (1.5, 2.0, 2.0)
# Practice and fatigue: a worker's speed drifts by this variance over so many answers.
DRIFT_VARIANCE = 0.03
DRIFT_ANSWERS = 80
# A worker's scatter in log seconds is taken to be this, with the weight of so many answers.
USUAL_SCATTER = 0.4
USUAL_SCATTER_ANSWERS = 4
WILD_SCATTERS = 2.5
SHORTEST_SECONDS = 0.2
# In log seconds, one instant answer outweighs any prior. So the mean time falls no lower than it would with this
# many answers at the prior's pace, and all the real ones instant.
PRIOR_ANSWERS = 4

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Timings:
    """Answered segments, oldest first."""

    words: Floats
    audio_seconds: Floats
    errors: Floats
    """Expected, as the planner cannot know more."""
    seconds: Floats


def expected_seconds(timings: Timings, prior: Grid) -> Grid:
    """Fit the model and tabulate its prediction for the next segment, of every kind."""
    if not len(timings.seconds):
        return prior
    model = fit(timings, costs.look_up(prior, timings.words, timings.audio_seconds, timings.errors))
    least = PRIOR_ANSWERS / (PRIOR_ANSWERS + len(timings.seconds))
    return (prior * times_the_prior(model, GRID_WORDS, GRID_AUDIO, GRID_ERRORS).clip(least)).astype(np.float32)


def features(words: Floats, audio_seconds: Floats, errors: Floats) -> tuple[Floats, ...]:
    return np.log1p(words), np.log1p(audio_seconds), np.log1p(errors)


def fit(timings: Timings, prior_seconds: Floats) -> "GPRegression":
    """Regress log(seconds / prior) on the worker's speed, its drift, and the segment's shape.

    The last input counts answers, so that the next one is at 0. The model is good until this thread fits again.
    """
    x = np.column_stack(features(timings.words, timings.audio_seconds, timings.errors))[-RECENT_ANSWERS:]
    y = np.log(np.maximum(timings.seconds, SHORTEST_SECONDS) / prior_seconds)[-RECENT_ANSWERS:]
    y, scatter = _tame(x, y)
    model = _model_of(threading.get_ident())
    model.X, model.Y = np.column_stack((x, np.arange(-len(y), 0))), y[:, None]
    # Setting a parameter is what makes GPy fit.
    model.likelihood.variance = scatter**2
    return model


@lru_cache(16)
def _model_of(thread: int) -> "GPRegression":
    """GPy takes longer to build a model than to fit it."""
    # The import takes seconds, which a command is spared until its project has answers.
    import GPy

    class FixedKernel(GPy.models.GPRegression):
        """Leaves out the gradients, which only an optimiser needs and which are half the work of a fit."""

        def parameters_changed(self) -> None:
            self.posterior, _, _ = self.inference_method.inference(self.kern, self.X, self.likelihood, self.Y)

    kernel = GPy.kern.Add(
        [
            GPy.kern.RBF(3, SHAPE_VARIANCE, LENGTHSCALES, ARD=True),
            GPy.kern.Bias(1, SPEED_VARIANCE),
            GPy.kern.Exponential(1, DRIFT_VARIANCE, DRIFT_ANSWERS, active_dims=[3]),
        ]
    )
    return FixedKernel(np.zeros((1, 4)), np.zeros((1, 1)), kernel)


def times_the_prior(model: "GPRegression", words: Floats, audio_seconds: Floats, errors: Floats) -> Floats:
    """Expected seconds over the prior's, for every combination of the three.

    It has the mean that `model.predict` gives, found by factoring the RBF kernel by axis.
    """
    x, weights = np.asarray(model.X), model.posterior.woodbury_vector[:, 0]
    by_words, by_audio, by_errors = (
        np.exp(-0.5 * ((axis[:, None] - x[:, i]) / LENGTHSCALES[i]) ** 2)
        for i, axis in enumerate(features(words, audio_seconds, errors))
    )
    shape = (by_words[:, None, :] * by_audio) @ (by_errors * weights).T
    speed = weights @ (SPEED_VARIANCE + DRIFT_VARIANCE * np.exp(x[:, 3] / DRIFT_ANSWERS))
    return np.exp(SHAPE_VARIANCE * shape + speed) * mean_over_median(model)


def mean_over_median(model: "GPRegression") -> float:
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
