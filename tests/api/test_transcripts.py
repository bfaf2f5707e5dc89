import csv
import io
import json
import zipfile

import pytest

from dispatcher.services import running

DRAFT = b"".join(
    b"talk A %.1f 0.4 %s 0.5\n" % (start, word)
    for start, word in zip([0, 0.4, 0.8, 3, 3.4, 3.8], b"the cat sad on the mad".split(), strict=True)
)


class Scene:
    """One recording that is handed out as its two phrases, to a worker whom the requester trusts."""

    def __init__(self, owner, context):
        self.owner, self.project = owner, owner.project()
        self.path = f"/recordings/{owner.upload(self.project, draft=DRAFT)['id']}"
        owner("PATCH", self.path, json={"check_all": True})
        running.run_pending(context, self.project["id"])
        self.worker = owner.join(self.project, "=SUM(1)")
        owner("PATCH", f"/workers/{self.worker('GET', '/me').json['worker_id']}", json={"standing": "trusted"})
        running.run_pending(context, self.project["id"])
        self.segments = self.worker("POST", "/batches").json["segments"]

    def answer(self, index, text, **more):
        body = {"text": text, "seconds": 5, **more}
        self.worker("PUT", f"/segments/{self.segments[index]['id']}/answer", json=body)

    def get(self, query):
        return self.owner("GET", f"{self.path}/transcript?{query}")

    def text(self, query=""):
        return " ".join(word["text"] for word in self.get(query).json["words"])


@pytest.fixture
def scene(owner, context):
    return Scene(owner, context)


def test_corrected_words_keep_their_times_and_the_draft_stays(scene):
    scene.answer(0, "the cat sat")
    assert scene.text() == "the cat sat on the mad"
    assert scene.text("version=draft") == "the cat sad on the mad"
    assert [word["start"] for word in scene.get("").json["words"]] == [0, 0.4, 0.8, 3, 3.4, 3.8]


def test_an_empty_answer_deletes_and_an_unclear_one_changes_nothing(scene):
    scene.answer(0, "")
    scene.answer(1, "", unclear=True)
    assert scene.text() == "on the mad"
    scene.answer(0, "the cat sad")
    assert scene.text() == "the cat sad on the mad"


def test_a_change_inside_its_segment_beats_a_later_one_made_in_the_context(scene):
    scene.answer(0, "the cat sat")
    scene.answer(1, "on the mat", before="a cat set")
    assert scene.text() == "a cat sat on the mat"


def test_the_requester_can_overrule_and_undo(scene, owner):
    scene.answer(0, "the bat sat")
    changes = f"{scene.path}/changes"
    edit = owner("POST", changes, json={"first_word": 0, "end_word": 2, "text": "The cat"}).json
    assert scene.text() == "The cat sat on the mad"
    listed = owner("GET", changes).json["changes"]
    assert [(c["text"], c["status"]) for c in listed] == [
        ("The cat", "applied"),
        ("bat", "overruled"),
        ("sat", "applied"),
    ]
    for change in (listed[2], edit):
        owner("PATCH", f"{changes}/{change['id']}", json={"undone": True})
    assert scene.text() == "the bat sad on the mad"
    owner("POST", changes, 422, json={"first_word": 5, "end_word": 7, "text": ""})


def test_the_table_of_changes_holds_no_formula(scene):
    scene.answer(0, "the cat @sat")
    [row] = csv.DictReader(io.StringIO(scene.get("format=csv").data.decode("utf-8-sig")))
    assert (row["draft"], row["text"], row["worker"], row["start"]) == ("sad", "'@sat", "'=SUM(1)", "0.8")


def test_the_manifest_has_only_phrases_that_were_checked_whole(scene):
    scene.answer(0, "", unclear=True)
    scene.answer(1, "on the mat")
    expected = {"audio": "talk", "offset": 3, "duration": 1.2, "text": "on the mat", "worker": "=SUM(1)"}
    assert json.loads(scene.get("format=jsonl").text) == expected


def test_the_zip_has_safe_and_distinct_names(scene, owner):
    for name in ("../../TALK", "Talk"):
        owner.upload(scene.project, name=name)
    reply = owner("GET", f"/projects/{scene.project['id']}/export?format=txt,csv")
    names = zipfile.ZipFile(io.BytesIO(reply.data)).namelist()
    assert len({name.lower() for name in names}) == 4
    assert {"talk.txt", "changes.csv"} < set(names)
    assert not any("/" in name or name.startswith(".") for name in names)
