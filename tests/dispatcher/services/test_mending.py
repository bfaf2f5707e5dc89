"""Gaps, loops and invented endings, from import to the finished transcript."""

from dataclasses import replace

import numpy as np
import pytest

from dispatcher.services import answers, batches, corrections, deciding, exports, managing, records
from dispatcher.simulation import damage
from dispatcher.simulation.people import CAREFUL, IDLE, PERFECT
from dispatcher.simulation.reference import Reference
from dispatcher.store.tables import Standing
from dispatcher.transcripts import normalising, reading
from tests import damaged
from tests.cast import audit, one_database
from tests.staged import StagedProject, typist


def with_gap():
    return damage.with_gap(damaged.lecture(), 40, 75)


def with_loop():
    return damage.with_loop(damaged.lecture(), 60, 86, 5)


def errors_between(project, start, end):
    words = project.transcript()
    middle = (words.start + words.end) / 2
    typed = " ".join(np.array(words.words)[(middle >= start) & (middle < end)])
    return normalising.errors_between(typed, " ".join(damaged.lecture().heard(start, end)))


def first_batch(project):
    worker = project.join(None)
    return worker, [shown.segment for shown in batches.lease(project.context, worker).segments]


@pytest.mark.parametrize(
    ("name", "book", "span"), [("long-gap", "4446-2271", (40, 75)), ("loop", "1995-1826", (60, 86))]
)
@one_database
def test_a_reported_gap_or_loop_is_handed_out_first(context, shared_data, name, book, span):
    [draft] = reading.read((shared_data / "reports" / f"{name}.json").read_bytes(), name)
    _, segments = first_batch(StagedProject(context, Reference.of(draft, "", shared_data / f"audiobooks/{book}.opus")))
    gross = [segment for segment in segments if segment.reason == "gross_error"]
    assert segments[: len(gross)] == gross
    assert sum(max(min(s.end, span[1]) - max(s.start, span[0]), 0) for s in gross) > 0.9 * (span[1] - span[0])


@pytest.mark.parametrize("check_all", [False, True])
@pytest.mark.parametrize(("truth", "span"), [(with_gap, (40, 75)), (with_loop, (60, 86))], ids=["gap", "loop"])
@one_database
def test_a_newcomer_mends_it_within_a_modest_budget(context, truth, span, check_all):
    project = StagedProject(context, truth(), budget=550)
    managing.update(context, project.recording(), check_all=check_all)
    project.run_jobs()
    before, estimate = errors_between(project, *span), project.recording().error_rate
    assert estimate == pytest.approx(project.errors() / len(damaged.lecture().words), rel=0.35)
    project.hire(PERFECT)
    assert errors_between(project, *span) <= 0.05 * before
    assert project.recording().error_rate < estimate / 2
    assert not project.unresolved("missing_words") and not project.unresolved("loop")
    audit(context, project.project_id)


def test_a_retyped_part_of_a_loop_is_one_change(context):
    project = StagedProject(context, with_loop())
    worker, [segment, *_] = first_batch(project)
    said = " ".join(with_loop().heard(segment.start, segment.end))
    answers.submit(project.context, worker, segment.id, said, 30)
    [change] = corrections.proposals(context, project.recording())
    assert (change.text, change.status) == (said, "applied")


def test_the_words_of_a_gap_lie_where_they_are_spoken_behind_an_intro(context, tmp_path):
    project = StagedProject(context, damaged.late(with_gap(), 15, np.random.default_rng(0), tmp_path))
    project.hire(PERFECT)
    assert project.project().outcome == "finished"
    for start in range(40, 75, 5):
        assert errors_between(project, start, start + 5) <= 4
    assert errors_between(project, 38, 77) <= 2


def test_two_people_share_a_gap_without_hearing_any_of_it_twice(context):
    project = StagedProject(context, with_gap(), batch_seconds=40)
    (_, mine), (_, theirs) = first_batch(project), first_batch(project)
    spans = sorted((s.start, s.end) for s in (*mine, *theirs) if s.reason == "gross_error")
    assert theirs[0].reason == "gross_error"
    assert np.diff(np.ravel(spans)).min() >= 0
    audit(context, project.project_id)


