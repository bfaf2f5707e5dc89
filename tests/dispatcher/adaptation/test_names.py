import pytest
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.adaptation.names import grouping, respelling
from dispatcher.adaptation.names.concordance import Concordance
from dispatcher.adaptation.names.wording import Wording
from dispatcher.transcripts import changes, reading
from dispatcher.transcripts.applying import apply_changes
from tests.cast import spoken
from tests.dispatcher.transcripts.drafts import apart


def draft_of(text):
    return reading.read(spoken(text), "talk.ctm")[0]


@pytest.mark.parametrize(
    ("text", "spelling", "name", "expected"),
    [
        ("Kubectal is slow. So is Kubectal, no?", "kubectal", "kubectl", "Kubectl is slow. So is kubectl, no?"),
        ("it was “Ojoe’s” hat", "Ojoe", "Ojo", "it was “Ojo’s” hat"),
        ("Ifone sales fell", "ifone", "iPhone", "iPhone sales fell"),
        ("WE MET OJOE TODAY", "Ojoe", "Ojo", "WE MET OJO TODAY"),
        ("by van Goff and by Goff.", "Goff", "van Gogh", "by van Gogh and by van Gogh."),
        ("at Yahu! and Yahu, too", "Yahu", "Yahoo!", "at Yahoo! and Yahoo!, too"),
        ("at Masey's and Masey.", "Masey", "Macy's", "at Macy's and Macy's."),
        ("then Mrs. Gray wore “gray”", "Gray", "Grey", "then Mrs. Grey wore “gray”"),
        ("ask Dr. Ebitdah now", "Ebitdah", "ebitda", "ask Dr. ebitda now"),
    ],
)
def test_a_name_is_written_as_its_place_needs(text, spelling, name, expected):
    draft = draft_of(text)
    own = Concordance(Wording.of(draft, []), "en")
    places = respelling.everywhere(own, [spelling], name)
    assert apply_changes(draft, list(respelling.as_changes(own.wording, places))).text() == expected


def test_plurals_ordinary_words_and_neighbours_are_not_taken_for_spellings():
    text = "a Munchkin saw two Munchkins and a Munchkin. We were accretive, not accretion, so accretive it is"
    own = Concordance(Wording.of(draft_of(text), []), "en")
    found = grouping.groups({"r": own}, {"r": 1}, grouping.Known({}, {}, (), ()))
    assert sorted([spelling.key for spelling in group.spellings] for group in found) == [["accretive"], ["munchkin"]]


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 3), st.integers(0, 3)), max_size=4))
def test_the_wording_is_the_transcript(edits):
    draft, new = draft_of("a b c d e f"), []
    for number, (first, length, words) in enumerate(edits):
        end = min(first + length, 6)
        text = " ".join(f"x{number}y{word}" for word in range(words))
        new.append(changes.Change(2 * first + (first < end), 2 * end + (first == end), text))
    wording = Wording.of(draft, new := apart(new))
    assert wording.words(0, len(wording)) == apply_changes(draft, new).words
    assert len(wording.slots) == len(wording)
