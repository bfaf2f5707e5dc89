"""A project under default settings, with real drafts, that simulated people work on one after another."""

from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np

from dispatcher.services import access, corrections, projects, recordings, unresolved
from dispatcher.simulation.people import HABITS, PERFECT, Person
from dispatcher.simulation.stage import Stage
from tests.cast import fresh


class StagedProject(Stage):
    def __init__(self, context, *truths, budget=3000, **settings):
        settings = {"external_audio": not all(truth.audio for truth in truths)} | settings
        project = projects.create(context, access.admin(context), "p", budget, **settings)
        super().__init__(context, project.id, {}, np.random.default_rng(0))
        for truth in truths:
            self.add(truth)

    def add(self, truth):
        self.references[truth.draft.name] = truth
        with truth.audio.open("rb") if truth.audio else nullcontext() as stream:
            audio = recordings.Upload(truth.audio.name, stream) if stream else None
            recordings.add_transcripts(self.context, self.project_id, [truth.draft], audio)
        self.run_jobs()

    def hire(self, care=PERFECT, batches=float("inf"), person=None):
        """Have one person work alone, and give their row."""
        person = person or Person(HABITS["editing"], care=care, batches=batches)
        return self.work(self.join(person), person)

    def work(self, worker, person):
        for seconds in self._shift(worker, person, self.run_jobs):
            self.now += seconds
        self.run_jobs()
        return fresh(self.context, worker)

    def recording(self, name=None):
        """By default the first."""
        return next(row for row in recordings.every(self.context, self.project_id) if name in (None, row.name))

    def transcript(self, name=None):
        return corrections.transcript(self.context, self.recording(name))

    def errors(self, name=None):
        return self.references[self.recording(name).name].errors(self.transcript(name))

    def removed(self):
        return sum(truth.draft_errors - self.errors(name) for name, truth in self.references.items())

    def unresolved(self, kind):
        return [item for item in unresolved.every(self.context, self.project_id) if item.kind == kind]


@dataclass(frozen=True, eq=False)
class Typist(Person):
    """Types what `types` makes of the text that was shown and of the words that they heard."""

    types: object = None

    def answer(self, shown, truth, start, end, random):
        heard, seconds = super().answer(shown, truth, start, end, random)
        return self.types(shown, heard), seconds


def typist(types, **how):
    return Typist(HABITS["editing"], types=types, **how)


def named(truth, name):
    return replace(truth, draft=replace(truth.draft, name=name))
