"""Do the requester's two estimates come true? python -m tests.bench.estimates [RUNS PER SOURCE]"""

import sys

import numpy as np
from threadpoolctl import threadpool_limits

from dispatcher.services import plan_store
from dispatcher.simulation.comparison import Trial
from tests import corpus

# (folder, form, recordings in a project, minutes)
SOURCES = [
    ("earnings", corpus.as_it_is, 3, 60),
    ("earnings-google", corpus.as_it_is, 3, 60),
    ("audiobooks", corpus.as_it_is, 12, 25),
    ("audiobooks", corpus.as_subtitles, 12, 25),
]


def run(trial, seed):
    """Whether the interval held the truth after a tenth and at the end, its width, and predicted over real yield."""
    words, drafted = sum(len(t.draft) for t in trial.references), sum(t.draft_errors for t in trial.references)
    early = []

    def look():
        stage.run_jobs()
        project, removed = stage.project(), stage.score()
        curve = np.array(plan_store.budget_curve(stage.context, project.id))
        covered = project.error_rate_low <= (drafted - removed) / words <= project.error_rate_high
        return covered, project.error_rate_high / project.error_rate_low, project.spent_seconds, removed, curve

    def planner(_worker):
        stage.run_jobs()
        if not early and stage.project().spent_seconds >= trial.budget_seconds / 10:
            early.extend(look())

    with trial.staged(seed, trial.budget_seconds) as (stage, newcomers):
        stage.play(planner, newcomers)
        covered, width, spent, removed, _ = look()
    return early[0], covered, width, np.interp(spent - early[2], *early[4].T) / (removed - early[3])


def measure(half, runs):
    every = []
    for folder, form, size, minutes in SOURCES:
        references, results = corpus.references(folder, half, form), []
        for seed in range(runs):
            chosen = [references[i] for i in np.random.default_rng(seed).permutation(len(references))[:size]]
            results.append(run(Trial(chosen, 60 * minutes, checkpoints=1), seed))
        early, late, width, ratio = np.transpose(results)
        print(f"{folder} {form.__name__}: covered {early.sum():.0f} early and {late.sum():.0f} at the end, of {runs};")
        print(f"  high over low {np.median(width):.1f}; curve over outcome", np.sort(ratio).round(2), flush=True)
        every += results
    early, late, _, ratio = np.transpose(every)
    print(f"covered {early.mean():.0%} early and {late.mean():.0%} at the end, of {len(every)} runs")
    print(f"curve within 20% in {np.mean(np.abs(ratio - 1) <= 0.2):.0%}, median ratio {np.median(ratio):.2f}")


if __name__ == "__main__":
    threadpool_limits(1)
    measure(corpus.HELD_OUT, int(sys.argv[1]) if sys.argv[1:] else 10)
