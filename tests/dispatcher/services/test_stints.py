"""Stints, time outside batches, and the end of a project's work."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from dispatcher.errors import Conflict, Unauthorized
from dispatcher.services import (
    access,
    answers,
    batches,
    crowd,
    extra_time,
    joining,
    milestones,
    payments,
    places,
    projects,
    recordings,
    records,
    recruiting,
    running,
)
from dispatcher.services.batches import Done, Wait, Work
from dispatcher.store.tables import ProjectState, Standing
from tests.auditing import audit
from tests.cast import ctm, fresh, joined, ready_project, upload, work_batch


def on_platform(context, budget=3600, words=600, **settings):
    """A second is worth a cent, and a stint of 100 s pays 1.00."""
    project = ready_project(context, budget, words, hourly_rate="36", **settings)
    recruiting.connect(context, project.id, platform="other", stint_seconds=100)
    return project


def arrive(context, project, name="worker", secret="mine"):
    return crowd.join(context, project.join_code, name, secret)[0]


def owed(context, worker):
    balance = payments.of_worker(context, worker)
    return str(balance.base_owed), str(balance.bonus_owed)


def stint_of(context, worker):
    return crowd.totals(context, worker).stint


def spent_and_reserved(context, project):
    project = fresh(context, project)
    return project.spent_seconds, project.reserved_seconds


def test_work_draws_on_the_base_reward_first_and_the_rest_is_a_bonus(context):
    project = on_platform(context, batch_seconds=60)
    worker = arrive(context, project)
    assert spent_and_reserved(context, project) == (0, 160)
    assert work_batch(context, worker, lambda _: 70).batch.seconds == 60
    assert (spent_and_reserved(context, project), owed(context, worker)) == ((70, 90), ("0.00", "0.00"))
    assert work_batch(context, worker, lambda _: 45).batch.seconds == 30
    assert stint_of(context, worker).code is None
    assert batches.lease(context, worker) == Done("stint_over")
    assert (spent_and_reserved(context, project), owed(context, worker)) == ((115, 0), ("1.00", "0.15"))

    code = stint_of(context, worker).code
    assert batches.lease(context, arrive(context, project)) == Done("stint_over")
    assert stint_of(context, worker).code == code is not None


@pytest.mark.parametrize("reason", ["finished", "stopped", "closed", "kept_waiting"])
def test_somebody_who_is_given_no_more_still_gets_the_code_and_the_base_reward(context, reason):
    project = on_platform(context, words=10)
    worker = arrive(context, project)
    if reason == "stopped":
        records.set_standing(context, worker, Standing.STOPPED)
    elif reason != "finished":
        projects.set_state(context, project.id, ProjectState.CLOSED if reason == "closed" else ProjectState.PAUSED)
    while not isinstance(outcome := work_batch(context, worker, lambda _: 1), Done):
        context.clock.now += 15
        running.run_pending(context, project.id)
    assert (outcome.reason, owed(context, worker)) == (reason, ("1.00", "0.00"))
    assert stint_of(context, worker).code
    assert spent_and_reserved(context, project) == (100, 0)


def test_of_a_crowd_that_arrives_at_once_only_those_who_can_be_paid_get_in(context):
    project = on_platform(context, budget=500)
    assert recruiting.of_project(context, project).places_left == 3

    def try_to(number):
        try:
            return arrive(context, project, f"w{number}")
        except Conflict as refusal:
            assert refusal.field == "places"

    with ThreadPoolExecutor(8) as pool:
        admitted = list(filter(None, pool.map(try_to, range(8))))
    assert len(admitted) == crowd.listing(context, project.id).total == 3
    projects.update(context, project.id, budget_seconds=0)
    for worker in admitted:
        assert isinstance(work_batch(context, worker, lambda _: 500), Work)
    assert spent_and_reserved(context, project) == (480, 0)


def test_an_abandoned_stint_gives_back_its_money_and_its_place_but_owes_its_time(context):
    project = on_platform(context, max_workers=1)
    worker = arrive(context, project)
    offer = batches.lease(context, worker)
    answers.submit(context, worker, offer.segments[0].segment.id, "said", 20)
    with pytest.raises(Conflict, match="no place"):
        arrive(context, project, "second")
    context.clock.now += 1801
    running.sweep(context)
    assert batches.lease(context, worker) == Done("stint_abandoned")
    assert (spent_and_reserved(context, project), owed(context, worker)) == ((20, 0), ("0.00", "0.20"))
    assert stint_of(context, worker).code is None
    arrive(context, project, "second")
    with pytest.raises(Conflict, match="no place"):
        arrive(context, project)


def test_a_stint_that_was_worked_in_full_is_finished_even_if_the_tab_was_closed(context):
    project = on_platform(context)
    worker = arrive(context, project)
    work_batch(context, worker, lambda _: 100)
    context.clock.now += 1801
    running.sweep(context)
    assert (stint_of(context, worker).state, owed(context, worker)) == ("finished", ("1.00", "0.00"))


def test_an_id_can_be_taken_over_only_when_nothing_hangs_on_it(context):
    project = on_platform(context)
    _, squatter = crowd.join(context, project.join_code, "1234", "a guess", consent=True)
    work_batch(context, arrive(context, project, "5678"), lambda _: 30)
    for name in ("1234", "5678"):
        with pytest.raises(Conflict, match="already joined"):
            arrive(context, project, name, "another")
    context.clock.now += 1801
    running.sweep(context)
    with pytest.raises(Conflict, match="already joined"):
        arrive(context, project, "5678", "another")
    owner = arrive(context, project, "1234", "another")
    assert (stint_of(context, owner).state, owner.consented_at) == ("open", None)
    with pytest.raises(Unauthorized):
        access.worker_for(context, squatter)


def test_promised_places_cannot_be_leased_away_and_a_submission_has_one_stint(context):
    project = ready_project(context, 330, hourly_rate="36")
    insider = joined(context, project)
    with context.locked(project.id) as (session, locked):
        connector = session.merge(recruiting.new_connector(locked, "prolific", 100, code="C", verified=True))
        session.flush()
        assert places.promise(locked, connector, 5) == 2
    assert isinstance(batches.lease(context, insider), Wait)
    with pytest.raises(Conflict, match="study"):
        arrive(context, project, "unchecked")
    with context.locked(project.id) as (session, locked):
        found = [joining.verified(session, locked, name, f"s-{name}", 0)[1].id for name in "aab"]
    assert found[0] == found[1] != found[2]
    context.clock.now += 10**6
    running.sweep(context)
    assert spent_and_reserved(context, project) == (0, 320)


def test_time_outside_batches_is_bounded_by_the_clock_and_paid_once_there_is_an_answer(context):
    project = ready_project(context, budget=100, trust_reported_time=False)
    worker, other = arrive(context, project), arrive(context, project, "other")
    held = batches.lease(context, other)
    context.clock.now += 20
    for seconds in (5, 100, 0):
        assert isinstance(batches.lease(context, worker), Wait)
        context.clock.now += seconds
    batches.give_back(context, other, held.batch.id)
    for _ in range(2):
        worker = extra_time.report(context, arrive(context, project), instructions=15, practice=999, waiting=999)
        assert extra_time.reported_seconds(worker) == {"instructions": 15, "practice": 5, "waiting": 20}
    assert worker.paid_ms == 0

    offer = batches.lease(context, worker)
    context.clock.now += 30
    answers.submit(context, worker, offer.segments[0].segment.id, "said", 30)
    batches.give_back(context, worker, offer.batch.id)
    context.clock.now += 1000
    extra_time.report(context, arrive(context, project), instructions=999, practice=999, waiting=999)
    assert spent_and_reserved(context, project) == (70, 0)


def test_time_outside_batches_is_capped_and_stays_within_the_budget(context):
    project = ready_project(context, budget=1000)
    first, second = joined(context, project, "first"), joined(context, project, "second")
    for worker in (first, second):
        work_batch(context, worker, lambda _: 200)
    assert extra_time.report(context, first, instructions=999, practice=999).paid_seconds == 620
    assert extra_time.report(context, second, waiting=999).paid_seconds == 380
    assert fresh(context, project).outcome == "budget_spent"


def test_the_last_of_a_budget_leaves_room_for_a_newcomers_reading(context):
    worker = joined(context, ready_project(context, budget=100))
    extra_time.report(context, worker, instructions=30)
    work_batch(context, worker, lambda _: 500)
    assert [(entry.kind, entry.seconds) for entry in payments.ledger(context, worker.project_id).items] == [
        ("work", 70),
        ("instructions", 30),
    ]


def test_reading_counts_towards_a_stint_but_cannot_fill_it(context):
    worker = arrive(context, on_platform(context))
    extra_time.report(context, worker, instructions=300)
    assert work_batch(context, worker, lambda _: 50).batch.seconds == 50
    assert batches.lease(context, worker) == Done("stint_over")
    assert owed(context, worker) == ("1.00", "0.60")


def test_somebody_who_gets_no_work_in_a_stint_waits_no_longer_than_it_can_pay(context):
    project = on_platform(context, trust_reported_time=False)
    worker, began = arrive(context, project), context.clock.now
    projects.set_state(context, project.id, ProjectState.PAUSED)
    context.clock.now += 50
    while isinstance(outcome := batches.lease(context, worker), Wait):
        extra_time.report(context, worker, instructions=50, waiting=999)
        context.clock.now += 5
    assert (outcome, context.clock.now - began) == (Done("kept_waiting"), 160)
    # The last look's 5 s had not been reported.
    assert owed(context, worker) == ("1.00", "0.55")
    audit(context, project.id)


def test_somebody_whose_work_goes_to_others_while_they_wait_is_paid_for_their_time(context):
    project = ready_project(context, words=10, trust_reported_time=False)
    other, worker, reader = (arrive(context, project, name) for name in ("other", "worker", "reader"))
    batches.lease(context, other)
    context.clock.now += 40
    for one in (worker, reader):
        extra_time.report(context, one, instructions=30, practice=10)
    assert isinstance(batches.lease(context, worker), Wait)
    for _ in range(10):
        work_batch(context, other, lambda _: 0)
        settle(context, project)
    context.clock.now += 10
    assert batches.lease(context, worker) == Done("finished")
    assert crowd.totals(context, worker).worker.paid_seconds == 40
    assert extra_time.report(context, worker, waiting=10).paid_seconds == 50
    assert extra_time.report(context, reader, instructions=40).paid_seconds == 0
    audit(context, project.id)


@pytest.fixture
def outcomes(monkeypatch):
    """Every change of a project's outcome, in order."""
    seen, reach = [], milestones._reach

    def watched(session, project, outcome, now):
        seen.extend([outcome] if outcome != project.outcome else [])
        reach(session, project, outcome, now)

    monkeypatch.setattr(milestones, "_reach", watched)
    return seen


