"""The demo's two projects: one for a visitor to work on, and one that a simulated crowd has finished."""

from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dispatcher.services import access, corrections, projects, recordings, running
from dispatcher.services.context import Context
from dispatcher.simulation import people
from dispatcher.simulation.reference import Reference
from dispatcher.simulation.stage import Stage
from dispatcher.store.tables import Project, Recording

SAMPLE = Path(__file__).parent / "sample"
VISITOR_BUDGET_SECONDS = 600
CROWD_BUDGET_SECONDS = 420
CROWD_BATCH_SECONDS = 20
CROWD_SIZE = 3


class Showcase(NamedTuple):
    to_try: Project
    finished: Project
    errors_before: int
    errors_after: int


def set_up(context: Context) -> Showcase:
    finished, recording = _project(
        context, "Simulated crowd (no real people)", CROWD_BUDGET_SECONDS, batch_seconds=CROWD_BATCH_SECONDS
    )
    draft = corrections.draft_of(context, recording)
    truth = Reference.of(draft, (SAMPLE / "lecture.ref.txt").read_text(encoding="utf-8"))
    random = np.random.default_rng(0)
    # It begins in the past, so that it has ended by now.
    stage = Stage(context, finished.id, {draft.name: truth}, random, now=context.clock() - 2 * CROWD_BUDGET_SECONDS)
    arrivals = people.arrivals("perfect", "editing", 0.05, random)
    for person in islice(arrivals, CROWD_SIZE):
        stage.join(person)
    stage.play(stage.run_jobs, arrivals)
    stage.run_jobs()
    to_try, _ = _project(context, "Try it yourself", VISITOR_BUDGET_SECONDS, quality_checks=False)
    return Showcase(
        to_try, stage.project(), truth.errors(draft), truth.errors(corrections.transcript(context, recording))
    )


def _project(context: Context, name: str, budget_seconds: float, **settings: Any) -> tuple[Project, Recording]:
    project = projects.create(context, access.admin(context), name, budget_seconds, **settings)
    with (SAMPLE / "lecture.json").open("rb") as draft, (SAMPLE / "lecture.opus").open("rb") as audio:
        uploads = recordings.Upload("lecture.json", draft), recordings.Upload("lecture.opus", audio)
        [recording] = recordings.add(context, project.id, *uploads)
    running.run_pending(context, project.id)
    return project, recording
