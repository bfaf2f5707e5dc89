"""From token to settled study."""

import logging
from decimal import Decimal

import pytest
from sqlalchemy import select

from dispatcher.errors import Conflict
from dispatcher.services.prolific import drafting
from dispatcher.store.tables import Base
from tests.prolific.conftest import on_both_databases
from tests.prolific.fake import CREATE, TOKEN, TRANSITION
from tests.prolific.model import Refusal


@on_both_databases
def test_a_study_runs_from_draft_to_settled_within_the_budget(scene, fake, owner):
    draft = scene.project("6.00").draft(description="Hear <b>this</b>\n\n& that")
    assert (draft["state"], draft["base_reward"], draft["fee_percent"]) == ("draft", "0.40", "51.36")
    assert (draft["places"], draft["base_cost"], draft["most_cost"]) == (5, "3.00", "4.75")
    assert (fake.study["reward"], fake.study["description"]) == (
        40,
        "<p>Hear &lt;b&gt;this&lt;/b&gt;</p><p>&amp; that</p>",
    )
    assert "4.75" in scene.do("publish", 409, most_cost="3.00")["message"]
    scene.wait(0, 3600)
    assert fake.study["status"] == "UNPUBLISHED"
    scene.do("publish", 202, most_cost="4.75")
    scene.wait(0)
    while fake.has_room():
        scene.finisher()
        scene.wait(30)
    fake.study["status"] = "COMPLETED"
    owner("DELETE", scene.path, 409)
    owner("DELETE", "/prolific", 409)
    scene.wait(30, 300, 30, 120)
    assert (scene.study["state"], scene.study["submissions"]["approved"]) == ("settled", 5)
    assert [fake.bonuses_of(submission) for submission in fake.submissions.values()] == [[10]] * 5
    scene.check_books()
    assert owner("GET", scene.path).json["reserved_seconds"] == 0
    assert scene.draft()["places"] == 1


def test_the_token_is_never_stored_in_the_clear_shown_or_logged(scene, fake, owner, context, caplog):
    caplog.set_level(logging.DEBUG)
    for wrong in ("wrong", "two words", "é"):
        assert wrong not in owner("PUT", "/prolific", 422, json={"token": wrong}).json["errors"]["token"].split()
    owner("GET", "/prolific", 404)
    scene.project().publish()

    def echo(_):
        raise Refusal(400, f"Something about {TOKEN}")

    fake.routes["GET studies/{id}/"] = echo
    scene.wait(30)
    assert scene.study["trouble"] == "Prolific refused: Something about …"
    with context.read() as session:
        stored = str([session.execute(select(table)).all() for table in Base.metadata.tables.values()])
    assert TOKEN not in stored + caplog.text + owner("GET", "/prolific").text


@pytest.mark.parametrize("loss", ["key", "token"])
def test_a_lost_key_or_a_revoked_token_is_explained_and_a_new_token_mends_it(scene, fake, owner, context, loss):
    submission = scene.project().publish().finisher()
    if loss == "key":
        context.outside.secret_key = "another key" * 3
    else:
        fake.token = "new"
    scene.wait(30)
    assert ("EARMARK_SECRET_KEY" if loss == "key" else "enter a new one") in scene.study["trouble"]
    owner("PUT", "/prolific", json={"token": f" {fake.token}\n"})
    scene.wait(0)
    assert (scene.study["trouble"], submission["status"]) == (None, "APPROVED")


@pytest.mark.parametrize(
    ("project", "study", "field"),
    [
        ({"hourly_rate": "7.99"}, {}, "hourly_rate"),
        ({}, {"base_reward": "0.26"}, "base_reward"),
        ({"currency": "GBP"}, {}, "currency"),
        ({"budget": "0.80"}, {}, "places"),
        ({}, {"places": 100}, "places"),
        ({}, {"stint_seconds": 90}, "stint_seconds"),
        ({}, {"folder_id": "other"}, "folder_id"),
    ],
    ids=str,
)
def test_a_study_that_cannot_be_is_refused_and_leaves_nothing(scene, fake, owner, project, study, field):
    scene.project(**project)
    assert list(scene.draft(409 if "budget" in project else 422, **study)["errors"]) == [field]
    owner("GET", f"{scene.path}/study", 404)
    assert (fake.studies, Decimal(owner("GET", scene.path).json["fee_percent"])) == ({}, 0)


def test_a_study_has_no_more_places_than_its_work_needs(scene):
    assert scene.project("1000.00", words=100).draft()["places"] < 10


@pytest.mark.parametrize("after", [True, False])
def test_a_lost_answer_makes_neither_a_second_draft_nor_a_second_publication(scene, fake, after):
    scene.project()
    fake.fail(CREATE, "drop", after=after)
    assert scene.draft()["state"] == "creating"
    scene.wait(60)
    assert (len(fake.studies), scene.study["prolific_id"]) == (1, fake.study["id"])
    fake.fail(TRANSITION, 502, after=after)
    scene.do("publish", most_cost=scene.study["most_cost"])
    scene.wait(0, 20, 5)
    assert (scene.study["prolific_status"], fake.calls.count(TRANSITION)) == ("ACTIVE", 1 if after else 2)


