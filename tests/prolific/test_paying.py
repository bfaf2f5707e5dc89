"""Nobody is paid twice, and nobody goes unpaid unnoticed."""

import json
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import count

import pytest
from sqlalchemy import select

from dispatcher.platforms import prolific_calls
from dispatcher.services.prolific import bonuses, following
from dispatcher.store.tables import Delivery
from tests.prolific.conftest import on_both_databases
from tests.prolific.fake import APPROVE, DETAIL, PAY, SET_UP

HOUR = bonuses.PATIENCE_SECONDS


@pytest.fixture
def submission(scene):
    return scene.project().publish().finisher()


class Crash(BaseException):
    pass


@contextmanager
def crashing(context, monkeypatch, step):
    """Die just before or just after one of the commits. Every call to Prolific lies between two of those points."""
    write, points = context.database.write, count()

    @contextmanager
    def fragile():
        with write() as session:
            yield session
            if next(points) == step:
                raise Crash
        if next(points) == step:
            raise Crash

    with monkeypatch.context() as patch, suppress(Crash):
        patch.setattr(context.database, "write", fragile)
        yield


def test_a_crash_at_each_step_of_a_payment(scene, fake, context, monkeypatch):
    study_id, asked = scene.project().publish().study["id"], 0
    for step in count():
        submission, survived = scene.finisher(), False
        with crashing(context, monkeypatch, step):
            following.follow(context, study_id, 0)
            context.clock.now += 300
            following.follow(context, study_id, 0)
            survived = True
        scene.wait(30, 300, HOUR)
        if scene.row(submission)["question"]:
            # Only between the commit and the call can Earmark not tell, and then nothing was paid.
            assert (scene.row(submission)["question"], fake.bonuses_of(submission)) == ("unconfirmed", [])
            scene.decide(submission, "pay")
            scene.wait(0, 300)
            asked += 1
        assert (submission["status"], fake.bonuses_of(submission)) == ("APPROVED", [10]), step
        if survived:
            break
    assert (step >= 18, asked) == (True, 1)
    scene.check_books()


@pytest.mark.parametrize("route", [APPROVE, DETAIL, SET_UP, PAY])
def test_a_failure_after_the_effect_pays_once_with_no_help(scene, fake, monkeypatch, route):
    scene.project().publish()
    for how in ("hang", "drop", "garbage", 500, 504, 429):
        submission = scene.finisher()
        fake.fail(route, how, after=True)
        with monkeypatch.context() as patch:
            patch.setattr(prolific_calls, "TIMEOUT_SECONDS", 0.5 if how == "hang" else 20)
            scene.wait(400)
        scene.wait(160, 30, 300, HOUR, 30)
        assert (fake.faults[route], fake.bonuses_of(submission)) == ([], [10]), how
    assert scene.study["submissions"]["questions"] == 0
    scene.check_books()


@pytest.mark.parametrize("how", ["drop", 503, 202])
def test_a_bonus_that_never_shows_is_not_sent_again_until_the_requester_says(scene, fake, context, submission, how):
    scene.owner("POST", "/webhooks", json={"url": "https://hooks.test/"})
    fake.fail(PAY, how, after=False)
    scene.wait(30, 600)
    scene.decide(submission, "pay", 409)
    scene.do("stop")
    scene.wait(HOUR, HOUR, HOUR)
    assert (fake.calls.count(PAY), scene.study["state"]) == (1, "stopped")
    assert scene.row(submission)["decisions"] == ["pay", "already_paid"]
    with context.read() as session:
        [told] = session.scalars(select(Delivery.body))
    assert submission["participant"] in json.loads(told)["data"]["message"]
    scene.decide(submission, "pay")
    scene.decide(submission, "pay", 409)
    scene.wait(0, 300, 120)
    assert (fake.bonuses_of(submission), scene.study["state"]) == ([10], "settled")
    scene.check_books()


@pytest.mark.parametrize("decision", [None, "pay", "already_paid"])
def test_a_bonus_that_shows_very_late_is_not_paid_again(scene, fake, submission, decision):
    fake.fail(PAY, "drop", after=False)
    scene.wait(30, HOUR)
    fake.give_bonus(submission["id"], 10, delay=0)
    if decision:
        scene.decide(submission, decision)
    scene.wait(30, 30)
    assert (scene.row(submission)["question"], fake.calls.count(PAY)) == (None, 1)
    scene.check_books()


