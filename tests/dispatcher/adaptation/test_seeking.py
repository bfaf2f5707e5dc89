import numpy as np
import pytest

from dispatcher.adaptation.recogniser import Step, seeking
from dispatcher.transcripts import reading

TERMS = ["Antikythera", "Andrey Markov", "Symi"]


def draft_of(text):
    lines = (f"a A {index / 2} 0.4 {word}\n" for index, word in enumerate(text.split()))
    return reading.read("".join(lines).encode(), "a")[0]


@pytest.mark.parametrize(
    ("drafted", "second", "taken"),
    [
        ("off anti kithra a rock", "off Antikythera, a stone", [(1, 3, "Antikythera")]),
        ("they stoptoff antikivra then", "they stopped off Antikythera then", [(2, 3, "Antikythera")]),
        ("by andrey mark of then", "by Andrey Markov then", [(1, 4, "Andrey Markov")]),
        ("of simmy's divers", "of Symi's divers", [(1, 2, "Symi")]),
        ("of Symi's divers", "of Symi divers", []),
        ("one two three four five six seven end", "one Symi end", []),
        ("one end", "one Symi end", []),
        ("one two three", "", []),
    ],
)
def test_only_short_replacements_that_bring_in_a_term_are_taken(drafted, second, taken):
    draft = draft_of(drafted)
    assert seeking.heard(draft, TERMS, [Step(0, [0, len(draft), second])]) == taken


def test_only_stretches_where_a_term_could_be_are_heard_again_each_with_its_own():
    draft = draft_of(" ".join(["the"] * 100 + ["antikivra"] + ["the"] * 100 + ["Symi"] + ["the"] * 100 + ["simmy"]))
    found = list(seeking.stretches(draft, np.zeros(2 * len(draft) + 1), TERMS, "en"))
    assert [stretch.terms for stretch in found] == [["Antikythera"], ["Symi"]]
    assert found[0].first_word < 100 < found[0].end_word < 120
