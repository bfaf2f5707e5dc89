"""What happens to a study on Prolific itself, and what Earmark makes of each status."""

import pytest

from dispatcher.platforms.prolific_replies import StudyStatus
from dispatcher.services.prolific import steering
from tests.prolific import contract
from tests.prolific.fake import CREATE, TRANSITION


def seen_as(scene, status):
    scene.fake.study["status"] = status
    scene.do("check")
    scene.wait(0, 30)
    return scene.study


def test_every_status_in_the_contract_is_known():
    listed = contract.document()["components"]["schemas"]["StudyStatus"]["enum"]
    assert set(listed) == set(StudyStatus) == {*steering.NOT_STARTED, *steering.PUBLISHED}


@pytest.mark.parametrize("status", ["SCHEDULED", "PUBLISHING"])
def test_a_study_that_becomes_a_draft_again_is_published_only_when_the_requester_says(scene, fake, owner, status):
    scene.project().draft()
    seen_as(scene, status)
    study = seen_as(scene, "UNPUBLISHED")
    scene.wait(600, 600)
    assert (study["state"], TRANSITION in fake.calls) == ("draft", False)
    assert owner("GET", scene.path).json["reserved_seconds"] == 0
    scene.do("publish", most_cost=study["most_cost"])
    scene.wait(0)
    assert fake.study["status"] == "ACTIVE"


def test_a_schedule_that_overtakes_the_word_to_publish_ends_it(scene, fake):
    scene.do("publish", most_cost=scene.project().draft()["most_cost"])
    seen_as(scene, "SCHEDULED")
    assert (seen_as(scene, "UNPUBLISHED")["state"], TRANSITION in fake.calls) == ("draft", False)


def test_a_scheduled_study_is_followed_as_soon_as_it_starts(scene, fake, owner):
    cost = scene.project().draft()["most_cost"]
    assert "scheduled" in seen_as(scene, "SCHEDULED")["notice"]
    assert "scheduled" in scene.do("publish", 409, most_cost=cost)["message"]
    scene.wait(0)
    fake.study["status"] = "ACTIVE"
    scene.wait(30)
    assert (scene.study["state"], scene.study["notice"]) == ("running", None)
    assert owner("GET", scene.path).json["reserved_seconds"] > 0


def test_closing_the_project_cancels_the_schedule(scene, fake, owner):
    scene.project().draft()
    seen_as(scene, "SCHEDULED")
    owner("POST", f"{scene.path}/close")
    scene.wait(0, 5)
    assert fake.study["status"] == "UNPUBLISHED"
    assert scene.study["notice"] == "It was not published. The project is closed."


def test_a_status_that_is_not_known_changes_nothing(scene, fake, monkeypatch):
    scene.project().draft()
    monkeypatch.setattr(contract, "check_reply", lambda *_: None)
    study = seen_as(scene, "UNKNOWN")
    assert (study["state"], "unknown" in study["notice"]) == ("draft", True)
    assert (seen_as(scene, "UNPUBLISHED")["state"], TRANSITION in fake.calls) == ("draft", False)


@pytest.mark.parametrize("seen_full", [True, False])
@pytest.mark.parametrize("status", ["REJECTED", "RETURNED"])
def test_a_full_study_that_pauses_itself_is_started_again(scene, fake, status, seen_full):
    scene.project().publish(places=2).finisher()
    scene.join(second := fake.accept())
    if seen_full:
        second["status"] = "AWAITING REVIEW"
        seen_as(scene, "AWAITING REVIEW")
    second["status"] = status
    assert (seen_as(scene, "PAUSED")["notice"], fake.has_room()) == (None, True)


def test_a_pause_by_hand_is_left_alone_although_somebody_returns(scene, fake):
    scene.project().publish(places=2)
    scene.join(fake.accept())
    scene.join(second := fake.accept())
    second["status"] = "RETURNED"
    assert (seen_as(scene, "PAUSED")["notice"], fake.study["status"]) == ("It was paused on Prolific.", "PAUSED")


@pytest.mark.parametrize("how", ["draft", "scheduled", "answer lost"])
def test_deleting_a_project_deletes_its_draft_study(scene, fake, owner, how):
    scene.project()
    if how == "answer lost":
        fake.fail(CREATE, "drop", after=True)
    scene.draft()
    if how == "scheduled":
        fake.study["status"] = "SCHEDULED"
    scene.context.clock.now += 10
    owner("DELETE", scene.path, 204)
    assert fake.studies == {}


def test_a_project_stays_while_its_study_cannot_be_deleted(scene, fake, owner):
    scene.project().draft()
    fake.down = 503
    owner("DELETE", scene.path, 503)
    scene.context.clock.now += 10
    fake.down, fake.study["status"] = None, "ACTIVE"
    owner("DELETE", scene.path, 409)
    assert scene.study["prolific_id"] == fake.study["id"]


def test_a_participant_of_a_quota_sample_is_let_in_and_paid(scene, fake):
    scene.project().publish()
    submission = fake.accept(quota="child")
    assert scene.work(scene.join(submission)) == "stint_over"
    submission["status"] = "AWAITING REVIEW"
    scene.wait(30, 300)
    assert str(fake.received(submission)) == "0.5"
    scene.check_books()

    stranger = fake.accept(quota="child")
    stranger["parent_study_id"] = "another"
    scene.join(stranger, 422)


@pytest.mark.parametrize("with_links", [True, False])
def test_every_page_of_workspaces_and_projects_is_read(scene, fake, owner, with_links):
    fake.workspaces = {f"w{n}": [f"f{n}-{m}" for m in range(3)] for n in range(3)}
    fake.longest_page, fake.with_links = 2, with_links
    scene.project()
    assert len({folder["id"] for folder in owner("GET", "/prolific").json["folders"]}) == 9
