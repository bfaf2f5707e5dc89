"""The promises in money: whatever happens, and in whatever order, an amount is never passed."""

from collections import Counter
from contextlib import suppress
from decimal import ROUND_UP, Decimal
from random import Random

import pytest
from sqlalchemy import select

from dispatcher import money
from dispatcher.errors import Conflict
from dispatcher.services import (
    answers,
    batches,
    crowd,
    extra_time,
    pay_sheets,
    payments,
    places,
    projects,
    recruiting,
    running,
    stints,
)
from dispatcher.store.tables import Batch, Connector, LedgerEntry, ProjectState, Stint
from tests.cast import fresh, joined, ready_project, work_batch

PAID_OUT = "base_payment", "payment", "fee"


class Market:
    """Workers, a requester and a platform, each doing whatever comes into their head."""

    def __init__(self, context, seed):
        self.context, self.random = context, Random(seed)
        currency, rate = self.random.choice([("USD", "12.34"), ("JPY", "1111"), ("KWD", "3.7777"), ("USD", "0.9")])
        self.rate, self.unit = Decimal(rate), money.unit(currency)
        self.budget = money.rounded(self.rate * self.random.randint(8, 30) / 100, currency)
        terms = {"hourly_rate": rate, "currency": currency, "fee_percent": Decimal("42.8" if seed % 4 else 0)}
        self.project = ready_project(context, None, 3000, budget_amount=self.budget, batch_seconds=40, **terms)
        self.workers = [joined(context, self.project, "early")]
        self.offers = []
        if seed % 3:
            reward = money.rounded(self.rate * self.random.choice([0, 30, 60, 200]) / 3600, currency)
            recruiting.connect(context, self.project.id, platform="other", stint_seconds=60, base_reward=reward)

    def step(self):
        acts = [self.arrive] * 3 + [self.work] * 8 + [self.answer_again, self.report, self.leave, self.pass_time]
        with suppress(Conflict):
            self.random.choice([*acts, self.pay_in_part, self.change_terms, self.promise])(
                self.random.choice(self.workers)
            )

    def arrive(self, _):
        name = f"w{self.random.randrange(12)}"
        self.workers.append(crowd.join(self.context, self.project.join_code, name, "secret")[0])

    def work(self, worker):
        if isinstance(offer := batches.lease(self.context, worker), batches.Work):
            self.offers.append((worker, offer))
            self.answer(worker, offer)
            if self.random.random() < 0.7:
                batches.give_back(self.context, worker, offer.batch.id)

    def answer(self, worker, offer):
        seconds = self.random.uniform(0, self.random.choice([3, 40, 150]))
        answers.submit(self.context, worker, self.random.choice(offer.segments[:2]).segment.id, "said", seconds)

    def answer_again(self, _):
        """Late, or revised up or down."""
        if self.offers:
            self.answer(*self.random.choice(self.offers[-6:]))

    def report(self, worker):
        extra_time.report(self.context, worker, **{kind: self.random.uniform(0, 25) for kind in extra_time.KINDS})

    def leave(self, worker):
        stints.leave(self.context, worker)

    def pass_time(self, _):
        self.context.clock.now += self.random.choice([300, 5000])
        running.sweep(self.context)

    def pay_in_part(self, worker):
        balance, reference = payments.of_worker(self.context, worker), str(self.random.random())
        if balance.base_owed:
            # A platform that rounds its fee up, and says what it charged.
            fee = money.rounded(balance.worker.fees * balance.base_owed / balance.worker.earned, *self.upwards)
            payments.record_by_hand(self.context, worker, balance.base_owed, reference, base=True, fee=fee)
        if balance.bonus_owed:
            amount = self.unit * self.random.randint(1, int(balance.bonus_owed / self.unit))
            payments.record_by_hand(self.context, worker, amount, reference)

    @property
    def upwards(self):
        return self.project.currency, ROUND_UP

    def change_terms(self, _):
        rate, fee = self.rate * self.random.choice([1, 2, 5]) / 2, Decimal(self.random.randrange(100))
        projects.update(self.context, self.project.id, hourly_rate=rate, fee_percent=fee)

    def promise(self, _):
        with self.context.locked(self.project.id) as (session, project):
            if connector := session.get(Connector, project.id):
                places.promise(project, connector, self.random.randrange(3))

    def audit(self):
        project = fresh(self.context, self.project)
        assert project.earned + project.fees + money.price(project.rate_with_fee, project.reserved_ms) <= self.budget
        with self.context.read() as session:
            held = sum(row.held_ms for table in (Stint, Connector) for row in session.scalars(select(table)))
            leased = session.scalars(select(Batch).where(Batch.state == "open"))
            assert (project.held_ms, project.leased_ms) == (held, sum(b.reservation_ms - b.paid_ms for b in leased))
            assert all(b.base_owed >= 0 and b.bonus_owed >= 0 for b in payments.balances(session, project))

    def wind_up(self):
        """Everybody turns up once more, works all that they are given, and is paid."""
        with self.context.locked(self.project.id) as (session, project):
            if connector := session.get(Connector, project.id):
                places.promise(project, connector, 0)
        for worker in self.workers:
            work_batch(self.context, worker, lambda _: 500)
        projects.set_state(self.context, self.project.id, ProjectState.CLOSED)
        for worker in self.workers:
            assert isinstance(work_batch(self.context, worker), batches.Done)
        with suppress(Conflict):
            pay_sheets.mark_paid(self.context, self.project.id, pay_sheets.make(self.context, self.project.id).id)


