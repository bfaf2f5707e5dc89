from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.adaptation import language, ngrams
from dispatcher.adaptation.language import Passage, Swap, Texts

texts = st.lists(st.integers(1, 4), max_size=30)


def grams_of(words):
    padded = [0, 0, *words]
    return np.array([padded[i : i + 3][::-1] for i in range(len(words))], np.uint64).reshape(-1, 3)


def witten_bell(words, gram, base):
    """The slow twin. `gram` is in reading order."""
    lower = witten_bell(words, gram[1:], base) if len(gram) > 1 else base
    after = Counter(words[i] for i in range(len(gram) - 1, len(words)) if words[i - len(gram) + 1 : i] == gram[:-1])
    return (after[gram[-1]] + len(after) * lower) / (after.total() + len(after)) if after else lower


@given(texts, st.lists(st.integers(1, 5), min_size=2, max_size=2))
def test_the_model_is_witten_bell_and_sums_to_one(words, history):
    asked = np.array([[word, *history[::-1]] for word in range(1, 6)], np.uint64)
    found = ngrams.probabilities(ngrams.count(grams_of(words)), asked, np.full(5, 0.2))
    assert found == pytest.approx([witten_bell(words, [*history, word], 0.2) for word in range(1, 6)])
    assert found.sum() == pytest.approx(1)


def test_em_finds_the_mixture_that_made_the_text():
    random, parts = np.random.default_rng(0), np.array([[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.05, 0.05, 0.9]])
    words = random.choice(3, 20_000, p=np.array([0.6, 0.1, 0.3]) @ parts)
    assert language.fit_weights(parts.T[words], [1 / 3] * 3) == pytest.approx([0.6, 0.1, 0.3], abs=0.02)


def test_each_recording_leans_on_the_materials_as_far_as_they_fit_it():
    slides = "the krebs cycle oxidises acetyl groups in the mitochondrial matrix"
    materials = [language.count_lines(own, "en") for own in ([], [slides])]
    talk = "thank you all for coming and i hope that we can meet again some time next year before the long holidays"

    def heard(text):
        return Texts("en", materials, language.read([Passage(text.split())], "en"))

    models = language.adapted({"biology": heard(slides), "farewell": heard(talk), "unheard": heard("")})
    assert models["biology"].weights[2] > models["unheard"].weights[2] > models["farewell"].weights[2]


@pytest.mark.parametrize(("spoken", "materials"), [("en", []), (None, ["Ladies and gentlemen"])])
def test_words_that_fit_their_place_are_more_fluent(spoken, materials):
    model = language.Model(spoken, [language.count_lines(own, spoken) for own in ([], materials, [])])
    right, wrong = ["ladies", "and", "Gentlemen,", "welcome"], ["ladies", "and", "elementals,", "welcome"]
    better, worse = model.fluency([Swap.of(wrong, 2, 3, right[2]), Swap.of(right, 2, 3, wrong[2])])
    assert better == -worse > 3
