"""The promises about money and slots, on both databases."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dispatcher.errors import NotFound
from dispatcher.services import answers, batches, claims, projects, replanning, running
from dispatcher.services.batches import Done, Wait, Work
from dispatcher.store.tables import ProjectState
from tests.cast import audit, fresh, joined, ready_project, work_batch


def answer(context, worker, offer, index, seconds, text="said"):
    return answers.submit(context, worker, offer.segments[index].segment.id, text, seconds)


def money(context, project):
    project = audit(context, project.id)
    return project.spent_seconds, project.reserved_seconds


def test_concurrent_workers_spend_a_tight_budget_and_no_more(context):
    project = ready_project(context, budget=1500, words=2000, count=2)

    def work(number):
        worker, random = joined(context, project, f"worker-{number}"), np.random.default_rng(number)
        for _ in range(5000):
            # Some take ten times the prior, and overrun their reservations.
            offer = work_batch(context, worker, lambda _: random.uniform(1, 12 if number % 2 else 100))
            now = fresh(context, project)
            assert now.spent_ms + now.reserved_ms <= 1_500_000
            if isinstance(offer, Done):
                return offer.reason
            running.run_pending(context, project.id)
        return "never told to stop"

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(8))) == {"budget_spent"}
    spent, reserved = money(context, project)
    assert (spent >= 0.97 * 1500, reserved) == (True, 0)


def test_one_worker_asking_many_times_at_once_gets_one_batch_and_is_paid_once(context):
    project = ready_project(context)
    worker = joined(context, project)
    with ThreadPoolExecutor(6) as pool:
        offers = list(pool.map(lambda _: batches.lease(context, worker), range(6)))
        list(pool.map(lambda offer: answer(context, worker, offer, 0, 9), offers))
    assert len({offer.batch.id for offer in offers}) == 1
    assert money(context, project) == (9, 201)
    assert fresh(context, worker).answers == 1


def test_a_large_budget_buys_every_word_once_and_then_finishes(context):
    project = ready_project(context, budget=100_000, words=300, count=2)
    crowd, last = [joined(context, project, name) for name in "ab"], None
    for turn in range(100):
        if isinstance(last := work_batch(context, crowd[turn % 2]), Done):
            break
        running.run_pending(context, project.id)
    assert last == Done("finished")
    with context.read() as session:
        taken = claims.taken(session, audit(context, project.id))
    assert taken.reshape(2, -1)[:, 1::2].all()


def test_a_batch_never_costs_more_than_its_reservation(context):
    project = ready_project(context)
    worker = joined(context, project)
    offer = batches.lease(context, worker)
    assert (offer.batch.seconds, money(context, project)) == (150, (0, 210))
    answer(context, worker, offer, 0, 5000)
    assert money(context, project) == (210, 0)


def test_by_default_pay_stops_at_the_time_the_server_saw_pass(context):
    project = ready_project(context, trust_reported_time=False)
    worker = joined(context, project)
    offer = batches.lease(context, worker)
    context.clock.now += 10
    answer(context, worker, offer, 0, 100)
    assert money(context, project) == (10, 200)
    context.clock.now += 5
    batches.give_back(context, worker, offer.batch.id)
    context.clock.now += 500
    batches.give_back(context, worker, offer.batch.id)
    answer(context, worker, offer, 0, 100)
    assert money(context, project) == (15, 0)


@pytest.mark.parametrize("ending", ["returned", "expired"])
def test_a_late_revision_is_kept_and_paid_and_no_repeat_undoes_it(context, ending):
    project = ready_project(context, trust_reported_time=False)
    worker = joined(context, project)
    offer = batches.lease(context, worker)
    context.clock.now += 20
    answer(context, worker, offer, 0, 20, "first")
    if ending == "returned":
        batches.give_back(context, worker, offer.batch.id)
    context.clock.now += 3600
    running.sweep(context)

    for _ in range(2):
        assert answer(context, worker, offer, 0, 53, "revised").state == ending
        answer(context, worker, offer, 1, 10, "late")
        answer(context, worker, offer, 0, 20, "first")
    audit(context, project.id, {offer.segments[0].segment.id: "revised", offer.segments[1].segment.id: "late"})
    assert money(context, project) == (63, 0)
    assert fresh(context, worker).answers == 2


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda context, key: projects.set_state(context, key, ProjectState.PAUSED), "paused"),
        (lambda context, key: projects.set_state(context, key, ProjectState.CLOSED), "closed"),
        (lambda context, key: projects.update(context, key, budget_seconds=1), "budget_spent"),
    ],
)
def test_pausing_closing_and_cutting_honour_an_open_batch(context, act, reason):
    project = ready_project(context)
    worker = joined(context, project)
    offer = batches.lease(context, worker)
    assert act(context, project.id).budget_seconds >= 210
    assert batches.lease(context, worker).batch.id == offer.batch.id
    answer(context, worker, offer, 0, 80)
    assert batches.give_back(context, worker, offer.batch.id).paid_seconds == 80
    assert batches.lease(context, worker) == Done(reason)


def test_an_untouched_lease_expires_before_one_that_is_being_worked_on(context):
    project = ready_project(context)
    busy, absent = joined(context, project, "busy"), joined(context, project, "absent")
    offer, lost = batches.lease(context, busy), batches.lease(context, absent)
    answer(context, busy, offer, 0, 10)
    context.clock.now += 300
    running.sweep(context)
    assert money(context, project) == (10, 200)
    again = batches.lease(context, joined(context, project, "newcomer"))
    assert {s.segment.text for s in again.segments} & {s.segment.text for s in lost.segments}


def test_a_worker_who_comes_back_late_gets_a_new_batch_without_waiting_for_the_sweep(context):
    project = ready_project(context)
    worker = joined(context, project)
    old = batches.lease(context, worker)
    context.clock.now += 3600
    assert batches.lease(context, worker).batch.id != old.batch.id
    assert money(context, project) == (0, 210)


def test_a_late_answer_is_kept_and_paid_from_what_is_not_reserved(context):
    project = ready_project(context, budget=100)
    late, other = joined(context, project, "late"), joined(context, project, "other")
    offer = batches.lease(context, late)
    context.clock.now += 3600
    running.sweep(context)
    assert batches.lease(context, other).batch.reserved_seconds == 85
    assert answer(context, late, offer, 0, 40).paid_seconds == 15
    assert fresh(context, late).answers == 1
    now = fresh(context, project)
    assert (now.spent_seconds, now.reserved_seconds) == (15, 85)


def test_slots_that_were_answered_late_are_not_bought_again(context):
    project = ready_project(context)
    worker = joined(context, project)
    offer = batches.lease(context, worker)
    context.clock.now += 3600
    running.sweep(context)
    answer(context, worker, offer, 0, 10)
    batches.lease(context, joined(context, project, "other"))
    assert money(context, project) == (10, 210)


def test_workers_wait_only_while_others_hold_the_budget(context):
    project = ready_project(context, budget=100)
    first, second = joined(context, project, "first"), joined(context, project, "second")
    offer = batches.lease(context, first)
    assert isinstance(batches.lease(context, second), Wait)
    answer(context, first, offer, 0, 10)
    batches.give_back(context, first, offer.batch.id)
    offer = batches.lease(context, second)
    answer(context, second, offer, 0, 500)
    batches.give_back(context, second, offer.batch.id)
    assert batches.lease(context, first) == Done("budget_spent")


def test_batches_come_from_finished_plans_while_no_job_runs(context, monkeypatch):
    project = ready_project(context, budget=200_000, words=30_000, batch_seconds=15)
    first = joined(context, project, "first")
    work_batch(context, first)
    running.run_pending(context, project.id)
    monkeypatch.setattr(replanning, "plans", None)
    monkeypatch.setattr(replanning, "cost_model", None)
    for number in range(200):
        assert isinstance(batches.lease(context, joined(context, project, f"other-{number}")), Work)
    assert isinstance(work_batch(context, first), Work)
    audit(context, project.id)


def test_a_worker_cannot_touch_another_workers_batch(context):
    project = ready_project(context)
    offer, outsider = batches.lease(context, joined(context, project)), joined(context, project, "outsider")
    with pytest.raises(NotFound):
        answer(context, outsider, offer, 0, 5)
    with pytest.raises(NotFound):
        batches.give_back(context, outsider, offer.batch.id)


def test_a_crowd_gets_short_batches_until_it_has_done_as_much_as_it_holds(context):
    project = ready_project(context, budget=10**5, words=20_000)
    crowd = [joined(context, project, f"worker {number}") for number in range(50)]
    first = [batches.lease(context, worker).batch.seconds for worker in crowd]
    assert first[:8] == [150] * 8
    assert first == sorted(first, reverse=True)
    assert first[-1] == 50

    for worker in crowd * 2:
        work_batch(context, worker, lambda _: 50)
        last = batches.lease(context, worker).batch.seconds
    assert last > 120


def test_a_worker_who_is_kept_waiting_asks_less_often_and_all_of_the_wait_counts(context):
    project = ready_project(context, budget=100)
    batches.lease(context, joined(context, project, "first"))
    worker, pauses = joined(context, project, "second"), []
    for _ in range(5):
        pauses.append(batches.lease(context, worker).retry_after)
        context.clock.now += pauses[-1]
    assert pauses == [5, 5, 10, 12, 12]
    assert fresh(context, worker).waited_ms == 1000 * sum(pauses[:-1])
