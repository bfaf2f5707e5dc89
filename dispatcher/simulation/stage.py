"""Simulated people working on a real project, through the real services, on a virtual clock."""

import heapq
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from dispatcher.services import answers, batches, corrections, crowd, recordings, running
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.simulation.people import Person
from dispatcher.simulation.reference import Reference
from dispatcher.store.tables import Project, Worker

Planner = Callable[[Worker], None]
"""Called when a worker arrives, returns a batch or is told to wait."""


@dataclass
class Stage:
    context: Context
    project_id: str
    references: Mapping[str, Reference]
    """By the recording's name."""
    random: np.random.Generator
    cast: dict[Worker, Person] = field(default_factory=dict)
    now: float = 0.0
    checkpoint_seconds: float = 0.0
    """Scoring is slow, so it is done only after so much more has been spent, and at the end."""
    curve: list[tuple[float, int]] = field(default_factory=lambda: [(0.0, 0)])
    """(seconds spent, errors removed)."""

    def __post_init__(self) -> None:
        self.context = replace(self.context, clock=lambda: self.now, random=self.random.spawn(1)[0], nudge=None)
        self._drafted = sum(truth.draft_errors for truth in self.references.values())

    def project(self) -> Project:
        with self.context.read() as session:
            return existing(session, Project, self.project_id)

    def run_jobs(self, _worker: Worker | None = None) -> None:
        """Earmark's own planner."""
        running.run_pending(self.context, self.project_id)

    def join(self, person: Person) -> Worker:
        worker, _ = crowd.join(self.context, self.project().join_code, f"simulated-{len(self.cast) + 1}")
        self.cast[worker] = person
        return worker

    def play(self, planner: Planner, newcomers: Iterator[Person]) -> None:
        """Let the cast work side by side until there is no more. A newcomer replaces each who leaves."""
        shifts = [self._seat(worker, planner, newcomers) for worker in self.cast]
        waking = [(self.now, index) for index in range(len(shifts))]
        while waking:
            self.now, index = heapq.heappop(waking)
            if (seconds := next(shifts[index], None)) is not None:
                heapq.heappush(waking, (self.now + seconds, index))
        self.score()

    def score(self) -> int:
        """The errors removed so far, net."""
        left = sum(
            self.references[recording.name].errors(corrections.transcript(self.context, recording))
            for recording in recordings.every(self.context, self.project_id)
        )
        self.curve.append((self.project().spent_seconds, self._drafted - left))
        return self._drafted - left

    def _seat(self, worker: Worker, planner: Planner, newcomers: Iterator[Person]) -> Iterator[float]:
        while (yield from self._shift(worker, self.cast[worker], planner)) and (person := next(newcomers, None)):
            worker = self.join(person)

    def _shift(self, worker: Worker, person: Person, planner: Planner) -> Generator[float, None, bool]:
        """One person's work. Yields the seconds that pass, and returns whether there is work for another."""
        idle = done = 0
        # A baseline leaves Earmark's jobs pending, so once its plan runs out it is told to wait for ever.
        while idle < 3:
            planner(worker)
            if done >= person.batches:
                return True
            offer = batches.lease(self.context, worker)
            if isinstance(offer, batches.Done):
                return offer.reason == "stopped"
            if isinstance(offer, batches.Wait):
                idle += not self.project().reserved_ms
                yield offer.retry_after
                continue
            idle, done, active_seconds = 0, done + 1, 0.0
            for shown in offer.segments:
                if active_seconds >= offer.batch.seconds:
                    break
                segment, truth = shown.segment, self.references[shown.recording.name]
                text, seconds = person.answer(segment.text, truth, segment.start, segment.end, self.random)
                active_seconds += seconds
                yield seconds
                answers.submit(self.context, worker, segment.id, text, seconds)
            batches.give_back(self.context, worker, offer.batch.id)
            if self.project().spent_seconds >= self.curve[-1][0] + self.checkpoint_seconds:
                self.score()
        return False
