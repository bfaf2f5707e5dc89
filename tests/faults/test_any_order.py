"""A state machine over the services: whatever people, jobs and the clock do, in any order, the promises hold."""

from contextlib import suppress
from decimal import Decimal

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import select

from dispatcher.errors import Conflict, NotFound
from dispatcher.services import answers, batches, extra_time, projects, recordings, recruiting, running, stints
from dispatcher.services.context import JobRef
from dispatcher.store.tables import Job, Plan, ProjectState
from tests.cast import audit, ctm, fresh, joined, ready_project, upload

# Things are picked by position, counting back from the newest.
some = st.integers(0, 5)
budgets = st.sampled_from([90, 400, 5000])
texts = st.sampled_from([None, "", "other words", "third"])
seconds = st.sampled_from([0, 2.5, 30, 500])


def pick(items, position):
    return items[-1 - position % len(items)]


class Project(RuleBasedStateMachine):
    def __init__(self, context):
        super().__init__()
        self.context, context.random = context, np.random.default_rng(0)
        self.project, self.workers, self.offers, self.sent, self.messages = None, [], [], [], []
        self.acknowledged, self.plan_versions, self.recordings = {}, {}, 0
        self.ever_sent, self.after_return = [], set()

    @initialize(budget=budgets, trust=st.booleans(), checks=st.booleans(), platform=st.booleans())
    def start(self, budget, trust, checks, platform):
        terms = {"trust_reported_time": trust, "quality_checks": checks, "batch_seconds": 20}
        self.project, self.most_ms = ready_project(self.context, budget, 120, **terms), 1000 * budget
        self.context.nudge = self.messages.append
        self.workers += [joined(self.context, self.project, name) for name in "ab"]
        if platform:
            recruiting.connect(
                self.context, self.project.id, platform="other", stint_seconds=60, base_reward=Decimal("0.1")
            )
        self.lease(0)

    def teardown(self):
        self.context.nudge = None
        if self.project:
            running.run_pending(self.context, self.project.id)
            self.promises_hold()
            projects.delete(self.context, self.project.id)

    @rule()
    def join(self):
        with suppress(Conflict):
            self.workers.append(joined(self.context, self.project, f"w{len(self.workers)}"))
            self.lease(0)

    @rule(who=some)
    def lease(self, who):
        worker = pick(self.workers, who)
        if isinstance(offer := batches.lease(self.context, worker), batches.Work):
            assert batches.lease(self.context, worker).batch.id == offer.batch.id
            self.offers.append((worker, offer))

    @precondition(lambda self: self.offers)
    @rule(which=some, position=some, text=texts, seconds=seconds)
    def answer(self, which, position, text, seconds):
        worker, offer = pick(self.offers, which)
        segment, state = pick(offer.segments, position).segment, fresh(self.context, offer.batch).state
        sent = worker, segment.id, segment.text if text is None else text, seconds
        if state == "returned" and segment.id not in self.acknowledged:
            self.after_return.add(segment.id)
        answers.submit(self.context, *sent)
        # Once a batch has ended, an answer that is like an earlier one is taken for that one, delayed.
        if state == "open" or sent not in self.ever_sent:
            self.acknowledged[segment.id] = sent[2]
            self.sent = [earlier for earlier in self.sent if earlier[1] != segment.id] + [sent]
        self.ever_sent.append(sent)

    @precondition(lambda self: self.sent)
    @rule(which=some)
    def send_again(self, which):
        before = fresh(self.context, self.project)
        answers.submit(self.context, *pick(self.sent, which))
        after = fresh(self.context, self.project)
        assert (after.spent_ms, after.reserved_ms, after.answers) == (
            before.spent_ms,
            before.reserved_ms,
            before.answers,
        )

    @precondition(lambda self: self.offers)
    @rule(which=some, who=some)
    def give_back(self, which, who):
        (owner, offer), worker = pick(self.offers, which), pick(self.workers, who)
        with suppress(NotFound):
            batches.give_back(self.context, worker, offer.batch.id)
            assert worker is owner
        batches.give_back(self.context, owner, offer.batch.id)

    @rule(who=some, seconds=seconds, leaves=st.booleans())
    def read_instructions(self, who, seconds, leaves):
        extra_time.report(self.context, pick(self.workers, who), instructions=seconds)
        if leaves:
            stints.leave(self.context, pick(self.workers, who))

    @rule(seconds=st.sampled_from([10, 140, 5000]), swept=st.booleans())
    def time_passes(self, seconds, swept):
        self.context.clock.now += seconds
        if swept:
            running.sweep(self.context)

    @precondition(lambda self: self.messages)
    @rule(which=some)
    def deliver_a_message_once_more(self, which):
        running.run(self.context, pick(self.messages, which))

    @precondition(lambda self: self.messages)
    @rule(which=some)
    def a_runner_that_was_given_up_for_dead_finishes(self, which):
        job = JobRef(*pick(self.messages, which))
        with self.context.read() as session:
            row = session.get(Job, job)
        if row and row.done:
            running.HANDLERS[job.kind](self.context, job.key, max(1, row.done - 1))

    @rule(budget=budgets)
    def change_budget(self, budget):
        project = projects.update(self.context, self.project.id, budget_seconds=budget)
        # A cut honours what has been spent or promised, and allows nothing on top.
        self.most_ms = max(1000 * budget, project.spent_ms + project.reserved_ms)

    @rule(state=st.sampled_from([ProjectState.OPEN] * 3 + [ProjectState.PAUSED] * 2 + [ProjectState.CLOSED]))
    def set_state(self, state):
        with suppress(Conflict):
            projects.set_state(self.context, self.project.id, state)

    @rule()
    def add_recording(self):
        self.recordings += 1
        with suppress(Conflict):
            recordings.add(self.context, self.project.id, upload("a.ctm", ctm(f"more{self.recordings}", 30)))

    @invariant()
    def promises_hold(self):
        audit(self.context, self.project.id, self.acknowledged, self.most_ms, self.after_return)
        with self.context.read() as session:
            versions = dict(session.execute(select(Plan.owner_id, Plan.version)).all())
        assert all(versions[owner] >= version for owner, version in self.plan_versions.items())
        self.plan_versions = versions


def test_the_promises_hold_in_any_order(context):
    run_state_machine_as_test(lambda: Project(context), settings=settings(max_examples=15, stateful_step_count=40))
