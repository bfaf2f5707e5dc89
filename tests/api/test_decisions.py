"""Promise 9: a decision is about words at a place, and pages and downloads show the same text."""

import pytest

from tests.cast import audit, ctm
from tests.scenes import Scene

TEXT = "the cat sad on the mad | and Smyth saw it"
PLAIN = TEXT.replace("| ", "")


@pytest.fixture
def scene(owner, context):
    return Scene(owner, context, TEXT)


def typed(scene, *edits, standing="trusted"):
    """Several workers each make one edit of the first phrase, without sight of each other's."""
    workers = [scene.join(f"worker{number}") for number in range(len(edits))]
    for worker, [segment, *_], edit in zip(workers, scene.lease_again(*workers), edits, strict=True):
        scene.answer(worker, segment, *edit)
        scene.stand(worker, standing)
    return scene.changes()


@pytest.mark.parametrize(("again", "status"), [("bad", "undone"), ("Bad,", "undone"), ("very bad", "held")])
def test_rejected_words_stay_out_whoever_types_them_later(scene, again, status):
    ann, bob = scene.join("ann"), scene.join("bob")
    [first, _], [second, _] = scene.lease_again(ann, bob)
    scene.answer(ann, first, "sad", "bad")
    assert scene.decide(scene.changes()[0], True) == "undone"
    scene.answer(bob, second, "sad", again)
    assert (scene.text(), scene.changes()[1]["status"]) == (PLAIN, status)


@pytest.mark.parametrize("undone", [True, False])
def test_a_decision_outlasts_a_revision_of_its_answer(scene, undone):
    worker = scene.join("ann")
    segment = scene.lease(worker)[0]
    scene.answer(worker, segment, "sad", "sat")
    scene.decide(scene.changes()[0], undone)
    scene.answer(worker, segment, "sad on the mad", "sat on the mat" if undone else "sad on the mat")
    assert scene.text().startswith(f"the cat {'sad' if undone else 'sat'} on the mat")


def test_the_queue_has_one_row_for_each_place_with_its_rival_texts(scene):
    typed(scene, ("sad", "sat"), ("sad", "sat"), ("sad on", "set in"), ("mad", "mat"), standing="stopped")
    rows = {frozenset(change["text"] for change in [row, *row["rivals"]]): row for row in scene.review()}
    assert set(rows) == {frozenset({"sat", "set in"}), frozenset({"mat"})}
    assert sum(1 + len(row["rivals"]) for row in rows.values()) == 3
    [held] = [
        i
        for i in scene.owner("GET", f"/projects/{scene.project['id']}/unresolved").json["unresolved"]
        if i["kind"] == "held"
    ]
    assert held["count"] == 2


def test_of_two_decisions_on_one_place_the_later_stands(scene):
    sat, twin, rival = typed(scene, ("sad", "sat"), ("sad", "sat"), ("sad", "set"), standing="stopped")
    steps = (sat, False, "sat"), (twin, True, "sad"), (rival, False, "set"), (sat, False, "sat"), (rival, False, "set")
    for change, undone, word in steps:
        assert scene.decide(change, undone) == ("undone" if undone else "applied")
        assert scene.text().split()[2] == word
        assert [change["text"] for change in scene.changes("applied")] == [word] * (not undone)


def test_a_style_change_that_two_workers_made_is_undone_at_once(scene):
    typed(scene, ("the cat", "The cat"), ("the cat", "The cat"))
    scene.decide(*scene.changes("applied"), True)
    assert scene.text() == PLAIN


def test_a_repeated_word_is_one_decision_on_whichever_side_it_was_added(scene):
    ann, bob = scene.join("ann"), scene.join("bob")
    [first, _], [_, second] = scene.lease_again(ann, bob)
    scene.answer(ann, first, "mad", "mad mad")
    scene.decide(*scene.changes(), True)
    scene.answer(bob, second, "mad", "mad mad")
    assert scene.text() == PLAIN


@pytest.mark.parametrize("from_the_page", [True, False])
def test_an_edit_of_the_first_and_last_word_leaves_all_between_to_the_workers(scene, from_the_page):
    worker = scene.join("ann")
    segment = scene.lease(worker)[0]
    scene.answer(worker, segment, "sad", "sat")
    [(first, end, shown)] = scene.paragraphs()
    edit = scene.edit(first, end, f"A{shown[3:]}!", **{"shown": shown} if from_the_page else {})
    scene.answer(worker, segment, "sad on the mad", "sat on the mat")
    assert scene.text() == "A cat sat on the mat and Smyth saw it!"
    assert [change["text"] for change in scene.changes("applied")] == ["A", "sat", "mat", "it!"]

    scene.decide(scene.changes()[1], True)
    scene.decide(edit, True)
    assert scene.text() == "the cat sad on the mat and Smyth saw it" + "!" * from_the_page
    audit(scene.context, scene.project["id"])


