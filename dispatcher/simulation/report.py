"""A comparison's runs as a summary and as a plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from dispatcher.simulation.comparison import EARMARK

Runs = Mapping[str, Sequence[Sequence[tuple[float, int]]]]
"""For each policy, a curve per seed."""


class Summary(NamedTuple):
    policy: str
    errors_removed: float
    standard_error: float
    spent_seconds: float
    least_spent_seconds: float
    most_spent_seconds: float


def summarise(runs: Runs) -> list[Summary]:
    rows = []
    for policy, curves in runs.items():
        spent, removed = np.array([curve[-1] for curve in curves]).T
        error = removed.std(ddof=1) / np.sqrt(len(removed)) if len(removed) > 1 else 0.0
        rows.append(Summary(policy, *map(float, (removed.mean(), error, spent.mean(), spent.min(), spent.max()))))
    return rows


def plot(runs: Runs, budget_seconds: float, target: Path) -> None:
    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    seconds = np.linspace(0, budget_seconds, 101)
    for policy, curves in runs.items():
        removed = np.mean([np.interp(seconds, *np.transpose(curve)) for curve in curves], axis=0)
        axes.plot(seconds / 60, removed, label=policy, linewidth=2.6 if policy == EARMARK else 1.3)
    axes.set(xlabel="Paid minutes", ylabel="Errors removed", title="Simulated workers", xlim=(0, budget_seconds / 60))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(target, dpi=120)