def settle(context, project):
    for _ in range(3):
        running.run_pending(context, project.id)
        running.sweep(context)


def test_a_spent_budget_is_noticed_once_and_again_after_a_top_up(context, outcomes):
    project = ready_project(context, budget=70)
    worker = joined(context, project)
    for budget in (140, 140):
        work_batch(context, worker, lambda _: 500)
        assert outcomes[-1] == "budget_spent"
        assert batches.lease(context, worker) == Done("budget_spent")
        settle(context, project)
        projects.update(context, project.id, budget_seconds=budget)
    assert outcomes == ["budget_spent", None, "budget_spent"]


def test_the_end_of_the_work_is_noticed_though_nobody_asks_again(context, outcomes):
    project = ready_project(context, words=10)
    worker = joined(context, project)
    settle(context, project)
    for _ in range(10):
        if not outcomes:
            assert isinstance(work_batch(context, worker, lambda _: 1), Work)
            settle(context, project)
    assert batches.lease(context, worker) == Done("finished")
    recordings.add(context, project.id, upload("more.ctm", ctm("more", 10)))
    settle(context, project)
    projects.set_state(context, project.id, ProjectState.CLOSED)
    assert outcomes == ["finished", None, "closed"]


def test_a_budget_that_holds_no_more_base_reward_is_spent(context, outcomes):
    project = on_platform(context, budget=190)
    worker = arrive(context, project)
    work_batch(context, worker, lambda _: 100)
    assert outcomes == []
    batches.lease(context, worker)
    settle(context, project)
    assert outcomes == ["budget_spent"]
