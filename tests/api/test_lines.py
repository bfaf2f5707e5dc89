"""What a worker is shown is the current transcript, and their answer is one difference from that."""

import pytest

from dispatcher.simulation.showcase import SAMPLE
from tests.cast import one_database
from tests.scenes import Scene

pytestmark = one_database
STORY = "they ran not over the hill | but _on_ _the_ | ground where Smyth had hidden | the old map of the town"


@pytest.fixture
def scene(owner, context):
    return Scene(owner, context, STORY)


@pytest.mark.parametrize(
    "sent", [{"line": None}, {"text": "but underground", "after": "where Smyth had hidden the old map"}]
)
def test_a_word_can_take_in_a_grey_one(scene, sent):
    worker = scene.join("ann")
    segment = scene.lease(worker)[1]
    sent = sent if "text" in sent else {"line": segment["line"].replace("on the ground", "underground")}
    worker("PUT", f"/segments/{segment['id']}/answer", json=sent | {"seconds": 9})
    assert "hill but underground where Smyth" in scene.text()
    assert [(change["draft_text"], change["text"]) for change in scene.changes()] == [("on the ground", "underground")]


def test_lines_have_other_workers_changes_and_the_requesters_names_and_leaving_them_proposes_nothing(scene):
    ann, bob = scene.join("ann"), scene.join("bob")
    scene.answer(ann, scene.lease(ann)[1], "on the", "in a")
    scene.give_back(ann)
    scene.owner("POST", f"/projects/{scene.project['id']}/names", json={"text": "Smith", "spellings": ["Smyth"]})
    for worker in (ann, bob):
        segment = scene.lease(worker)[0]
        assert (segment["text"], segment["after"]) == (
            "they ran not over the hill",
            "but in a ground where Smith had hidden",
        )
        assert segment["line"] == " ".join(word["text"] for word in segment["words"])
        if worker is ann:
            scene.give_back(ann)
    scene.answer(bob, segment, "not", "now")
    assert [(change["text"], change["worker"]) for change in scene.changes("applied")] == [
        ("now", "bob"),
        ("in a", "ann"),
        ("Smith", None),
    ]


def test_a_batch_that_is_asked_for_again_has_the_requesters_edit(scene):
    worker = scene.join("ann")
    assert "Smyth" in scene.lease(worker)[1]["line"]
    scene.edit(11, 12, "[name]")
    again = scene.lease(worker)
    assert "Smyth" not in str(again)
    scene.answer(worker, again[1], "but", "and")
    assert [change["text"] for change in scene.changes()] == ["and", "[name]"]


def test_a_worker_sees_their_own_held_words_and_nobody_else_does(scene):
    ann, bob = scene.join("ann"), scene.join("bob")
    scene.answer(ann, scene.lease(ann)[1], "but", "[inaudible]")
    scene.give_back(ann)
    assert "hill [inaudible] on" in scene.lease(ann)[0]["line"]
    scene.give_back(ann)
    assert "hill but on" in scene.lease(bob)[0]["line"]


def test_a_second_opinion_starts_from_the_draft(scene):
    ann, bob = scene.join("ann"), scene.join("bob")
    scene.answer(ann, scene.lease(ann)[1], "on the", "in a")
    scene.give_back(ann)
    scene.stand(ann, "stopped")
    scene.stand(ann, "trusted")
    assert "but in a" in scene.text()
    lines = [segment["line"] for segment in scene.lease(bob)]
    assert any("but on the" in line for line in lines)
    assert not any("in a" in line for line in lines)


@pytest.mark.parametrize(("retyped", "expected"), [("on the", "on the"), ("in that", "in that"), ("in a", "in a")])
@pytest.mark.parametrize("by", ["ann", "bob"])
def test_the_later_of_two_who_saw_the_same_words_has_the_last_say(scene, by, retyped, expected):
    workers = {name: scene.join(name) for name in ("ann", "bob")}
    scene.answer(workers["ann"], scene.lease(workers["ann"])[1], "on the", "in a")
    scene.give_back(workers["ann"])
    scene.answer(workers[by], scene.lease(workers[by])[0], "in a", retyped)
    assert f"but {expected} ground" in scene.text()


def test_the_editor_can_carry_an_answer_into_the_next_line(scene):
    worker = scene.join("ann")
    first, second, *_ = scene.lease(worker)
    scene.answer(worker, first, "not over the hill", "now over the mill")
    shown = second["line"].replace("not over the hill", "now over the mill")
    scene.answer(worker, second | {"line": shown}, "mill", "hill", shown=shown)
    assert scene.text().startswith("they ran now over the hill but")
    assert [change["text"] for change in scene.changes()] == ["now"]
    assert scene.lease(worker)[1]["answer"]["shown"] == shown


