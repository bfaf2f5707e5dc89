"""Do the requester's two estimates come true? python -m tests.bench.estimates [RUNS PER SOURCE]"""

import sys
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from dispatcher.services import corrections, plan_store, recordings
from dispatcher.simulation.comparison import Trial
from tests import corpus

# (folder, form, recordings in a project, minutes)
SOURCES = [
    ("earnings", corpus.as_it_is, 3, 60),
    ("earnings-google", corpus.as_it_is, 3, 60),
    ("audiobooks", corpus.as_it_is, 12, 25),
    ("audiobooks", corpus.as_subtitles, 12, 25),
    ("audiobooks-turbo", corpus.as_it_is, 6, 10),
]


class Look(NamedTuple):
    covered: bool
    recordings_covered: float
    over_truth: float
    width: float
    spent_seconds: float
    removed: int
    curve: np.ndarray


def look(stage):
    stage.run_jobs()
    project, every = stage.project(), list(recordings.every(stage.context, stage.project_id))
    truths = [stage.references[recording.name] for recording in every]
    left = [t.errors(corrections.transcript(stage.context, r)) for t, r in zip(truths, every, strict=True)]
    words = [len(truth.draft) for truth in truths]
    rate, rates = sum(left) / sum(words), np.divide(left, words)
    return Look(
        project.error_rate_low <= rate <= project.error_rate_high,
        np.mean([r.error_rate_low <= own <= r.error_rate_high for r, own in zip(every, rates, strict=True)]),
        project.error_rate / rate,
        project.error_rate_high / project.error_rate_low,
        project.spent_seconds,
        sum(truth.draft_errors for truth in truths) - sum(left),
        np.array(plan_store.budget_curve(stage.context, project.id)),
    )


def run(trial, seed):
    """A look before any work, after a tenth of the budget, and at the end."""

    def planner(_worker):
        stage.run_jobs()
        if len(looks) == 1 and stage.project().spent_seconds >= trial.budget_seconds / 10:
            looks.append(look(stage))

    with trial.staged(seed, trial.budget_seconds) as (stage, newcomers):
        looks = [look(stage)]
        stage.play(planner, newcomers)
        return [*looks, look(stage)]


def report(name, results):
    print(f"{name}, {len(results)} runs")
    for when, looks in zip(("before", "early", "at the end"), zip(*results, strict=True), strict=True):
        covered, each, over, width = np.transpose([found[:4] for found in looks])
        print(f"  {when}: covered {covered.sum():.0f}, and {each.mean():.0%} of recordings;", end=" ")
        print(f"estimate over truth {np.median(over):.2f}; high over low {np.median(width):.1f}")
    ratio = np.array(
        [np.interp(b.spent_seconds - a.spent_seconds, *a.curve.T) / (b.removed - a.removed) for _, a, b in results]
    )
    print(f"  curve within 20% in {np.mean(np.abs(ratio - 1) <= 0.2):.0%}, median {np.median(ratio):.2f}", flush=True)


def measure(half, runs):
    every = []
    for folder, form, size, minutes in SOURCES:
        references, results = corpus.references(folder, half, form), []
        for seed in range(runs):
            chosen = [references[i] for i in np.random.default_rng(seed).permutation(len(references))[:size]]
            results.append(run(Trial(chosen, 60 * minutes, checkpoints=1), seed))
        report(f"{folder} {form.__name__}", results)
        every += results
    report("all", every)


if __name__ == "__main__":
    threadpool_limits(1)
    measure(corpus.HELD_OUT, int(sys.argv[1]) if sys.argv[1:] else 10)
