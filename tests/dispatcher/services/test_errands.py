import pytest

from dispatcher.services import batches, jobs, running
from dispatcher.services.context import JobRef
from dispatcher.store.tables import JobKind
from tests.cast import joined, ready_project

ERRAND = JobRef(JobKind.DELIVER, "somewhere")


def ask(context, delay=0):
    with context.write() as session:
        jobs.ask_errand(session, *ERRAND, context.clock(), context.clock() + delay)


def test_no_project_waits_for_an_errand_or_runs_it(context, monkeypatch):
    project = ready_project(context, count=0)
    monkeypatch.setitem(running.HANDLERS, ERRAND.kind, lambda *_: pytest.fail("run inline"))
    ask(context)
    running.run_pending(context, project.id)
    assert jobs.pending_of(context, project.id) == []
    assert isinstance(batches.lease(context, joined(context, project)), batches.Done)


def test_an_errand_is_sent_at_the_earliest_time_asked_for_and_may_ask_for_the_next(context, monkeypatch):
    sent = []
    context.nudge = sent.append
    monkeypatch.setitem(running.HANDLERS, ERRAND.kind, lambda *_: ask(context, 100))
    for delay in (500, 60, 900):
        ask(context, delay)
    for seconds, count in [(59, 0), (1, 1), (99, 1), (1, 2)]:
        context.clock.now += seconds
        running.sweep(context)
        running.run(context, ERRAND)
        assert sent == [ERRAND] * count


def test_an_errand_that_keeps_failing_rests_and_is_tried_again(context, monkeypatch):
    monkeypatch.setitem(running.HANDLERS, ERRAND.kind, lambda *_: 1 / 0)
    ask(context)
    for _ in range(running.MAX_ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            running.run(context, ERRAND)
        context.clock.now += 3600
    monkeypatch.setitem(running.HANDLERS, ERRAND.kind, lambda *_: None)
    running.sweep(context)
    assert not running.run(context, ERRAND)
    context.clock.now += running.ERRAND_REST_SECONDS
    running.sweep(context)
    assert running.run(context, ERRAND)
