import io

import pytest
from sqlalchemy import select

from dispatcher.services import claims, running
from dispatcher.store.tables import Adaptation, Project
from tests.cast import spoken

FIRST = (
    "Today we read the work of Zelenka. They say that Zelinka's music was lost, and that (Zelenka) was poor."
    " But old Zell Enka, who wrote it, did not mind. We know that Zelinka was a friend of the king."
)
SECOND = "This is the second part of the story, in which the young Zelenca goes to the city and finds work there."
UNRELATED = "There is nothing in this one about him at all, and it is only here to be left alone."


class Names:
    def __init__(self, owner, context, *texts, **settings):
        self.owner, self.context, self.project = owner, context, owner.project(**settings)
        self.url, self.recordings = f"/projects/{self.project['id']}/names", []
        for text in texts:
            self.add(text)

    def add(self, text, doubted=()):
        draft = spoken(text, f"talk{len(self.recordings)}", doubted)
        self.recordings.append(f"/recordings/{self.owner.upload(self.project, draft=draft)['id']}")

    def questions(self):
        return self.owner("GET", f"{self.url}/questions").json["questions"]

    def groups(self):
        return [{found["text"] for found in question["spellings"]} for question in self.questions()]

    def answer(self, text, spellings=None, status=201, **more):
        body = {"text": text, "spellings": spellings or sorted(self.groups()[0]), **more}
        reply = self.owner("POST", self.url, status, json=body).json
        running.run_pending(self.context, self.project["id"])
        return reply

    def text(self, number=0):
        words = self.owner("GET", f"{self.recordings[number]}/transcript").json["words"]
        return " ".join(word["text"] for word in words)

    def taken(self):
        with self.context.read() as session:
            return claims.taken(session, session.get(Project, self.project["id"])).sum()


@pytest.fixture
def names(owner, context):
    return Names(owner, context, FIRST, SECOND, UNRELATED)


def test_spellings_are_grouped_across_recordings_and_over_two_words(names):
    [question] = names.questions()
    assert names.groups() == [{"Zelenka", "Zelinka", "Zell Enka", "Zelenca"}]
    assert (question["places"], question["recordings"], question["proposal"]) == (6, 2, "Zelenka")
    assert len({sample["spelling"] for sample in question["samples"]}) == 3
    assert names.owner("GET", f"{names.url}/questions?q=nobody").json["total"] == 0


def test_an_answer_keeps_punctuation_is_not_asked_again_and_is_undone_whole(names):
    before = names.questions()
    name = names.answer("Želenka")
    assert names.text() == (
        "Today we read the work of Želenka. They say that Želenka's music was lost, and that (Želenka) was poor."
        " But old Želenka, who wrote it, did not mind. We know that Želenka was a friend of the king."
    )
    assert "young Želenka goes" in names.text(1)
    assert (name["places"], names.questions(), names.owner("GET", names.url).json["names"]) == (6, [], [name])
    assert names.taken()
    names.answer("Želenka", name["spellings"], 409)

    names.owner("DELETE", f"{names.url}/{name['id']}", 204)
    running.run_pending(names.context, names.project["id"])
    assert (names.text(), names.text(1), names.taken()) == (FIRST, SECOND, 0)
    assert names.groups() == [{found["text"] for found in before[0]["spellings"]}]


def test_what_is_left_out_stays_although_the_machines_learn_the_name(names):
    body = {"text": "Zelenka", "spellings": ["Zelenka", "Zell Enka", "Zelenca"]}
    split, other = names.owner("POST", f"{names.url}/preview", json=body).json["places"]
    assert (split["text"], split["new_text"], other["recording"]) == ("Zell Enka,", "Zelenka,", "talk1")
    assert names.text() == FIRST
    names.answer(**body, apart=["Zelinka"], left_out=[other["id"]])
    assert (names.text(), names.text(1)) == (FIRST.replace("Zell Enka", "Zelenka"), SECOND)
    assert [question["proposal"] for question in names.questions()] == ["Zelinka"]
    review = names.owner("GET", f"/projects/{names.project['id']}/review").json
    assert review["total"] == 0


def test_a_name_inside_another_change_keeps_the_rest_of_that_change(names):
    edit = {"first_word": 3, "end_word": 7, "text": "all Zelinka and Zelinka wrote."}
    names.owner("POST", f"{names.recordings[0]}/changes", json=edit)
    assert names.questions()[0]["proposed_by"] == "requester"
    names.answer("Zelenka")
    assert names.text().startswith("Today we read all Zelenka and Zelenka wrote. They say")


def test_a_term_of_the_materials_is_proposed_and_two_terms_stay_apart(names):
    def give(text):
        names.owner("POST", f"/projects/{names.project['id']}/materials", data={"file": (io.BytesIO(text), "t.txt")})

    give(b"Zellenkah")
    assert [(q["proposal"], q["proposed_by"]) for q in names.questions()] == [("Zellenkah", "materials")]
    give(b"Zelenka\nZelinka")
    assert sorted(question["proposal"] for question in names.questions()) == ["Zelenka", "Zelinka"]


def test_a_name_is_a_term_where_it_is_said_and_for_later_recordings_only(names):
    def bases():
        with names.context.read() as session:
            stored = dict(session.execute(select(Adaptation.recording_id, Adaptation.basis)).all())
        return [stored[url.rpartition("/")[2]] for url in names.recordings]

    before = bases()
    names.answer("Zelenka")
    assert [old != new for old, new in zip(before, bases(), strict=True)] == [True, True, False]
    names.add(SECOND.replace("Zelenca", "Zalenker"), doubted=["Zalenker"])
    [change] = names.owner("GET", f"{names.recordings[-1]}/changes").json["changes"]
    assert (change["text"], change["source"], change["status"]) == ("Zelenka", "glossary", "applied")

    [name] = names.owner("GET", names.url).json["names"]
    names.owner("DELETE", f"{names.url}/{name['id']}", 204)
    running.run_pending(names.context, names.project["id"])
    assert [names.owner("GET", f"{url}/changes").json["changes"] for url in names.recordings] == [[]] * 4


def test_leaving_a_name_as_it_is_changes_nothing_and_ends_the_question(names):
    assert names.answer(None)["places"] == 0
    assert (names.text(), names.questions()) == (FIRST, [])


@pytest.mark.parametrize("wrong", [{"text": "..."}, {"apart": ["zelinka"]}], ids=str)
def test_a_bad_answer_is_refused_by_its_field(names, wrong):
    assert list(names.answer(**{"text": "Zelenka"} | wrong, status=422)["errors"]) == list(wrong)
    assert names.text() == FIRST
