"""Time that is reported for a batch after it has been returned or has expired."""

import pytest

from dispatcher.services import answers, batches, pay, payments, projects
from dispatcher.store.tables import Batch, Worker
from tests.cast import fresh, joined, ready_project


def ended_batch(context, worker, how="returned", seconds=10):
    offer = batches.lease(context, worker)
    context.clock.now += seconds
    answers.submit(context, worker, offer.segments[0].segment.id, "said", seconds)
    if how == "returned":
        batches.give_back(context, worker, offer.batch.id)
    else:
        context.clock.now += 1000
        batches.expire_overdue(context)
    assert fresh(context, offer.batch).state == how
    return offer.batch


def paid_after_reporting(context, batch, seconds):
    with context.locked(batch.project_id) as (session, project):
        batch = session.get(Batch, batch.id)
        batch.reported_ms = 1000 * seconds
        pay.settle(session, project, session.get(Worker, batch.worker_id), batch, context.clock())
    return batch.paid_ms / 1000


@pytest.mark.parametrize("how", ["returned", "expired"])
def test_more_time_is_paid_once_and_up_to_the_reservation_and_less_takes_nothing_back(context, how):
    project = ready_project(context, trust_reported_time=False)
    worker = joined(context, project)
    batch = ended_batch(context, worker, how)
    context.clock.now += 300

    assert [paid_after_reporting(context, batch, seconds) for seconds in (43, 43, 5, 999)] == [43, 43, 43, 210]
    project = fresh(context, project)
    assert (project.spent_seconds, project.reserved_ms) == (210, 0)
    assert str(payments.of_worker(context, worker).owed) == "0.70"


def test_more_time_is_paid_only_from_budget_that_nobody_else_holds(context):
    project = ready_project(context, trust_reported_time=False)
    batch = ended_batch(context, joined(context, project))
    held = batches.lease(context, joined(context, project, "other")).batch.reserved_seconds
    projects.update(context, project.id, 10 + held + 15)
    context.clock.now += 100

    assert paid_after_reporting(context, batch, 90) == 25
    assert fresh(context, project).reserved_seconds == held


def test_ended_batches_cannot_each_claim_the_same_minutes(context):
    project = ready_project(context, trust_reported_time=False)
    worker = joined(context, project)
    ended = [ended_batch(context, worker, seconds=1) for _ in range(3)]
    context.clock.now += 120

    assert sum(paid_after_reporting(context, batch, 120) for batch in ended) == 123
