from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import update

from dispatcher.planning.pieces import SEGMENT
from dispatcher.services import batches, crowd, describing, jobs, offers, plan_store, projects, recordings, running
from dispatcher.services.context import JobRef
from dispatcher.store.tables import Job, JobKind, Plan
from tests.cast import ctm, fresh, joined, ready_project, upload, work_batch


def test_a_job_is_sent_after_its_commit_and_once_while_it_is_pending(context):
    project = ready_project(context)
    worker, sent = joined(context, project), []
    context.nudge = lambda job: sent.append((job, jobs.pending_of(context, project.id)))
    work_batch(context, worker)
    work_batch(context, worker)
    job = JobRef(JobKind.PLAN_WORKER, worker.id)
    assert all(sent_job in committed for sent_job, committed in sent)
    assert [sent_job for sent_job, _ in sent].count(job) == 1
    assert [running.run(context, job), running.run(context, job)] == [True, False]
    totals = crowd.totals(context, fresh(context, worker))
    assert totals.answers_in_plan == totals.worker.answers > 0


def test_a_job_that_is_asked_for_while_it_runs_is_sent_again(context, monkeypatch):
    project, sent = ready_project(context), []
    projects.update(context, project.id, budget_seconds=100)
    job, context.nudge = JobRef(JobKind.PLAN_PROJECT, project.id), sent.append

    def meanwhile(*_):
        projects.update(context, project.id, budget_seconds=200)
        assert not running.run(context, job)

    monkeypatch.setitem(running.HANDLERS, job.kind, meanwhile)
    assert running.run(context, job)
    assert sent == jobs.pending_of(context, project.id) == [job]


def test_an_older_plan_never_replaces_a_newer_one(context):
    project = ready_project(context)
    for version, size in [(8, 2), (7, 5)]:
        arrays = plan_store.packed(segments=np.zeros(size, SEGMENT))
        saved = plan_store.save(context, project.id, "owner", version, arrays=arrays, generation=0, claims_version=0)
        assert saved == (version == 8)
    with context.read() as session:
        assert len(plan_store.arrays_of(session, session.get(Plan, "owner"))["segments"]) == 2


def test_a_job_that_keeps_failing_is_retried_and_then_reported(context, monkeypatch):
    project, sent = ready_project(context, count=0), []
    [recording] = recordings.add(context, project.id, upload("talk.ctm", ctm()))
    monkeypatch.setitem(running.HANDLERS, JobKind.IMPORT, lambda *_: 1 / 0)
    context.nudge = sent.append
    for attempt in range(running.MAX_ATTEMPTS):
        context.clock.now += 3600
        running.sweep(context)
        assert len(sent) == attempt + 1
        with pytest.raises(ZeroDivisionError):
            running.run(context, sent[-1])
    context.clock.now += 3600
    running.sweep(context)
    assert (fresh(context, recording).state, jobs.pending_of(context, project.id)) == ("failed", [])


def test_a_new_recording_reaches_workers_who_already_have_a_plan(context):
    project = ready_project(context, words=5000)
    present, away = joined(context, project, "present"), joined(context, project, "away")
    work_batch(context, away)
    context.clock.now += 3600
    work_batch(context, present)
    running.run_pending(context, project.id)
    hopeless = "".join(f"hopeless A {i * 0.3:.1f} 0.3 w{i} {i % 2 / 10}\n" for i in range(1500))
    recordings.add(context, project.id, upload("hopeless.ctm", hopeless.encode()))
    running.run_pending(context, project.id)
    for worker in (present, away):
        assert "hopeless" in {shown.recording.name for shown in batches.lease(context, worker).segments}


def test_a_slow_starter_soon_gets_longer_segments_than_a_slow_typist(context):
    project = ready_project(context, budget=7200, words=20_000)
    habits = {
        joined(context, project, "slow starter"): lambda s: 14 + 0.4 * (s.end_word - s.first_word),
        joined(context, project, "slow typist"): lambda s: 1 + 3.5 * (s.end_word - s.first_word),
    }
    for _ in range(3):
        for worker, seconds in habits.items():
            work_batch(context, worker, seconds)
            running.run_pending(context, project.id)
    starter, typist = (
        np.mean([len(shown.segment.text.split()) for shown in batches.lease(context, worker).segments])
        for worker in habits
    )
    assert starter > 2 * typist


def test_a_plan_that_arrives_just_after_an_empty_offer_does_not_end_the_work(context, monkeypatch):
    project = ready_project(context)
    worker, choose = joined(context, project), offers.choose
    with context.locked(project.id) as (session, locked):
        jobs.ask(session, locked, JobKind.PLAN_WORKER, [worker.id], context.clock())
    offered = []

    def too_early(session, *arguments):
        offered.append(replace(choose(session, *arguments), segments=[], spans=[]))
        if len(offered) == 2:
            # As its runner would, which needs no lock on the project for that.
            session.execute(update(Job).values(due_at=None))
        return offered[-1]

    monkeypatch.setattr(offers, "choose", too_early)
    assert batches.lease(context, worker).status == "wait"


def test_a_workers_plan_does_not_cut_the_project_up_again_during_an_import(context, monkeypatch):
    project = ready_project(context)
    worker = joined(context, project)
    work_batch(context, worker)
    running.run_pending(context, project.id)
    work_batch(context, worker)
    assert running.run(context, JobRef(JobKind.PLAN_WORKER, worker.id))
    [recording] = recordings.add(context, project.id, upload("new.ctm", ctm("new")))
    assert running.run(context, JobRef(JobKind.IMPORT, recording.id))

    work_batch(context, worker)
    monkeypatch.delattr(describing, "pieces_of")
    assert running.run(context, JobRef(JobKind.PLAN_WORKER, worker.id))
    totals = crowd.totals(context, fresh(context, worker))
    assert totals.answers_in_plan == totals.worker.answers
