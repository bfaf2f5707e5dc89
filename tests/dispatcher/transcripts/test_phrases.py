import numpy as np

from dispatcher.transcripts.phrases import phrase_bounds
from tests.dispatcher.transcripts.drafts import read_one, spoken


def test_phrases_end_at_pauses_sentences_and_turns():
    t = read_one("t A 0 1 Mr.\nt A 1 1 Li\nt A 3 1 left.\nt A 4 1 So\nt B 5 1 what")
    assert phrase_bounds(t).tolist() == [0, 2, 3, 4, 5]


def test_a_long_run_is_cut_at_its_longest_pause():
    t = read_one("t A 0 1 a\nt A 1.3 1 b\nt A 2.4 1 c\nt A 3.4 1 d")
    assert phrase_bounds(t, max_words=3).tolist() == [0, 1, 4]


def test_speech_without_pauses_is_cut_into_even_phrases():
    lengths = np.diff(phrase_bounds(spoken("word " * 1000, lasting=1)))
    assert lengths.sum() == 1000
    assert 10 <= lengths.min() <= lengths.max() <= 20