def test_a_throttled_bonus_is_sent_again_only_once_it_has_had_time_to_show(scene, fake, submission):
    fake.fail(PAY, 429, after=False)
    scene.wait(30, 600, 600)
    assert fake.calls.count(PAY) == 1
    scene.wait(HOUR, 30, 300)
    scene.check_books()


@pytest.mark.parametrize("route", [APPROVE, DETAIL, SET_UP, PAY])
@on_both_databases
def test_a_second_run_in_the_middle_of_the_first_pays_nothing_more(scene, fake, context, submission, route):
    study_id = scene.study["id"]
    fake.meanwhile[route] = lambda: following.follow(context, study_id, 0)
    scene.wait(30, 300)
    assert (fake.meanwhile, fake.calls.count(PAY)) == ({}, 1)
    scene.check_books()


def test_a_bonus_that_earmark_has_no_record_of_is_asked_about(scene, fake, submission):
    fake.give_bonus(submission["id"], 10, delay=0)
    scene.wait(30, 30)
    assert (scene.row(submission)["question"], PAY in fake.calls) == ("other_bonus", False)
    scene.decide(submission, "already_paid")
    scene.check_books()


def test_another_bonus_is_not_taken_for_one_that_was_lost(scene, fake, submission):
    fake.fail(PAY, "drop", after=False)
    scene.wait(30)
    fake.give_bonus(submission["id"], 500, delay=0)
    scene.wait(HOUR)
    assert scene.row(submission)["question"] == "unconfirmed"


def test_an_amount_that_prolific_reads_in_other_units_is_never_paid(scene, fake, submission):
    set_up = fake.routes[SET_UP]
    fake.routes[SET_UP] = lambda study_id, csv_bonuses: set_up(study_id, csv_bonuses.replace("0.10", "10"))
    for _ in range(2):
        scene.wait(30)
        assert "for 10.00" in scene.row(submission)["message"]
        scene.decide(submission, "pay")
    assert PAY not in fake.calls


@pytest.mark.parametrize(("question", "setting", "value"), [("bonus_refused", "funds", 0), ("costly", "fee_share", 2)])
def test_a_bonus_that_is_refused_or_dearer_than_budgeted_waits(scene, fake, submission, question, setting, value):
    setattr(fake, setting, value)
    scene.wait(30, 300)
    assert (scene.row(submission)["question"], fake.bonuses) == (question, [])
    fake.funds = 10**6
    scene.decide(submission, "pay")
    scene.wait(0, 300)
    scene.check_books()


@on_both_databases
def test_somebody_who_did_the_work_and_timed_out_is_paid_once_by_one_way_or_another(scene, fake, owner):
    scene.project().publish()
    by_bonus, on_prolific, by_hand = (scene.finisher("TIMED-OUT") for _ in range(3))
    scene.wait(30, 300)
    assert (scene.study["submissions"]["questions"], fake.charged) == (3, 0)
    workers = {row["external_id"]: row["id"] for row in owner("GET", f"{scene.path}/workers").json["workers"]}
    hand = f"/workers/{workers[by_hand['participant']]}/payments", {"amount": "0.10", "reference": "cash"}
    owner("POST", hand[0], 409, json=hand[1])
    scene.decide(by_bonus, "pay")
    scene.decide(by_hand, "leave")
    fake.approve(on_prolific)
    owner("POST", hand[0], json=hand[1])
    scene.wait(0)
    by_bonus["status"] = by_hand["status"] = "AWAITING REVIEW"
    scene.wait(300, 30)
    assert [fake.received(one) for one in (by_bonus, on_prolific, by_hand)] == [Decimal("0.50"), Decimal("0.50"), 0]
    assert "twice" in scene.row(by_bonus)["message"]


def test_a_refused_approval_is_shown_and_tried_again(scene, fake, submission):
    fake.fail(APPROVE, 400, after=False)
    scene.wait(30)
    assert (scene.row(submission)["question"], fake.bonuses) == ("approval_refused", [])
    scene.wait(30, 300)
    assert scene.row(submission)["question"] is None
    scene.check_books()


def test_a_token_that_ends_just_before_the_call_to_pay_delays_the_bonus_and_no_more(scene, fake, submission):
    fake.meanwhile[SET_UP] = lambda: setattr(fake, "token", "new")
    scene.wait(30)
    assert (fake.calls.count(PAY), fake.bonuses) == (1, [])
    scene.owner("PUT", "/prolific", json={"token": "new"})
    scene.wait(0, 300)
    scene.check_books()
