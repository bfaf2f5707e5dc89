import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.adaptation import language, matching, proposing, spelling, terms, voting
from dispatcher.adaptation.guesses import Guess
from dispatcher.adaptation.scene import Scene
from dispatcher.planning import error_model
from dispatcher.services import describing
from dispatcher.transcripts import changes
from dispatcher.transcripts.applying import apply_changes
from tests.spoken import spoken

words = st.lists(st.sampled_from(["a", "cat", "sat,", "Cat", "uh", "12", "猫", "mat.", "—", "Zorn's"]), min_size=1)


def scene_of(text, known=(), others=(), tongue="en"):
    draft = spoken(text)
    doubt = np.full(2 * len(draft) + 1, 0.3)
    model = language.Model(tongue, [language.count_lines(own, tongue) for own in ([], known, [])])
    ballots = voting.ballots(draft, doubt, list(map(spoken, others)))
    return Scene(draft, doubt, model, terms.of(known, tongue), ballots)


def test_terms_are_short_lines_names_and_rare_words():
    slides = "Krebs cycle\nIt was found by Hans Adolf Krebs, and it oxidises what we eat.\n12\nkrebs CYCLE\nKrebs cycle"
    assert set(terms.of([slides], "en")) == {"Krebs cycle", "Hans Adolf Krebs", "Krebs", "Adolf", "Hans", "oxidises"}


def test_a_list_in_capitals_does_not_shout_in_the_transcript():
    assert set(terms.of(["JOE KAESER\nSG&A\nKPMG"], "en")) == {"Joe Kaeser", "Kaeser", "SG&A", "KPMG"}


@pytest.mark.parametrize(
    ("one", "other"), [("Phaedra", "Faedra"), ("knight", "nite"), ("Zoë", "zoe"), ("Smyth", "Smith"), ("S&P", "SNP")]
)
def test_spellings_of_one_sound_meet(one, other):
    assert spelling.sound(one) == spelling.sound(other)


@pytest.mark.parametrize(
    ("text", "term", "wanted"),
    [
        ("We met “Rudolfo,” today", "Rodolfo", "We met “Rodolfo,” today"),
        ("It is Rudolfo's horse", "Rodolfo", "It is Rodolfo's horse"),
        ("we met had algo there", "Hidalgo", "we met hidalgo there"),
        ("Over to Steve Rashy now", "Steve Rasche", "Over to Steve Rasche now"),
    ],
)
def test_a_term_takes_the_case_and_punctuation_of_its_place(text, term, wanted):
    scene = scene_of(text, [term])
    dressed = (scene.style.dressed(m.guess) for m in matching.find(scene))
    assert wanted in [apply_changes(scene.draft, [changes.Change(*g.slots, g.text)]).text() for g in dressed]


def test_one_term_is_not_turned_into_another():
    assert not matching.find(scene_of("Michele spoke", ["Michele\nMichelle"]))


def test_other_drafts_do_not_change_how_hesitations_and_figures_are_written():
    [ballot] = scene_of("we uh sold twelve hats today", others=["we sold 12 hats to day um"]).ballots
    assert not list(ballot.guesses())


def test_a_vote_is_for_what_brings_the_drafts_closer():
    [ballot] = scene_of("the cat sat on a hat today", others=["the cat sat on the mat today"]).ballots
    assert {Guess(4, 6, "the mat"), Guess(4, 5, "the"), Guess(5, 6, "mat")} == set(ballot.guesses())
    assert [ballot.vote(Guess(*g)).by_word for g in ((5, 6, "mat"), (5, 6, "bat"), (1, 2, "bat"))] == [1, 0, -1]


def test_the_same_draft_given_twice_votes_once():
    scene = scene_of(
        "the cat sat on a hat", others=["the cat sat on a mat", "The cat sat on a mat.", "The cat sat on a hat"]
    )
    assert len(scene.ballots) == 1


@given(words, st.lists(words, max_size=3), words, st.sampled_from(["en", None]))
def test_any_drafts_and_materials_give_chances_and_hints(draft, others, known, tongue):
    scene = scene_of(" ".join(draft), ["\n".join([*known, "Zorne", "Kat"])], map(" ".join, others), tongue)
    judged = proposing.propose(scene)
    for guess, _, right, doubt in judged:
        assert 0 <= guess.first_word <= guess.end_word <= len(draft)
        assert 0 < right <= doubt <= 1
    assert np.isfinite(
        proposing.hints(scene, judged, error_model.describe(describing.words_of(scene.draft, tongue)))
    ).all()
