"""The job that adapts a project: a language model, machine changes, and hints for the error model."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from dispatcher.adaptation import carrying, caution, language, matching, proposing, voting
from dispatcher.adaptation.guesses import Judged
from dispatcher.adaptation.language import Swap
from dispatcher.adaptation.scene import Scene
from dispatcher.errors import NotFound
from dispatcher.services import change_sets, checked, drafts, jobs, learning, plan_store, records
from dispatcher.services.access import existing
from dispatcher.services.adapting import confirmed, results, sources
from dispatcher.services.change_sets import ChangeSet
from dispatcher.services.context import Context
from dispatcher.store.tables import Adaptation, ChangeRow, FurtherDraft, JobKind, Project, Recording
from dispatcher.transcripts import redacting
from dispatcher.transcripts.changes import Source
from dispatcher.transcripts.transcript import Transcript

# A large archive is adapted in turns, so that imports on the same queue get theirs.
TURN_SECONDS = 20.0


@dataclass
class Knowledge:
    """All that is known of a project now."""

    context: Context
    project: Project
    recordings: Sequence[Recording]
    sources: Mapping[str, sources.Sources]
    change_set: ChangeSet

    def __post_init__(self) -> None:
        by_worker = records.in_force(self.project, list(self.change_set.workers.values()))
        weighed = change_sets.weigh(self.project, self.change_set, by_worker)
        self.weighed = {r.id: weighed.get(r.id, []) for r in self.recordings}
        self.heard = {
            r.id: checked.of(r, self.change_set, by_worker, self.weighed[r.id]).words for r in self.recordings
        }

    @cached_property
    def scenes(self) -> dict[str, Scene]:
        """Without their terms and further drafts."""
        with self.context.read() as session:
            own = {r.id: drafts.load(session, r.id) for r in self.recordings}
            models = language.adapted({r.id: self._texts(session, r, own[r.id]) for r in self.recordings})
            return {
                r.id: Scene(own[r.id], learning.described(session, r).prior_errors(), models[r.id])
                for r in self.recordings
            }

    def _texts(self, session: Session, recording: Recording, draft: Transcript) -> language.Texts:
        key, spoken = recording.id, recording.language
        materials = [sources.read_materials(session, ids, spoken).ngrams for ids in self.sources[key][:2]]
        text = language.read(confirmed.passages(draft, self.heard[key], self.weighed[key]), spoken)
        return language.Texts(spoken, materials, text)


def adapt(context: Context, project_id: str, _version: int) -> None:
    with context.read() as session:
        seen = existing(session, Project, project_id)
        recordings = learning.ready(session, seen)
        by_recording, stale = sources.survey(session, seen, recordings)
        change_set = change_sets.load(session, Recording.project_id == project_id)
    known = Knowledge(context, seen, recordings, by_recording, change_set)
    deadline = time.monotonic() + TURN_SECONDS
    for number, recording in enumerate(r for r in recordings if r.id in stale):
        if context.stopping or (number and time.monotonic() > deadline):
            with context.locked(project_id) as (session, project):
                jobs.ask(session, project, JobKind.ADAPT, [project_id], context.clock())
            return
        # One that is deleted meanwhile must not stop the rest.
        with suppress(NotFound):
            _adapt_recording(known, recording)
    carried, fluency = _carried(known), list(_fluency(known))
    with context.locked(project_id) as (session, project):
        still_there = select(Recording.id).where(Recording.project_id == project_id, Recording.first_slot < seen.slots)
        changed = [
            results.replace_changes(session, key, [Source.CARRIED], carried[key])
            for key in carried.keys() & set(session.scalars(still_there))
        ]
        session.execute(update(ChangeRow), fluency)
        session.execute(update(Adaptation).where(Adaptation.recording_id.in_(still_there)).values(answers=seen.answers))
        if stale or any(changed):
            jobs.replan_project(session, project, context.clock())


def _adapt_recording(known: Knowledge, recording: Recording) -> None:
    context, own, bare = known.context, known.sources[recording.id], known.scenes[recording.id]
    with context.read() as session:
        terms, others = sources.terms_for(session, own, recording.language), sources.read_drafts(session, own.drafts)
        described = learning.described(session, recording)
    ballots = voting.ballots(bare.draft, bare.doubt, list(others.values()))
    voters = [key for key, other in others.items() if any(ballot.other is other for ballot in ballots)]
    scene = Scene(bare.draft, bare.doubt, bare.model, terms, ballots)
    judged = proposing.propose(scene, matching.of_heard(scene, own.heard))
    judged = caution.keeping_secret(scene, judged, redacting.hidden_words(recording.withheld, scene.draft))
    places = matching.terms_said(scene, judged)
    arrays = plan_store.packed(
        hints=proposing.hints(scene, judged, described).astype(np.float16),
        term_words=np.array([word for word, _ in places], np.int64),
        terms=np.array([term for _, term in places], str),
    )
    new = results.as_changes(recording, scene.draft, judged + proposing.respaced(scene), context.clock())
    with context.locked(recording.project_id) as (session, _):
        if existing(session, Recording, recording.id).draft_version != recording.draft_version:
            return
        row = results.adaptation(session, recording.id)
        row.basis, row.arrays = own.basis, arrays
        read = update(FurtherDraft).where(FurtherDraft.id.in_(others))
        session.execute(read.values(has_vote=FurtherDraft.id.in_(voters)))
        results.replace_changes(session, recording.id, [Source.GLOSSARY, Source.DRAFTS], new)


def _carried(known: Knowledge) -> dict[str, list[ChangeRow]]:
    """For each recording that has any, or had."""
    judged: dict[str, list[Judged]] = {
        key: [] for key, weighed in known.weighed.items() if any(change.source == Source.CARRIED for change in weighed)
    }
    by_id = {recording.id: recording for recording in known.recordings}
    corrections = [
        correction
        for key, weighed in known.weighed.items()
        for correction in (confirmed.corrections(by_id[key], known.scenes[key].draft, weighed) if weighed else ())
    ]
    if corrections:
        judged |= carrying.propose(known.scenes, known.heard, corrections)
    now = known.context.clock()
    return {key: results.as_changes(by_id[key], known.scenes[key].draft, own, now) for key, own in judged.items()}


def _fluency(known: Knowledge) -> Iterator[dict[str, float]]:
    """For workers' changes that have none yet."""
    for key, weighed in known.weighed.items():
        new = [change for change in weighed if change.source == Source.WORKER and change.fluency is None]
        if new:
            scene = known.scenes[key]
            swaps = [Swap.of(scene.draft.words, c.first_slot // 2, c.end_slot // 2, c.text) for c in new]
            for change, value in zip(new, scene.model.fluency(swaps).tolist(), strict=True):
                yield {"id": change.id, "fluency": value}
