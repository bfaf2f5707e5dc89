"""Policies side by side: the same drafts, budget and people for each."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dispatcher.services import access, projects, recordings, running
from dispatcher.services.context import Context
from dispatcher.services.jobs import pending_of
from dispatcher.simulation import people
from dispatcher.simulation.baselines import NAIVE_PRIOR, Blocks, Segmented
from dispatcher.simulation.reference import Reference
from dispatcher.simulation.stage import Stage
from dispatcher.store.tables import JobKind

EARMARK, PAPER = "earmark", "paper"
POLICIES: dict[str, Blocks | Segmented | None] = {
    EARMARK: None,
    PAPER: Segmented(),
    "fixed-model": Segmented(learns=False),
    "naive-prior": Segmented(prior=NAIVE_PRIOR),
    "no-updates": Segmented(replans=False, learns=False),
    # The paper's best enrolment is 10 minutes of its 100.
    "enrolment": Segmented(replans=False, learns=False, enrolment_share=0.1),
    "confidence": Blocks(by_confidence=True),
    "linear": Blocks(by_confidence=False),
}


@dataclass(frozen=True)
class Trial:
    references: Sequence[Reference]
    budget_seconds: float
    workers: int = 1
    habit: str | None = None
    noise_variance: float = people.PAPER_NOISE_VARIANCE

    def run(self, policy: str, seed: int) -> list[tuple[float, int]]:
        """(seconds spent, errors removed) after each batch. The seed picks the people and the order."""
        baseline, random = POLICIES[policy], np.random.default_rng(seed)
        references = [self.references[index] for index in random.permutation(len(self.references))]
        crowd = people.crowd(self.workers, self.habit, self.noise_variance, random)
        enrolment_seconds = self.budget_seconds * (baseline.enrolment_share if baseline else 0)
        with tempfile.TemporaryDirectory() as folder:
            context = Context.open(Path(folder), durable=False)
            try:
                stage = _set_stage(context, references, self.budget_seconds - enrolment_seconds, random)
                cast = stage.join(crowd)
                stage.play(
                    cast, baseline.planner(stage, cast, enrolment_seconds) if baseline else stage.run_jobs
                )
            finally:
                context.database.close()
        return [(enrolment_seconds + seconds, removed) for seconds, removed in stage.curve]


def _set_stage(
    context: Context, references: Sequence[Reference], budget_seconds: float, random: np.random.Generator
) -> Stage:
    project = projects.create(
        context, access.admin(context), "simulation", budget_seconds, external_audio=True
    )
    stage = Stage(context, project.id, {truth.draft.name: truth for truth in references}, random)
    for truth in references:
        recordings.add_transcripts(stage.context, project.id, [truth.draft])
    for job in pending_of(context, project.id):
        if job.kind == JobKind.IMPORT:
            running.run(stage.context, job)
    return stage
