"""Promise 7, with simulated people on the demo's real draft."""

from dataclasses import replace

import pytest

from dispatcher.services import answers, batches, corrections, deciding, exports, projects, records, reviewing
from dispatcher.simulation.people import IDLE, JUNK, PERFECT, Care
from dispatcher.store.tables import Standing
from tests import damaged
from tests.cast import audit, fresh
from tests.staged import StagedProject


def staged(context, **settings):
    return StagedProject(context, replace(damaged.lecture(), audio=None), **settings)


def test_a_lone_careful_worker_comes_to_be_trusted_and_is_asked_nothing_twice(context):
    lecture = staged(context)
    worker = lecture.hire(PERFECT)
    assert records.of(lecture.project(), worker).trusted
    assert records.checks_of(worker) >= 3
    assert lecture.errors() <= 1
    assert not reviewing.review_queue(context, lecture.project()).total


@pytest.mark.parametrize("care", [IDLE, JUNK], ids=["idle", "junk"])
def test_a_useless_worker_is_paid_and_stopped_and_their_segments_reopen(context, care):
    lecture = staged(context, batch_seconds=30)
    worker = lecture.hire(care)
    assert (worker.standing, batches.lease(lecture.context, worker)) == ("dismissed", batches.Done("stopped"))
    assert 0 < worker.paid_seconds == lecture.project().spent_seconds < 150
    assert lecture.project().poor_crowd
    assert corrections.transcript(context, lecture.recording()).words == damaged.lecture().draft.words
    assert exports.of_recording(context, lecture.recording(), "jsonl") == ""
    lecture.hire(PERFECT)
    assert lecture.errors() <= 1
    audit(context, lecture.project_id)


def test_a_planted_word_is_marked_as_doubtful_and_goes_no_further(context):
    lecture = staged(context)
    worker = lecture.join(None)
    offer = batches.lease(lecture.context, worker)
    planted = [shown for shown in offer.segments if shown.segment.planted_text]
    assert len(planted) == 3
    for shown, typed in zip(planted, ("{}", "{} too", "so {}!"), strict=True):
        word = shown.words[shown.segment.planted_word - shown.segment.context_first_word]
        assert (word.text, word.doubtful) == (shown.segment.planted_text, True)
        assert word.text in shown.segment.text
        answers.submit(lecture.context, worker, shown.segment.id, typed.format(shown.segment.text), 5)
    records.set_standing(context, worker, Standing.TRUSTED)
    proposed = " ".join(change.text for change in corrections.proposals(context, lecture.recording())).split()
    assert "too" in proposed
    assert not {shown.segment.planted_text for shown in planted} & set(proposed)


def test_without_quality_checks_every_answer_is_believed_and_nobody_is_tested(context):
    lecture = staged(context, budget=400, quality_checks=False)
    worker = lecture.hire(JUNK)
    assert (worker.standing, records.checks_of(worker)) == ("checked", 0)
    assert lecture.removed() < -50


def test_the_requester_can_stop_trust_and_reinstate(context):
    lecture = staged(context, batch_seconds=30)
    worker = lecture.hire(JUNK)
    held = reviewing.review_queue(context, lecture.project(), per_page=1000).items
    assert held
    assert {change.status for change in held} == {"held"}
    assert deciding.set_undone(context, lecture.recording(), held[0].id, False).status == "applied"
    assert reviewing.review_queue(context, lecture.project(), per_page=1000).items == held[1:]
    records.set_standing(context, worker, Standing.REINSTATED)
    lecture.run_jobs()
    offer = batches.lease(lecture.context, worker)
    assert isinstance(offer, batches.Work)
    batches.give_back(lecture.context, worker, offer.batch.id)
    assert fresh(context, worker).standing == "reinstated"
    records.set_standing(context, worker, Standing.TRUSTED)
    assert lecture.removed() < -10
    assert reviewing.review_queue(context, lecture.project()).total < len(held) / 2
    records.set_standing(context, worker, Standing.STOPPED)
    assert batches.lease(lecture.context, worker) == batches.Done("stopped")
    assert lecture.removed() >= -5


def test_an_open_change_goes_to_somebody_else_who_settles_it(context):
    lecture = staged(context)
    first = lecture.hire(Care("middling", 0.8, 0.1))
    queue, alone = reviewing.review_queue(context, lecture.project()), lecture.removed()
    assert queue.total
    assert batches.lease(lecture.context, first) == batches.Done("finished")
    second = lecture.join(None)
    offer = batches.lease(lecture.context, second)
    assert {shown.segment.reason for shown in offer.segments} == {"second_opinion"}
    assert all(
        s.segment.text == s.draft.text(s.segment.first_word, s.segment.end_word)
        or s.segment.planted_text
        or s.segment.applied
        for s in offer.segments
    )
    batches.give_back(lecture.context, second, offer.batch.id)
    lecture.hire(PERFECT)
    assert lecture.removed() > max(alone, 0.75 * damaged.lecture().draft_errors)
    assert sum(fresh(context, first).reviews) > 10


def test_spending_stops_at_the_target_error_rate(context):
    lecture = staged(context, target_error_rate=0.04, batch_seconds=15)
    assert lecture.project().error_rate > 0.04
    worker = lecture.hire(PERFECT)
    project, left = lecture.project(), lecture.errors()
    assert batches.lease(lecture.context, worker) == batches.Done("target_reached")
    assert project.error_rate_low <= left / len(damaged.lecture().draft) <= project.error_rate_high
    projects.update(context, project.id, target_error_rate=None)
    assert isinstance(batches.lease(lecture.context, worker), batches.Work)


def test_blank_context_and_a_planted_word_run_into_the_next_change_nothing(context):
    lecture = staged(context)
    worker = lecture.join(None)
    for shown in batches.lease(lecture.context, worker).segments:
        planted = shown.segment.planted_text
        text = shown.segment.text.replace(f"{planted} ", planted, 1) if planted else shown.segment.text
        answers.submit(lecture.context, worker, shown.segment.id, text, 5, before="", after=" ")
    records.set_standing(context, worker, Standing.TRUSTED)
    assert corrections.transcript(context, lecture.recording()).words == damaged.lecture().draft.words
