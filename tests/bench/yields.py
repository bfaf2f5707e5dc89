"""Errors removed by one careful worker, on the held-out recordings: python -m tests.bench.yields [SEEDS]"""

import sys
from statistics import geometric_mean

import numpy as np
from threadpoolctl import threadpool_limits

from dispatcher.simulation.comparison import Trial
from dispatcher.simulation.people import HABITS
from tests import corpus

# Name: (folder, form, words, minutes, the policy to compare with).
CASES = {
    "earnings": ("earnings", corpus.as_it_is, 42_000, 100, "paper"),
    "audiobooks": ("audiobooks", corpus.as_it_is, None, 30, "paper"),
    "earnings-weak": ("earnings-weak", corpus.as_it_is, None, 100, "paper"),
    "earnings-google": ("earnings-google", corpus.as_it_is, 42_000, 100, "linear"),
    "audiobooks as SRT": ("audiobooks", corpus.as_subtitles, None, 30, "linear"),
}


def trials(case, half=corpus.HELD_OUT):
    folder, form, words, minutes, _ = CASES[case]
    references = corpus.references(folder, half, form, words)
    return {habit: Trial(references, 60 * minutes, habit=habit, checkpoints=1) for habit in HABITS}


def removed(trial, policy, seeds):
    return np.mean([trial.run(policy, seed)[-1][1] for seed in range(seeds)])


if __name__ == "__main__":
    threadpool_limits(1)
    seeds, headline = int(sys.argv[1]) if sys.argv[1:] else 3, []
    for case, (*_, baseline) in CASES.items():
        for habit, trial in trials(case).items():
            ours, theirs = (removed(trial, policy, seeds) for policy in ("earmark", baseline))
            words = sum(len(truth.draft) for truth in trial.references)
            print(
                f"{case}, {words:,} words, {habit}: {ours:.0f}, {baseline} {theirs:.0f}, {ours / theirs:.2f}x",
                flush=True,
            )
            if case in ("earnings", "audiobooks"):
                headline.append(ours / theirs)
    print(f"geometric mean over earnings and audiobooks: {geometric_mean(headline):.2f}x")
