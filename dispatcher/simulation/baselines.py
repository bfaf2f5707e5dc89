"""The settings of the paper's section 5.3. Each writes its own plans; leasing and pay are Earmark's.

They keep the paper's utility (1 - confidence, and nothing for a pause) and its transcriber, who never goes
back. They share Earmark's segmenter and its Gaussian process.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from dispatcher.planning import cost_model, costs, plans
from dispatcher.planning.costs import PRIOR, Grid, Prior
from dispatcher.planning.pieces import MAX_WORDS, NO_SEGMENTS, Pieces, Segments, concatenate, running_total
from dispatcher.services import claims, describing, plan_store, replanning
from dispatcher.services.adapting import spellings
from dispatcher.simulation.people import Person
from dispatcher.simulation.stage import Planner, Stage
from dispatcher.store.tables import Answer, Worker
from dispatcher.transcripts.transcript import Transcript

BLOCK_WORDS = 10
UNKNOWN_DOUBT = 0.1
NAIVE_PRIOR = Prior(overhead_seconds=0.0)


@dataclass(frozen=True)
class Blocks:
    """Fixed blocks of ten words, with no cost model: b-Lin and b-Conf."""

    by_confidence: bool
    enrolment_share: float = 0.0

    def planner(self, stage: Stage, enrolment_seconds: float) -> Planner:
        pieces = _paper_pieces(stage)
        words_before = running_total(pieces.words)[:-1]
        words_in_run = words_before - np.maximum.accumulate(np.where(pieces.joins, 0, words_before))
        blocks = pieces.runs(np.diff(words_in_run // BLOCK_WORDS, prepend=0) > 0)
        blocks["predicted_seconds"] = costs.predict(PRIOR.grid(), blocks)
        if self.by_confidence:
            blocks = blocks[np.argsort(-blocks["expected_errors"], kind="stable")]
        _publish(stage, stage.project_id, 1, blocks)
        return lambda _worker: None


@dataclass(frozen=True)
class Segmented:
    """Optimised segments, in reading order: Prop, and each setting that leaves a part of it out."""

    replans: bool = True
    learns: bool = True
    prior: Prior = PRIOR
    enrolment_share: float = 0.0

    def planner(self, stage: Stage, enrolment_seconds: float) -> Planner:
        pieces, versions, planned = _paper_pieces(stage), count(1), set()
        _publish(stage, stage.project_id, 1, NO_SEGMENTS)
        grids = {
            worker.id: _enrol(stage, person, enrolment_seconds / len(stage.cast), self.prior)
            for worker, person in stage.cast.items()
        }

        def replan(worker: Worker) -> None:
            if worker.id in planned and not self.replans:
                return
            planned.add(worker.id)
            project = stage.project()
            with stage.context.read() as session:
                taken = claims.taken(session, project)
                if self.learns:
                    grids[worker.id] = cost_model.expected_seconds(
                        replanning.timings(session, Answer.worker_id == worker.id), self.prior.grid()
                    )
            position = np.flatnonzero(taken).max(initial=-1) + 1 if self.replans else 0
            ahead = pieces.where(pieces.first_slot >= position)
            segments = plans.plan(ahead, grids.get(worker.id, self.prior.grid()), project.free_ms / 1000)
            _publish(stage, worker.id, next(versions), np.sort(segments, order="first_slot"))

        return replan


def _publish(stage: Stage, owner_id: str, version: int, segments: Segments) -> None:
    project = stage.project()
    unscored = dict.fromkeys(
        ("prior", "doubt", "removable", "heard"), np.zeros(project.slots * (owner_id == project.id), "f2")
    )
    arrays = plan_store.packed(segments=segments, samples=NO_SEGMENTS, **unscored, **spellings.arrays([], {}))
    seen = {"generation": project.generation, "claims_version": project.claims_version}
    plan_store.save(stage.context, project.id, owner_id, version, arrays=arrays, **seen)


def _doubt(draft: Transcript) -> NDArray[np.float64]:
    return np.nan_to_num(1 - draft.confidence, nan=UNKNOWN_DOUBT)


def _paper_pieces(stage: Stage) -> Pieces:
    parts, first_slot = [], 0
    for truth in stage.references.values():
        errors = np.zeros(2 * len(truth.draft) + 1)
        errors[1::2] = _doubt(truth.draft)
        parts.append(describing.pieces_of(truth.draft).with_errors(errors).at_slot(first_slot))
        first_slot += len(errors)
    return concatenate(parts)


def _enrol(stage: Stage, person: Person, seconds: float, prior: Prior) -> Grid:
    """Time a person on random segments. As in the paper, this corrects nothing."""
    truths, rows = list(stage.references.values()), []
    while seconds > 0:
        truth = truths[stage.random.integers(len(truths))]
        draft = truth.draft
        first = int(stage.random.integers(len(draft)))
        end = min(len(draft), first + int(stage.random.integers(1, MAX_WORDS + 1)))
        start, stop = draft.start[first], draft.end[first:end].max()
        _, took = person.answer(draft.text(first, end), truth, start, stop, stage.random)
        rows.append((end - first, stop - start, _doubt(draft)[first:end].sum(), took))
        seconds -= took
    return cost_model.expected_seconds(cost_model.Timings(*np.reshape(rows, (-1, 4)).T), prior.grid())
