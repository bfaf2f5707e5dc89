"""Workers answer while the requester edits, decides, answers names and withholds, in any order."""

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from api.app import create_app
from dispatcher.services import access
from tests.api.conftest import Caller
from tests.cast import one_database
from tests.scenes import Scene
from tests.servers import ADMIN_TOKEN

TEXT = "we _met_ Zelinka there. | He _sad_ that that || _it_ was Zelinka's | own _work_"
SECRET, SECRET_SECONDS = "own", [10.5, 10.7]
PICK = st.integers(0, 30)
# Few words and places, so that people often type the same.
TYPING = st.tuples(PICK, st.integers(0, 2), st.lists(st.sampled_from(["that", "Said,", "said", "Zelinka"]), max_size=2))


def retyped(text, typing):
    words, (at, count, new) = text.split(), typing
    at %= len(words) + 1
    return " ".join(words[:at] + new + words[at + count :])


def place(change):
    """In slots."""
    first, end = change["first_word"], change["end_word"]
    return set(range(2 * first + (first < end), 2 * end + (first == end)))


class Decisions(RuleBasedStateMachine):
    def __init__(self, owner, context):
        super().__init__()
        self.scene = Scene(owner, context, TEXT)
        self.accepted, self.rejected, self.is_withheld = [], [], False

    @initialize(standing=st.sampled_from(["trusted", "checked"]))
    def lease(self, standing):
        workers = [self.scene.join("ann"), self.scene.join("bob"), self.scene.join("cy", standing)]
        leased = zip(workers, self.scene.lease_again(*workers), strict=True)
        self.segments = [(worker, segment) for worker, own in leased for segment in own]
        self.newcomer = self.scene.join("di")

    @precondition(lambda self: self.segments)
    @rule(pick=PICK, typing=TYPING)
    def answer(self, pick, typing):
        worker, segment = self.segments.pop(pick % len(self.segments))
        self.scene.answer(worker, segment, segment["line"], retyped(segment["line"], typing))

    @rule(typing=TYPING)
    def answer_a_new_line(self, typing):
        segments = self.scene.lease(self.newcomer)
        if self.is_withheld:
            assert SECRET not in " ".join(segment["line"] for segment in segments).split()
        text = self.scene.text()
        for segment in segments:
            # Where a segment is asked a second time, its lines leave out what other workers typed there.
            assert segment["line"] in text or self.scene.changes()
            for change in self.accepted:
                if segment["first_word"] <= change["first_word"] < change["end_word"] <= segment["end_word"]:
                    assert change["text"] in segment["line"]
        if segments:
            self.scene.answer(self.newcomer, segments[0], segments[0]["line"], retyped(segments[0]["line"], typing))
            self.scene.give_back(self.newcomer)

    @rule(pick=PICK, typing=TYPING, regretted=st.booleans())
    def edit(self, pick, typing, regretted):
        paragraphs = self.scene.paragraphs()
        first, end, shown = paragraphs[pick := pick % len(paragraphs)]
        if (text := retyped(shown, typing)) != shown:
            wanted = [text if index == pick else old for index, (*_, old) in enumerate(paragraphs)]
            before, old = self.scene.text(), {change["id"] for change in self.scene.changes()}
            self.scene.edit(first, end, text, shown=shown)
            assert self.scene.text().split() == " ".join(wanted).split()
            if regretted:
                for change in self.scene.changes("applied"):
                    if change["id"] not in old:
                        self.scene.decide(change, True)
                assert self.scene.text() == before
            self.note_decisions()

    @rule(pick=PICK, undone=st.booleans())
    def decide(self, pick, undone):
        if changes := self.scene.changes():
            change, before = changes[pick % len(changes)], self.scene.text()
            assert self.scene.decide(change, undone) == ("undone" if undone else "applied")
            if undone and change["status"] == "applied" and change["source"] == "worker":
                assert self.scene.text() != before
            assert undone or change["text"] in self.scene.text()
            self.note_decisions(change, undone)

    @rule(name=st.sampled_from(["Zelenka", "[name removed]"]))
    def answer_a_name(self, name):
        if "Zelinka" in self.scene.text():
            self.scene.owner(
                "POST", f"/projects/{self.scene.project['id']}/names", json={"text": name, "spellings": ["Zelinka"]}
            )
            assert "Zelinka" not in self.scene.text()
            self.note_decisions()

    @rule()
    def withhold(self):
        self.is_withheld = not self.is_withheld
        self.scene.set(withheld=[SECRET_SECONDS] * self.is_withheld)

    @rule()
    def run_jobs(self):
        self.scene.settle()

    def note_decisions(self, change=None, undone=None):
        """Only the requester's own step may move a decision, so what stands after one must stand until the next."""
        mine = {old["id"] for old in self.accepted} | ({change["id"]} if undone is False else set())
        self.accepted = [c for c in self.scene.changes("applied") if c["source"] == "requester" or c["id"] in mine]
        self.rejected = [change for change in self.scene.changes("undone") if change["source"] != "requester"]

    @invariant()
    def decisions_stand(self):
        applied = self.scene.changes("applied")
        for change in self.accepted:
            assert any(place(change) <= place(other) and change["text"] in other["text"] for other in applied)
        for change in self.rejected:
            again = (other for other in applied if other["source"] != "requester" and place(other) == place(change))
            assert change["text"] not in [other["text"] for other in again]

    @invariant()
    def pages_and_downloads_agree(self):
        words, files = self.scene.text().split(), self.scene.zipped("format=txt,ctm,srt,csv,jsonl")
        if self.is_withheld:
            assert not any(SECRET in text.replace(",", " ").split() for text in files.values())
        else:
            assert [word for word in files["talk.txt"].split() if word not in ("A:", "B:")] == words
            assert sorted(row.split()[4] for row in files["talk.ctm"].splitlines()) == sorted(words)


@one_database
def test_decisions_stand_and_pages_and_downloads_agree(context):
    access.set_up_admin(context, ADMIN_TOKEN)
    owner = Caller(create_app(context), ADMIN_TOKEN)
    # Shrinking a failure would take an hour.
    options = settings(
        max_examples=12, stateful_step_count=20, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(lambda: Decisions(owner, context), settings=options)
