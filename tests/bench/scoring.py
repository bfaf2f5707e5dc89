"""Errors removed from subtitles that were scored against their audio, beside the same drafts with their own scores.

python -m tests.bench.scoring MODEL [SEEDS] [tuning]
"""

import sys
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from dispatcher.adaptation.recogniser import model, scoring
from dispatcher.simulation.comparison import Trial
from dispatcher.simulation.people import HABITS
from dispatcher.simulation.reference import Reference
from tests import corpus
from tests.bench import listening, yields

MINUTES = yields.CASES["audiobooks"][3]


def scored(truth, model_name):
    def steps():
        return scoring.steps(model.load(model_name, "cpu"), listening.audio_of(truth.audio), truth.draft, "en", [])

    done = listening.cached(f"scoring-{Path(model_name).name}-{truth.draft.name}", steps)
    return Reference.of(scoring.scored(truth.draft, done), " ".join(truth.words), truth.audio)


if __name__ == "__main__":
    threadpool_limits(1)
    seeds = int(sys.argv[2]) if sys.argv[2:] else 3
    half = corpus.TUNING if "tuning" in sys.argv[3:] else corpus.HELD_OUT
    subtitles = corpus.references("audiobooks", half, corpus.as_subtitles)
    forms = {
        "own confidences": corpus.references("audiobooks", half),
        "SRT, scored": [scored(truth, sys.argv[1]) for truth in subtitles],
        "SRT alone": subtitles,
    }
    own = None
    for form, references in forms.items():
        trials = (Trial(references, 60 * MINUTES, habit=habit, checkpoints=1) for habit in HABITS)
        removed = np.array([yields.removed(trial, "earmark", seeds) for trial in trials])
        own = removed if own is None else own
        each = ", ".join(
            f"{habit} {count:.0f} ({count / most:.0%})" for habit, count, most in zip(HABITS, removed, own, strict=True)
        )
        errors = sum(truth.draft_errors for truth in references)
        print(f"{form}: of {errors} errors, {each}; in all {removed.sum() / own.sum():.1%}", flush=True)
