"""What hearing the audio again with hotwords adds to a glossary, with nobody paid.

python -m tests.bench.hotwords MODEL [tuning]
"""

import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from dispatcher.adaptation import terms
from dispatcher.adaptation.recogniser import model, seeking
from dispatcher.planning import error_model
from dispatcher.services import describing, recordings
from dispatcher.services.adapting import results
from dispatcher.simulation.comparison import Trial
from tests import corpus
from tests.bench import adapting, listening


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
        for recording in list(recordings.every(stage.context, stage.project_id)):
            with stage.context.locked(stage.project_id) as (session, project):
                results.take_heard(session, project, recording.id, places[recording.name], stage.now)
        stage.run_jobs()
        return before, stage.score()


if __name__ == "__main__":
    threadpool_limits(1)
    chapters = corpus.references("audiobooks", corpus.TUNING if "tuning" in sys.argv[2:] else corpus.HELD_OUT)
    errors, seconds = sum(truth.draft_errors for truth in chapters), sum(truth.draft.end[-1] for truth in chapters)
    for label, own in (("own", True), ("others", False)):
        truths = adapting.given(chapters, lambda truth, own=own: corpus.chapter_glossary(truth, chapters, own=own))
        found = {truth.draft.name: heard(truth, sys.argv[1], label) for truth in truths}
        decoded = sum(length for _, length in found.values())
        without, with_pass = removed(truths, {name: places for name, (places, _) in found.items()})
        print(
            f"{label} glossary, {errors} errors: {without / errors:.1%} removed without the pass, and "
            f"{with_pass / errors:.1%} with it, decoding {decoded / seconds:.0%} of the audio",
            flush=True,
        )
