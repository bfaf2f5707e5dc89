import numpy as np

from dispatcher.simulation.comparison import Trial
from dispatcher.simulation.people import HABITS, Person
from dispatcher.simulation.reference import Reference
from dispatcher.transcripts import reading

DRAFT = reading.read(b"t A 0 1 The 0.9\nt A 1 1 bat 0.9\nt A 4 1 mat. 0.9\n", "t.ctm")[0]
TRUTH = Reference.of(DRAFT, "the bat sat on mat")


def test_missing_words_are_heard_only_in_their_gap():
    assert [TRUTH.heard(*span) for span in [(0, 2), (2, 4), (4, 5)]] == [["the", "bat"], ["sat", "on"], ["mat"]]
    assert TRUTH.errors(DRAFT) == 2


def test_an_editor_keeps_the_drafts_spelling_and_a_retyper_does_not():
    random = np.random.default_rng(0)
    texts = [Person(habit).answer("The bat,", TRUTH, 0, 3, random)[0] for habit in HABITS.values()]
    assert texts == ["The bat, sat", "the bat sat"]


def test_enough_budget_removes_every_error():
    assert Trial([TRUTH], 3600).run("earmark", 0)[-1][1] == 2


def test_a_crowd_on_real_calls_spends_the_budget_and_beats_the_blocks(shared_data):
    path = shared_data / "earnings" / "4387332.ctm"
    truth = Reference.of(reading.read(path.read_bytes(), path.name)[0], path.with_suffix(".ref.txt").read_text())
    trial = Trial([truth], 1200, workers=3)
    (spent, ours), (_, by_confidence), (_, linear) = (trial.run(p, 0)[-1] for p in ("earmark", "confidence", "linear"))
    assert 0.97 * 1200 <= spent <= 1200
    assert ours > by_confidence > linear > 0
