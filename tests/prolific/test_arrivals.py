"""Arrivals, polling and outages."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from itertools import pairwise

import pytest

from dispatcher.services.prolific import arrivals, following
from tests.prolific.conftest import on_both_databases
from tests.prolific.fake import APPROVE, DETAIL
from tests.servers import until


@on_both_databases
def test_only_an_arrival_that_prolific_confirms_is_let_in(scene, fake, owner):
    scene.project().publish()
    real, returned, elsewhere = fake.accept(), fake.accept(), fake.accept()
    returned["status"], elsewhere["study_id"] = "RETURNED", "another"
    for wrong in ({"external_id": "me"}, {"submission_id": "0" * 24}, {"submission_id": "../users/me"}):
        scene.join(real, 422, **wrong)
    scene.join(real, 422, submission_id=None)
    scene.join(elsewhere, 422)
    scene.join(returned, 409)
    project = owner("GET", scene.path).json
    owner("POST", f"/join/{project['join_code']}", 409, json={"external_id": real["participant"]})
    assert owner("GET", f"{scene.path}/workers").json["total"] == 0
    owner("PATCH", scene.path, json={"invitation_only": True})
    assert scene.join(real)("GET", "/me").json["worker_id"] == scene.join(real)("GET", "/me").json["worker_id"]
    scene.join(real, 422, external_id="me")


@pytest.mark.parametrize("how", [503, 429, "drop", "garbage"])
def test_an_outage_stops_nobody_who_is_known_and_lets_in_nobody_who_is_not(scene, fake, how):
    scene.project().publish()
    working, listed = fake.accept(), fake.accept()
    me = scene.join(working)
    scene.wait(30)
    unknown, fake.down = fake.accept(), how
    scene.join(unknown, 503)
    calls = len(fake.calls)
    scene.join(unknown, 503)
    assert [scene.work(caller) for caller in (me, scene.join(working), scene.join(listed))] == ["stint_over"] * 3
    assert len(fake.calls) == calls
    working["status"] = listed["status"] = "AWAITING REVIEW"
    scene.wait(130)
    assert scene.study["trouble"]
    fake.down = None
    scene.wait(200, 300)
    scene.join(unknown)
    scene.check_books()


def test_arrivals_that_hang_leave_the_server_threads_for_those_at_work(scene, fake):
    scene.project().publish()
    waiting, fake.down = [fake.accept() for _ in range(arrivals.CHECKS_AT_ONCE + 1)], "hang"
    with ThreadPoolExecutor() as pool:
        stuck = [pool.submit(scene.join, submission, 503) for submission in waiting[1:]]
        until(lambda: fake.calls.count(DETAIL) == len(stuck))
        scene.join(waiting[0], 503)
        assert fake.calls.count(DETAIL) == len(stuck)
        fake.over.set()
    assert all(attempt.result()["code"] == 503 for attempt in stuck)


@pytest.mark.parametrize(("how", "shortest"), [(500, following.FIRST_RETRY_SECONDS), (429, 120)])
def test_polling_backs_off_and_heeds_retry_after(scene, fake, context, how, shortest):
    scene.project().publish()
    fake.down, tried = how, []
    for _ in range(90):
        calls = len(fake.calls)
        scene.wait(10)
        tried += [context.clock()] * (len(fake.calls) - calls)
    gaps = [later - earlier for earlier, later in pairwise(tried)]
    assert min(gaps) >= shortest
    assert gaps[-1] >= 160


@pytest.mark.parametrize("with_links", [True, False])
def test_short_overlapping_pages_and_missing_rows_lose_nobody(scene, fake, with_links):
    scene.project().publish()
    fake.longest_page, fake.overlap, fake.with_links = 2, 1, with_links
    people = [scene.finisher() for _ in range(5)]
    fake.unlisted.add(people[2]["id"])
    scene.wait(30, 300)
    assert [fake.received(submission) for submission in people] == [Decimal("0.50")] * 5
    assert fake.calls.count(APPROVE) == 5
    scene.check_books()


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
def test_leaving_frees_the_lease_and_the_time_worked_is_paid(scene, fake, owner, status):
    scene.project().publish()
    reserved = owner("GET", scene.path).json["reserved_seconds"]
    me = scene.join(submission := fake.accept())
    batch = me("POST", "/batches").json
    me("PUT", f"/segments/{batch['segments'][0]['id']}/answer", json={"text": "x", "seconds": 30})
    submission["status"] = status
    scene.wait(30)
    assert me("POST", "/batches").json["reason"] == "stint_abandoned"
    assert owner("GET", scene.path).json["reserved_seconds"] == reserved
    scene.wait(300)
    assert fake.received(submission) == Decimal("0.10")
    scene.check_books()


@on_both_databases
def test_a_code_without_the_work_is_put_to_the_requester_and_never_rejected(scene, fake):
    scene.project().publish()
    absent, hasty, overlooked, refused = (fake.accept() for _ in range(4))
    me = scene.join(hasty)
    me("PUT", f"/segments/{me('POST', '/batches').json['segments'][0]['id']}/answer", json={"text": "x", "seconds": 9})
    for submission in (absent, hasty, overlooked, refused):
        submission["status"] = "AWAITING REVIEW"
    scene.wait(30, 86_400)
    assert (APPROVE in fake.calls, scene.study["submissions"]["questions"]) == (False, 4)
    assert "9 s of 120 s" in scene.row(hasty)["message"]
    scene.decide(absent, "pay", 409)
    scene.decide(absent, "approve")
    scene.decide(hasty, "approve")
    fake.approve(overlooked)
    refused["status"] = "REJECTED"
    scene.wait(0)
    assert [fake.received(one) for one in (absent, hasty, overlooked)] == [Decimal("0.40")] * 3
    assert scene.study["submissions"]["questions"] == 0
    scene.check_books()


def test_a_worker_who_is_stopped_is_still_approved(scene, fake, owner):
    scene.project().publish()
    me = scene.join(submission := fake.accept())
    owner("PATCH", f"/workers/{me('GET', '/me').json['worker_id']}", json={"standing": "stopped"})
    assert scene.work(me) == "stopped"
    scene.wait(30)
    assert APPROVE not in fake.calls
    submission["status"] = "AWAITING REVIEW"
    scene.wait(30)
    assert fake.received(submission) == Decimal("0.40")


@pytest.mark.parametrize("cut", [{"budget_amount": "0"}, {"max_workers": 0}])
def test_somebody_who_has_a_place_keeps_it_when_the_budget_or_the_cap_is_cut(scene, fake, owner, cut):
    scene.project().publish()
    submission = fake.accept()
    owner("PATCH", scene.path, json=cut)
    scene.wait(30)
    assert fake.study["status"] == "PAUSED"
    promised = owner("GET", scene.path).json["reserved_seconds"]
    assert scene.work(scene.join(submission)) == "stint_over"
    submission["status"] = "AWAITING REVIEW"
    scene.wait(30, 300)
    assert fake.received(submission) == Decimal("0.50")
    assert owner("GET", scene.path).json["spent_seconds"] <= promised
