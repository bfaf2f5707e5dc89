"""What hearing the audio again with hotwords adds to a glossary, with nobody paid.

python -m tests.bench.hotwords MODEL [tuning]
"""

import sys
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from dispatcher.adaptation import terms
from dispatcher.adaptation.recogniser import model, seeking
from dispatcher.planning import error_model
from dispatcher.services import describing, recordings
from dispatcher.services.adapting import results
from dispatcher.simulation.comparison import Trial
from tests import corpus
from tests.bench import adapting, listening, yields


def heard(truth, model_name, label):
    """Gives the places, and the seconds of audio that were decoded."""
    draft, known = truth.draft, terms.of([truth.materials], "en")
    doubt = error_model.describe(describing.words_of(draft, "en")).prior_errors()
    wanted = list(seeking.stretches(draft, doubt, known, "en"))

    def steps():
        return seeking.steps(model.load(model_name, "cpu"), listening.audio_of(truth.audio), draft, wanted, "en", [])

    done = listening.cached(f"hotwords-{Path(model_name).name}-{label}-{draft.name}", steps)
    return seeking.heard(draft, known, done), sum(draft.end[end - 1] - draft.start[first] for first, end, _ in wanted)


def removed(truths, places):
    """Without the pass, and with it."""
    with Trial(truths, 60).staged(0, 60) as (stage, _):
        stage.run_jobs()
        before = stage.score()
        give(stage, places)
        return before, stage.score()


def give(stage, places):
    for recording in list(recordings.every(stage.context, stage.project_id)):
        with stage.context.locked(stage.project_id) as (session, project):
            results.take_heard(session, project, recording.id, places[recording.name], stage.now)
    stage.run_jobs()


def with_a_worker(truths, places, seeds=3):
    """The audiobooks' row of `adapting.with_a_worker`, with the pass too."""
    references = adapting.given(truths, lambda truth: truth.materials, ["audiobooks-tiny"])
    for habit, trial in yields.trials("audiobooks").items():
        ours = 0
        for seed in range(seeds):
            with replace(trial, references=references).staged(seed, trial.budget_seconds) as (stage, newcomers):
                give(stage, places)
                stage.play(stage.run_jobs, newcomers)
                ours += stage.curve[-1][1] / seeds
        theirs = yields.removed(trial, "paper", seeds)
        print(f"  with a second draft and a worker, {habit}: {ours:.0f}, {ours / theirs:.2f}x the paper", flush=True)


if __name__ == "__main__":
    threadpool_limits(1)
    chapters = corpus.references("audiobooks", corpus.TUNING if "tuning" in sys.argv[2:] else corpus.HELD_OUT)
    errors, seconds = sum(truth.draft_errors for truth in chapters), sum(truth.draft.end[-1] for truth in chapters)
    for label, own in (("own", True), ("others", False)):
        truths = adapting.given(chapters, lambda truth, own=own: corpus.chapter_glossary(truth, chapters, own=own))
        found = {truth.draft.name: heard(truth, sys.argv[1], label) for truth in truths}
        decoded = sum(length for _, length in found.values())
        places = {name: heard_at for name, (heard_at, _) in found.items()}
        without, with_pass = removed(truths, places)
        print(
            f"{label} glossary, {errors} errors: {without / errors:.1%} removed without the pass, and "
            f"{with_pass / errors:.1%} with it, decoding {decoded / seconds:.0%} of the audio",
            flush=True,
        )
        if own and "tuning" not in sys.argv[2:]:
            with_a_worker(truths, places)