def test_the_work_is_not_finished_while_speech_has_no_words(context):
    project = StagedProject(context, with_gap())
    worker = project.join(None)
    while isinstance(offer := batches.lease(project.context, worker), batches.Work):
        for segment in (shown.segment for shown in offer.segments):
            heard = " ".join(with_gap().heard(segment.start, segment.end))
            project.now += 5
            answers.submit(project.context, worker, segment.id, heard, 5, unclear=segment.reason == "gross_error")
        batches.give_back(project.context, worker, offer.batch.id)
        project.run_jobs()
    assert (offer, project.project().outcome) == (batches.Done("incomplete"), "incomplete")
    assert sum(item.end - item.start for item in project.unresolved("missing_words")) > 30
    project.hire(PERFECT)
    assert (project.project().outcome, project.unresolved("missing_words")) == ("finished", [])


@one_database
def test_a_gap_that_an_idle_worker_left_empty_goes_to_somebody_else(context):
    project = StagedProject(context, with_gap())
    project.hire(IDLE, batches=1)
    assert project.recording().error_rate > 0.15
    project.hire(CAREFUL)
    assert errors_between(project, 40, 75) < 20


def test_a_stopped_workers_rewrites_are_taken_back_and_bought_again(context):
    project = StagedProject(context, with_gap())
    records.set_standing(context, project.hire(PERFECT, batches=1), Standing.STOPPED)
    project.run_jobs()
    assert project.transcript().words == with_gap().draft.words
    project.hire(PERFECT)
    assert errors_between(project, 40, 75) <= 2


@pytest.mark.parametrize("planned_again", [False, True])
def test_a_withheld_part_of_a_gap_reaches_no_worker(context, planned_again):
    project = StagedProject(context, with_gap())
    managing.update(context, project.recording(), withheld=[(50, 60)])
    if planned_again:
        project.run_jobs()
    _, segments = first_batch(project)
    assert any(segment.reason == "gross_error" for segment in segments) == planned_again
    assert not any(segment.start < 60 and segment.end > 50 for segment in segments)


@pytest.mark.parametrize("seed", range(4))
@one_database
def test_an_invented_ending_is_removed(context, tmp_path, seed):
    project = StagedProject(
        context, damaged.ending(damaged.lecture(), 20, np.random.default_rng(seed), tmp_path), budget=200
    )
    project.hire(PERFECT)
    assert project.transcript().end[-1] <= damaged.lecture().draft.end[-1]


@one_database
def test_a_loop_is_mended_where_the_audio_is_elsewhere(context):
    project = StagedProject(context, replace(with_loop(), audio=None), budget=500)
    project.hire(PERFECT)
    assert errors_between(project, 60, 86) <= 3
    assert " ".join(with_loop().heard(65, 68)) in exports.of_recording(context, project.recording(), "txt")


@pytest.mark.parametrize("text", ["", "yes"])
@one_database
def test_speech_that_a_trusted_worker_skips_stays_open_and_no_target_is_met(context, text):
    project = StagedProject(context, with_gap(), target_error_rate=0.05)
    worker = project.join(person := typist(lambda shown, heard: text if not shown and len(heard) > 20 else heard))
    records.set_standing(context, worker, Standing.REINSTATED if text else Standing.TRUSTED)
    project.work(worker, person)
    assert project.project().outcome in (None, "incomplete")
    assert project.recording().error_rate > 0.1
    assert "yes" not in exports.of_recording(context, project.recording(), "jsonl")
    project.hire(PERFECT)
    assert errors_between(project, 40, 75) <= 4


def test_a_gap_whose_words_the_requester_undoes_is_open_again(context):
    project = StagedProject(context, with_gap())
    project.hire(PERFECT)
    longest = max(corrections.proposals(context, project.recording()), key=lambda change: len(change.text))
    deciding.set_undone(context, project.recording(), longest.id, True)
    project.run_jobs()
    assert project.project().outcome != "finished"
    assert project.unresolved("missing_words")
