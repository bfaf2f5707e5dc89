"""Policies side by side: the same drafts, budget and people for each."""

import io
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from dispatcher.services import access, further_drafts, materials, projects, recordings, running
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
    mix: str = "perfect"
    crowd: Sequence[people.Person] = ()
    """Particular people, in place of a mix."""
    checkpoints: int = 12

    def run(self, policy: str, seed: int) -> list[tuple[float, int]]:
        """(seconds spent, errors removed) at each checkpoint."""
        baseline = POLICIES[policy]
        enrolment_seconds = self.budget_seconds * (baseline.enrolment_share if baseline else 0)
        budget_seconds = self.budget_seconds - enrolment_seconds
        # The paper believes every answer.
        with self.staged(seed, budget_seconds, quality_checks=not baseline) as (stage, newcomers):
            stage.play(baseline.planner(stage, enrolment_seconds) if baseline else stage.run_jobs, newcomers)
        return [(enrolment_seconds + seconds, removed) for seconds, removed in stage.curve]

    @contextmanager
    def staged(
        self, seed: int, budget_seconds: float, **settings: Any
    ) -> Iterator[tuple[Stage, Iterator[people.Person]]]:
        """A project with its drafts imported and nothing planned. The seed picks the people and the order."""
        random = np.random.default_rng(seed)
        references = [self.references[index] for index in random.permutation(len(self.references))]
        arrivals = iter(self.crowd or people.arrivals(self.mix, self.habit, self.noise_variance, random.spawn(1)[0]))
        with tempfile.TemporaryDirectory() as folder:
            context = Context.open(Path(folder), durable=False)
            with closing(context.database):
                owner = access.admin(context)
                project = projects.create(context, owner, "simulation", budget_seconds, external_audio=True, **settings)
                stage = Stage(context, project.id, {truth.draft.name: truth for truth in references}, random)
                stage.checkpoint_seconds = self.budget_seconds / self.checkpoints
                _import(stage)
                for person in islice(arrivals, self.workers):
                    stage.join(person)
                yield stage, arrivals


def _import(stage: Stage) -> None:
    for truth in stage.references.values():
        with truth.audio.open("rb") if truth.audio else nullcontext() as stream:
            audio = recordings.Upload("audio", stream) if stream else None
            [recording] = recordings.add_transcripts(stage.context, stage.project_id, [truth.draft], audio)
        if truth.materials:
            text = recordings.Upload("materials.txt", io.BytesIO(truth.materials.encode()))
            materials.add(stage.context, stage.project_id, text, recording.id)
        for other in truth.further_drafts:
            further_drafts.add_transcript(stage.context, recording, other, other.name)
    for job in pending_of(stage.context, stage.project_id):
        if job.kind == JobKind.IMPORT:
            running.run(stage.context, job)
