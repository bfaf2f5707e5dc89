"""People who do anything, on a Prolific that fails at random."""

import random

import pytest

from dispatcher.services.prolific import following
from tests.api.conftest import Caller
from tests.prolific.test_paying import crashing


def act(scene, tokens, submission, dice):
    """One step in a participant's life."""
    if submission["id"] not in tokens:
        if token := scene.knock(submission).json.get("token"):
            tokens[submission["id"]] = token
        elif dice.random() < 0.2:
            submission["status"] = "RETURNED"
    elif dice.random() < 0.2:
        submission["status"] = dice.choice(["RETURNED", "TIMED-OUT", "AWAITING REVIEW"])
    elif scene.work(Caller(scene.owner.app, tokens[submission["id"]]), seconds=dice.uniform(20, 70), batches=1):
        submission["status"] = dice.choice(["AWAITING REVIEW"] * 5 + ["TIMED-OUT"])


@pytest.mark.parametrize("seed", [0])
def test_in_the_end_everybody_has_had_what_they_earned_once_and_within_the_budget(scene, fake, monkeypatch, seed):
    dice, context = random.Random(seed), scene.context
    study_id, tokens = scene.project("9.00", batch_seconds=60).publish().study["id"], {}
    for _ in range(30):
        if fake.has_room() and dice.random() < 0.6:
            fake.accept()
        for submission in fake.submissions.values():
            if submission["status"] == "ACTIVE":
                act(scene, tokens, submission, dice)
        route = dice.choice([route for route in fake.routes if "submissions" in route or "{id}/" in route])
        fake.fail(route, dice.choice(["drop", "garbage", 429, 500]), after=dice.random() < 0.5)
        context.clock.now += dice.choice([30, 200])
        with crashing(context, monkeypatch, dice.randrange(25)):
            following.follow(context, study_id, 0)

    fake.faults.clear()
    scene.do("stop")
    for submission in fake.submissions.values():
        submission["status"] = submission["status"].replace("ACTIVE", "TIMED-OUT")
    for _ in range(8):
        scene.wait(3600)
        for submission in fake.submissions.values():
            if decisions := scene.row(submission)["decisions"]:
                scene.decide(submission, decisions[0])
    assert (scene.study["state"], len(fake.bonuses) > 1) == ("settled", True)
    scene.check_books()
