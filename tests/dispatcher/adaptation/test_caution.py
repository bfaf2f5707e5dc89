"""Real slides and short drafts must leave right words alone, and a change must fit into its sentence."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.adaptation import proposing, terms
from dispatcher.adaptation.dressing import Style
from dispatcher.adaptation.guesses import Guess
from dispatcher.transcripts import changes, tokens
from dispatcher.transcripts.applying import apply_changes
from tests.dispatcher.adaptation.test_guessing import scene_of
from tests.spoken import spoken


def likely(scene):
    return {item.guess.text for item in proposing.propose(scene) if item.right > 0.5}


@pytest.mark.parametrize(
    ("said", "slide", "tongue"),
    [
        ("ribosomes", "The Ribosome", "en"),
        ("lysosome", "Lysosomes", "en"),
        ("Cresswell", "Cresswell's", "en"),
        ("mitochondrion", "Mitochondria", "en"),
        ("phosphorylated", "Phosphorylation", "en"),
        ("mid point", "Midpoints", "en"),
        ("Ribosoms", "Ribosomen", "de"),
        ("unsaturated", "Saturated", "en"),
        ("alignment", "Realignment", "en"),
        ("T-lymphocyte", "Lymphocyte", "en"),
        ("tRNA", "rRNA", "en"),
        ("afferent", "Efferent", "en"),
        ("hypotonic", "Hypertonic", "en"),
        ("alkanes", "Alkenes", "en"),
        ("John Smith", "johnsmith@uni.edu", "en"),
        ("arg max", "np.argmax", "en"),
    ],
)
def test_slides_do_not_change_a_words_form_or_swap_it_for_its_twin(said, slide, tongue):
    text = f"We come to the {said}~ and then to the sitoplazm~ today"
    assert likely(scene_of(text, [f"{slide}\ncytoplasm"], tongue=tongue)) <= {"cytoplasm"}


@pytest.mark.parametrize(
    ("said", "term", "wanted"),
    [
        ("cap ex,", "CapEx", [("CapEx,", True)]),
        ("wellsfargo", "Wells Fargo", [("Wells Fargo", False)]),
        ("conoco phillips", "ConocoPhillips", [("ConocoPhillips", True)]),
        ("sales force", "Salesforce", [("Salesforce", False)]),
        ("mito chondria", "mitochondria", [("mitochondria", True)]),
        ("linked list", "LinkedList", [("LinkedList", False)]),
        ("take away", "Takeaway", [("Takeaway", False)]),
        ("phosphofructokinase", "phospho fructokinase", [("phospho fructokinase", False)]),
        ("cell membrane", "Ions cross the cellmembrane in two ways", []),
        ("neural networks", "https://example.edu/neuralnetworks/", []),
        ("batch size", "batch_size", []),
        ("every day", "Everyday", []),
        ("a very", "Avery", []),
        ("cap, ex", "CapEx", []),
        ("cannot", "Can Not", []),
        ("CapEx", "CapEx", []),
    ],
)
def test_a_terms_spacing_is_taken_unless_the_words_are_ordinary_as_they_stand(said, term, wanted):
    scene = scene_of(f"We come to {said} and then we stop", [term])
    scene = replace(scene, doubt=np.full(len(scene.doubt), 0.3 if "cap" in said else 0.02))
    assert [(item.guess.text, item.right > 0.5) for item in proposing.respaced(scene)] == wanted


@pytest.mark.parametrize(("said", "term"), [("canvas suit", "CanvasSuit"), ("Donau Dampfschiff", "Donaudampfschiff")])
def test_a_term_does_not_take_the_place_of_half_of_itself(said, term):
    assert not proposing.propose(scene_of(f"We come to the {said} and then we stop", [term]))


def test_a_headings_capitals_are_not_a_terms():
    slides = "ENDOPLASMIC RETICULUM\nUNESCO\nCytoplasm\nCytoplasm\nIt is all in the cytoplasm of the cell."
    assert set(terms.of([slides], "en")) == {"endoplasmic reticulum", "endoplasmic", "reticulum", "UNESCO", "cytoplasm"}


def test_in_a_short_recording_one_other_draft_only_suggests_against_a_sure_word():
    text = "so today we are going to talk about the way that ships were built in the north and why they sank"
    scene = scene_of(text, others=[text.replace("ships", "chips")])
    scene = replace(scene, doubt=np.full(len(scene.doubt), 0.05))
    assert [(item.guess.text, item.right < 0.5) for item in proposing.propose(scene)] == [("chips", True)]


@pytest.mark.parametrize(
    ("text", "guess", "wanted"),
    [
        ("We saw it it. Then we left.", (3, 4, ""), "We saw it. Then we left."),
        ("We saw it. And then we left.", (3, 4, ""), "We saw it. Then we left."),
        ("We saw it it, then left.", (3, 4, ""), "We saw it, then left."),
        ("He said “a go home” twice.", (2, 3, ""), "He said “go home” twice."),
        ("We saw it. Oh. Then we left.", (3, 4, ""), "We saw it. Then we left."),
        ("We saw it. We left, we did.", (3, 3, "then"), "We saw it. Then we left, we did."),
        ("We saw it. We left.", (3, 3, "too."), "We saw it too. We left."),
        ("We saw it. I left.", (3, 3, "then"), "We saw it. Then I left."),
        ("We saw it", (3, 3, "too"), "We saw it too"),
        ("We saw the cost. A man left the room.", (3, 5, "coast the"), "We saw the coast. The man left the room."),
        ("We saw a man in the room.", (2, 3, "The"), "We saw the man in the room."),
        ("We went Barack and came back.", (2, 3, "back"), "We went back and came back."),
        ("We met Mrs. Grey in a gray hat.", (3, 4, "Gray"), "We met Mrs. Gray in a gray hat."),
        ("We met Mr. Grey there.", (2, 3, "Miss"), "We met Miss Grey there."),
        ("We met Miss Grey there.", (2, 3, "Mrs."), "We met Mrs. Grey there."),
        ("It cost $15 then.", (2, 3, "50"), "It cost $50 then."),
        ("WE MET RUDOLFO THERE", (2, 3, "Rodolfo"), "WE MET RODOLFO THERE"),
    ],
)
def test_a_change_keeps_the_marks_and_capitals_of_its_sentence(text, guess, wanted):
    draft = spoken(text)
    dressed = Style(draft).dressed(Guess(*guess))
    assert apply_changes(draft, [changes.Change(*dressed.slots, dressed.text)]).text() == wanted


def test_a_draft_in_capitals_does_not_shout_in_its_guesses():
    [ballot] = scene_of("The cat sat on a hat today", others=["THE CAT SAT ON A MAT TODAY"]).ballots
    assert [guess.text for guess in ballot.guesses()] == ["mat"]


odd_words = st.lists(
    st.sampled_from(["a", "Cat.", "sat,", "“The", "end.”", "—", "$5", "Dr.", "猫", "...", "I"]), max_size=5
)


@given(odd_words.filter(bool), odd_words, st.integers(0, 5), st.integers(0, 5))
def test_dressing_changes_no_word(old, new, first, end):
    draft = spoken(" ".join(old))
    guess = Guess(*sorted((min(first, len(old)), min(end, len(old)))), " ".join(new))
    if dressed := Style(draft).dressed(guess):
        one, other = ([*old[: g.first_word], *g.text.split(), *old[g.end_word :]] for g in (guess, dressed))
        assert "".join(tokens.comparable(one)) == "".join(tokens.comparable(other))