def test_publishing_is_refused_if_the_terms_or_the_funds_have_changed(scene, fake, owner):
    cost = scene.project().draft()["most_cost"]
    fake.study["total_available_places"] += 1
    assert "changed on Prolific" in scene.do("publish", 409, most_cost=cost)["message"]
    fake.study["total_available_places"] -= 1
    fake.funds = 100
    assert "has only 1.00 USD" in scene.do("publish", 409, most_cost=cost)["message"]
    fake.funds, fake.vat_share = 10**6, 0.25
    scene.do("publish", 409, most_cost=cost)
    fake.fail(TRANSITION, 400, after=False)
    scene.do("publish", most_cost=scene.study["most_cost"])
    scene.wait(0)
    assert (scene.study["state"], "not published" in scene.study["notice"]) == ("draft", True)
    owner("DELETE", f"{scene.path}/study", 204)
    project = owner("GET", scene.path).json
    assert (fake.studies, project["reserved_seconds"], Decimal(project["fee_percent"])) == ({}, 0, 0)
    owner.join(project)


def test_a_study_is_paused_while_the_budget_does_not_cover_its_empty_places(scene, fake, owner):
    scene.project().publish()
    for budget, status in [("10.00", "PAUSED"), ("30.00", "ACTIVE")]:
        owner("PATCH", scene.path, json={"budget_amount": budget})
        scene.wait(0)
        assert fake.study["status"] == status
        scene.wait(5)
    fake.study["total_available_places"] = 500
    scene.wait(30)
    assert (fake.study["status"], "budget" in scene.study["notice"]) == ("PAUSED", True)


@on_both_databases
def test_people_who_work_and_return_cannot_take_the_cost_past_the_budget(scene, fake):
    scene.project("4.00", batch_seconds=100).publish()
    while fake.has_room():
        scene.work(scene.join(submission := fake.accept()), batches=1)
        submission["status"] = "RETURNED"
        scene.wait(30)
    scene.wait(300)
    assert (fake.study["status"], len(fake.submissions) > 1) == ("PAUSED", True)
    scene.check_books()


def test_pauses_follow_the_project_and_one_made_on_prolific_is_left_alone(scene, fake, owner):
    scene.project().publish()
    for path in (scene.path, f"{scene.path}/study"):
        for action, status in [("pause", "PAUSED"), ("resume", "ACTIVE")]:
            owner("POST", f"{path}/{action}")
            scene.wait(0, 5)
            assert fake.study["status"] == status
    fake.study["status"] = "PAUSED"
    scene.wait(30, 30)
    assert (fake.study["status"], scene.study["notice"]) == ("PAUSED", "It was paused on Prolific.")


@pytest.mark.parametrize("end", ["No work is left.", "The project is closed."])
def test_at_the_end_of_the_work_the_study_stops_and_a_latecomer_still_gets_the_reward(scene, fake, owner, end):
    scene.project(words=30 if "work" in end else 1500).publish(places=5)
    first, late = fake.accept(), fake.accept()
    scene.work(scene.join(first), seconds=5, batches=100 if "work" in end else 1)
    if "closed" in end:
        owner("POST", f"{scene.path}/close")
    scene.wait(0, 0, 5)
    assert (fake.study["status"], scene.study["notice"]) == ("COMPLETED", end)
    for submission in (first, late):
        assert scene.work(scene.join(submission))
        submission["status"] = "AWAITING REVIEW"
    scene.wait(30, 300, 120)
    assert (fake.received(late), scene.study["state"]) == (Decimal("0.40"), "settled")
    scene.check_books()
    owner("DELETE", scene.path, 204)


def test_a_draft_that_is_published_on_prolific_itself_is_followed(scene, fake):
    scene.project().draft()
    fake.study["status"] = "ACTIVE"
    scene.finisher()
    scene.wait(0, 300)
    assert scene.study["state"] == "running"
    scene.check_books()


def test_a_study_that_cannot_be_reached_can_be_abandoned_to_the_pay_sheet(scene, fake, owner):
    scene.project().publish().finisher()
    scene.do("abandon", 409)
    fake.token = "gone for good"
    scene.wait(30)
    assert scene.do("abandon")["state"] == "settled"
    assert [row["owed"] for row in owner("GET", f"{scene.path}/payments").json] == ["0.50"]
    owner("DELETE", "/prolific", 204)


def test_nobody_more_is_recruited_while_those_who_came_wait_for_work(scene, fake):
    scene.project(words=30).publish(places=5)
    holder, idle = scene.join(fake.accept()), scene.join(fake.accept())
    while (batch := holder("POST", "/batches").json)["status"] != "work":
        scene.wait(1)
    for _ in range(8):
        assert idle("POST", "/batches").json["status"] == "wait"
        scene.wait(10)
    assert fake.study["status"] == "PAUSED"
    holder("POST", f"/batches/{batch['id']}/return")
    scene.wait(0)
    assert idle("POST", "/batches").json["status"] == "work"
    scene.wait(30)
    assert fake.study["status"] == "ACTIVE"


def test_a_link_that_participants_cannot_reach_is_refused(context):
    context.outside.prolific_url = "https://prolific.test/"
    with pytest.raises(Conflict, match="EARMARK_PUBLIC_URL"):
        drafting.check_reachable(context, "http://127.0.0.1:8000/join/")
    drafting.check_reachable(context, "https://earmark.test/join/")
