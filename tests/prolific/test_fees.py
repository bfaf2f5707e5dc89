"""Prolific's fee is on what Prolific pays, and on nothing else."""

from decimal import Decimal

from tests.api.conftest import Caller
from tests.auditing import audit


def invited(scene):
    code = scene.owner("POST", f"{scene.path}/invitations", json={"external_id": "staff"}).json["join_code"]
    return Caller(scene.owner.app, Caller(scene.owner.app)("POST", f"/join/{code}", json={}).json["token"])


def fees(scene):
    return {row["external_id"]: row["fees"] for row in scene.owner("GET", f"{scene.path}/payments").json}


def test_staff_bear_the_projects_own_fee_during_a_study_and_after_it(scene, fake, owner):
    scene.project(fee_percent="10").publish()
    staff = invited(scene)
    scene.work(staff, batches=1)
    participant = scene.finisher()["participant"]
    scene.do("stop")
    scene.wait(0, 30, 300, 30, 120)
    assert (scene.study["state"], fees(scene)) == ("settled", {"staff": "0.05", participant: "0.26"})

    scene.work(staff, batches=1)
    project = owner("GET", scene.path).json
    assert (fees(scene)["staff"], Decimal(project["fee_percent"]), project["spent_amount"]) == ("0.10", 10, "1.86")
    assert audit(scene.context, scene.id).rate_with_fee == Decimal("13.2")


def test_a_study_can_be_drafted_and_published_while_a_batch_is_open(scene, fake):
    staff = invited(scene.project())
    assert staff("POST", "/batches").json["status"] == "work"
    scene.publish()
    scene.work(staff, batches=1)
    assert (fake.study["status"], fees(scene)) == ("ACTIVE", {"staff": "0.00"})
    audit(scene.context, scene.id)