@pytest.mark.parametrize("seed", range(8))
def test_everything_that_is_paid_out_stays_within_the_amount(context, seed):
    market = Market(context, seed)
    for step in range(70):
        market.step()
        if step % 5 == 0:
            market.audit()
    market.wind_up()
    market.audit()

    with context.read() as session:
        entries, finished = session.scalars(select(LedgerEntry)).all(), session.scalars(select(Stint)).all()
    out = [entry.amount for entry in entries if entry.kind in PAID_OUT]
    assert 0 < sum(out) == fresh(context, market.project).spent_amount <= market.budget
    assert all(amount % market.unit == 0 for amount in out)
    assert all(stint.earned >= stint.base_reward for stint in finished if stint.state == "finished")
    earned, project = Counter(), fresh(context, market.project)
    for entry in entries:
        earned[entry.worker_id] += entry.amount * (entry.kind not in PAID_OUT)
    assert (project.reserved_ms, project.spent_ms) == (0, sum(entry.ms for entry in entries))
    for balance in payments.of_project(context, project):
        assert balance.paid == balance.amount == money.rounded(Decimal(earned[balance.worker.id]), project.currency)


def test_rounding_every_worker_up_does_not_pass_the_amount(context):
    """Each earns just over half a cent, and so does the fee on it."""
    terms = {"budget_amount": Decimal("0.60"), "hourly_rate": "18", "fee_percent": Decimal(100), "batch_seconds": 1}
    project = ready_project(context, None, **terms)
    for number in range(60):
        if isinstance(work_batch(context, joined(context, project, f"w{number}"), lambda _: 1.001), batches.Wait):
            running.run_pending(context, project.id)
    pay_sheets.mark_paid(context, project.id, pay_sheets.make(context, project.id).id)
    rows = pay_sheets.rows(context, project)
    assert fresh(context, project).outcome == "budget_spent"
    assert Decimal("0.2") < pay_sheets.total(rows, "paid") + pay_sheets.total(rows, "fees") <= Decimal("0.6")


def test_new_terms_wait_for_open_batches_and_leave_old_work_at_its_price(context):
    project = ready_project(context, None, budget_amount=Decimal(10), hourly_rate="36", fee_percent=Decimal(10))
    worker = joined(context, project)
    offer = batches.lease(context, worker)
    answers.submit(context, worker, offer.segments[0].segment.id, "said", 100)
    with pytest.raises(Conflict, match="pause"):
        projects.update(context, project.id, hourly_rate="72")
    batches.give_back(context, worker, offer.batch.id)
    with pytest.raises(Conflict, match="currency"):
        projects.update(context, project.id, currency="JPY")

    project = projects.update(context, project.id, hourly_rate="72", fee_percent=Decimal(50))
    # 10.00, less 1.10 spent and two margins of 0.02, at 0.03 a second.
    assert project.budget_seconds == pytest.approx(100 + 8.86 / 0.03, abs=0.001)
    work_batch(context, worker, lambda _: 80)
    balance = payments.of_worker(context, worker)
    assert (str(balance.amount), str(balance.fees)) == ("2.60", "0.90")