@pytest.mark.parametrize(
    "sent", [{"line": "and that is all for today"}, {"text": "and that is all for today", "after": ""}]
)
def test_all_the_grey_words_of_an_invented_ending_can_be_deleted(owner, context, sent):
    scene = Scene(owner, context, "and that is all for today | Thank you.")
    worker = scene.join("ann")
    worker("PUT", f"/segments/{scene.lease(worker)[0]['id']}/answer", json=sent | {"seconds": 9})
    assert scene.text() == "and that is all for today"


@pytest.mark.parametrize(("old", "new"), [("hill but", "hill hill but"), ("the ground", "the ground ground")])
def test_a_word_can_be_said_twice_at_the_edge(scene, old, new):
    worker = scene.join("ann")
    scene.answer(worker, scene.lease(worker)[1], old, new)
    assert new in scene.text()


def test_no_line_gives_a_plant_away_and_a_fix_beside_one_is_kept(owner, context):
    scene = Scene(owner, context, {"draft": (SAMPLE / "lecture.json").read_bytes(), "filename": "talk.json"})
    worker = scene.join("ann", "checked")
    segments, draft = scene.lease(worker), scene.text().split()
    seen = {}

    def is_planted(word):
        return word["text"] != draft[int(word["key"].split(".")[0]) // 2]

    for word in (word for segment in segments for word in segment["words"]):
        assert seen.setdefault(word["key"], word["text"]) == word["text"]
    plants = [(s, w["text"]) for s in segments for w in s["words"] if w["part"] == "text" and is_planted(w)]
    assert plants
    for segment, plant in plants:
        line = " ".join(
            f"really {plant}" if w["part"] == "text" and is_planted(w) else w["text"] for w in segment["words"]
        )
        scene.answer(worker, segment, segment["line"], line)
    assert [change["text"] for change in scene.changes()] == ["really"] * len(plants)


@pytest.mark.parametrize(("asked", "speaker"), [(0, "A"), (1, "B")])
def test_a_sound_between_turns_goes_with_the_turn_that_was_heard(owner, context, asked, speaker):
    scene = Scene(owner, context, "That was a joke. || So we go on now.")
    worker = scene.join("ann")
    scene.answer(worker, scene.lease(worker)[asked], "joke.", "joke. [laughs]")
    assert [word["speaker"] for word in scene.download().json["words"] if word["text"] == "[laughs]"] == [speaker]
    assert "[laughs]" in scene.paragraphs()[asked][2]


@pytest.mark.parametrize("new", ["but in a Ground", "but in xqzzy ground", "but, in a ground"])
def test_neighbouring_edits_apply_or_are_held_together(scene, new):
    worker = scene.join("ann")
    scene.answer(worker, scene.lease(worker)[1], "but on the ground", new)
    for standing in ("checked", "stopped", "trusted"):
        scene.stand(worker, standing)
        [change] = scene.changes()
        assert (new if change["status"] == "applied" else "but on the ground") in scene.text()


def test_an_answer_needs_some_words_unless_it_is_unclear(scene):
    worker = scene.join("ann")
    path = f"/segments/{scene.lease(worker)[0]['id']}/answer"
    assert "line" in worker("PUT", path, 422, json={"seconds": 3}).json["message"]
    worker("PUT", path, json={"seconds": 3, "unclear": True})
    assert not scene.changes()


def test_a_long_invented_ending_can_be_deleted_from_the_grey(owner, context):
    scene = Scene(owner, context, "that is all | Thank you so much for watching.")
    worker = scene.join("ann")
    scene.answer(worker, scene.lease(worker)[0], " Thank you so much for watching.", "")
    assert scene.text() == "that is all"


@pytest.mark.parametrize(
    ("text", "blank", "expected"), [("", True, "hill ground"), ("hill but on the", False, "hill hill but")]
)
def test_a_client_may_send_every_field(scene, text, blank, expected):
    worker = scene.join("ann")
    segment = scene.lease(worker)[1]
    sides = {side: "" if blank else segment[side] for side in ("before", "after")}
    worker("PUT", f"/segments/{segment['id']}/answer", json={"text": text, "seconds": 9} | sides)
    assert expected in scene.text()
    assert len(scene.changes()) == 1
