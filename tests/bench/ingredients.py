"""What each ingredient adds: the yield with it left out. python -m tests.bench.ingredients [SEEDS]"""

import sys
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from dispatcher.planning import error_model, features
from dispatcher.services import sampling
from tests.bench import yields

CASES = ("earnings", "audiobooks")
WORD_GROUPS = ("word", "rare word", "word before", "pair before", "pair after")
PLACE_GROUPS = ("speaker", "speaker's gaps or words", "stretch")


@contextmanager
def blind_to(family):
    """Every word of a recording gets the mean of these features. The priors are not fitted again."""
    whole = getattr(features, family)
    with patch.object(features, family, lambda words: {k: np.full_like(v, v.mean()) for k, v in whole(words).items()}):
        yield


WITHOUT = {
    "nothing": nullcontext,
    "confidence": lambda: blind_to("_doubt"),
    "wording": lambda: blind_to("_wording"),
    "timing and pauses": lambda: blind_to("_timing"),
    "all learning": lambda: patch.object(error_model, "learn", lambda _: None),
    "word effects": lambda: patch.dict(error_model.EFFECT_SCATTER, dict.fromkeys(WORD_GROUPS, 1e-3)),
    "place effects": lambda: patch.dict(error_model.EFFECT_SCATTER, dict.fromkeys(PLACE_GROUPS, 1e-3)),
    "random samples": lambda: patch.object(sampling, "SAMPLE_SHARE", 0),
}


def removed(trials, seeds, **settings):
    def once(trial, seed):
        with trial.staged(seed, trial.budget_seconds, **settings) as (stage, newcomers):
            stage.play(stage.run_jobs, newcomers)
        return stage.curve[-1][1]

    return geometric_mean(np.mean([once(trial, seed) for seed in range(seeds)]) for trial in trials)


if __name__ == "__main__":
    threadpool_limits(1)
    seeds = int(sys.argv[1]) if sys.argv[1:] else 2
    for case in CASES:
        trials, found = list(yields.trials(case).values()), {}
        for name, without in WITHOUT.items():
            with without():
                found[name] = removed(trials, seeds)
        found["quality checks"] = removed(trials, seeds, quality_checks=False)
        if trials[0].references[0].audio:
            deaf = [replace(t, references=[replace(truth, audio=None) for truth in t.references]) for t in trials]
            found["voice activity"] = removed(deaf, seeds)
        for name, errors in found.items():
            print(f"{case} without {name}: {errors:.0f}, {errors / found['nothing'] - 1:+.1%}", flush=True)