def test_a_second_edit_inside_an_earlier_one_keeps_the_rest_and_goes_with_it(scene):
    first = scene.edit(0, 6, "one two three four five six seven eight")
    second = scene.edit(0, 1, "ONE")
    assert scene.text() == "ONE two three four five six seven eight and Smyth saw it"
    scene.decide(second, True)
    assert scene.text().startswith("one two three")
    scene.decide(second, False)
    scene.decide(first, True)
    assert scene.text() == PLAIN
    audit(scene.context, scene.project["id"])


def test_an_edit_can_be_undone_after_a_name_within_it_was_answered(scene):
    edit = scene.edit(6, 6, "said Dr Zelinka")
    scene.owner("POST", f"/projects/{scene.project['id']}/names", json={"text": "Zelenka", "spellings": ["Zelinka"]})
    assert "mad said Dr Zelenka and" in scene.text()
    scene.decide(edit, True)
    assert scene.text() == PLAIN


def test_undoing_an_edit_brings_back_the_workers_words(scene):
    typed(scene, ("the mad", "the big old mad"))
    edit = scene.edit(5, 5, "old")
    assert "the old mad" in scene.text()
    scene.decide(edit, True)
    assert "the big old mad" in scene.text()


@pytest.mark.parametrize(("old", "new"), [("down on", "down down on"), ("sat", "sat sat")])
def test_a_word_that_is_repeated_beside_a_workers_change_is_everywhere(scene, old, new):
    typed(scene, ("sad", "sat down"))
    [(first, end, shown)] = scene.paragraphs()
    scene.edit(first, end, shown.replace(old, new), shown=shown)
    assert scene.text() == shown.replace(old, new)


def test_a_word_that_is_added_at_the_end_of_a_page_stays_on_it(owner, context):
    scene = Scene(owner, context, {"draft": ctm(words=1500)})
    for page, at, text in ((1, -1, "{} last"), (2, 0, "first {}")):
        first, end, shown = scene.paragraphs(page)[at]
        scene.edit(first, end, text.format(shown), shown=shown)
        assert scene.paragraphs(page)[at][2] == text.format(shown)
    assert " last first " in scene.text()


def test_repeated_words_can_be_deleted_one_by_one(owner, context):
    scene = Scene(owner, context, "it is so so so so good")
    for left in (3, 2, 1):
        [(first, end, shown)] = scene.paragraphs()
        scene.edit(first, end, shown.replace("so so", "so", 1), shown=shown)
        assert scene.text() == f"it is {'so ' * left}good"


def test_deletions_of_several_repetitions_are_each_their_own_decision(owner, context):
    scene = Scene(owner, context, "Thank you. | Thank you. | Thank you. | Goodbye now.")
    worker = scene.join("ann")
    for segment in scene.lease(worker)[:3]:
        worker("PUT", f"/segments/{segment['id']}/answer", json={"text": "", "seconds": 5})
    scene.stand(worker, "stopped")
    rows = scene.review()
    assert [scene.decide(row, False) for row in rows] == ["applied"] * 3
    assert scene.text() == "Goodbye now."
    scene.decide(rows[1], True)
    assert scene.text() == "Thank you. Goodbye now."


@pytest.mark.parametrize("text", ["the cat sat on the mat", "the cat Sat, on the mat"], ids=["confirmed", "restyled"])
def test_undoing_an_edit_that_kept_others_words_leaves_those(scene, text):
    typed(scene, ("sad", "sat"))
    scene.edit(5, 6, "mat")
    scene.decide(scene.edit(0, 6, text), True)
    assert scene.text().startswith("the cat sat on the mat")


def test_rejecting_a_workers_words_does_not_undo_an_edit(scene):
    [change] = typed(scene, ("sad", "sat"))
    scene.edit(2, 3, "Sat")
    scene.decide(change, True)
    assert scene.text().startswith("the cat Sat on")


@pytest.mark.parametrize(
    ("first", "second"), [(("on the", "the"), ("on the", "this")), (("cat", "Cat"), ("cat", "Cat,"))]
)
def test_a_rejected_deletion_or_capital_does_not_come_back_in_another_change(scene, first, second):
    rejected, _ = sorted(typed(scene, first, second), key=lambda change: change["id"])
    scene.decide(rejected, True)
    assert scene.text() == PLAIN


def test_an_edit_adds_no_word_that_has_been_added_since_it_was_shown(scene):
    [(first, end, shown)] = scene.paragraphs()
    typed(scene, ("sad on", "sad down on"))
    edit = {
        "first_word": first,
        "end_word": end,
        "text": shown.replace("sad on", "sad down on") + " too",
        "shown": shown,
    }
    for status in (201, 409):
        scene.owner("POST", f"{scene.path}/changes", status, json=edit)
        assert scene.text() == edit["text"]


def test_no_part_of_what_a_worker_types_over_a_redaction_gets_in(scene):
    scene.edit(7, 8, "[name removed]")
    worker = scene.join("ann")
    scene.answer(worker, scene.lease(worker)[0], "[name removed]", "Anna Smyth Jones")
    assert scene.text() == PLAIN.replace("Smyth", "[name removed]")
