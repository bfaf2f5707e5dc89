import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.transcripts.raw import Passage, RawDraft
from dispatcher.transcripts.repair import repair
from tests.dispatcher.transcripts.drafts import assert_sound, said_by, timed


def passage(*rows, **about):
    return Passage([(*row, None, None, None, None)[:5] for row in rows], **about)


def repaired(*passages):
    return repair(RawDraft(list(passages), channels_may_echo=False), "talk")


def test_an_overlap_shortens_the_earlier_word():
    assert timed(repaired(passage(("a", 0, 1.2), ("b", 1, 2)))) == [("a", 0, 1), ("b", 1, 2)]


def test_words_of_no_length_get_ten_milliseconds():
    assert timed(repaired(passage(("a", 1, 1), ("b", 1, 2)))) == [("a", 1, 1.01), ("b", 1.01, 2)]


def test_untimed_words_share_the_gap_and_are_audible_in_all_of_it():
    t = repaired(passage(("a", 0, 1), ("12",), ("34",), ("b", 3, 4)))
    assert timed(t)[1:3] == [("12", 1, 2), ("34", 2, 3)]
    assert (t.audible_start.tolist(), t.audible_end.tolist()) == ([0, 1, 1, 3], [1, 3, 3, 4])


def test_one_wild_time_moves_no_other_word():
    t = repaired(passage(("a", 0, 1), ("b", 900, 901), ("c", 2, 3), ("d", 3, 4)))
    assert timed(t) == [("a", 0, 1), ("b", 1, 2), ("c", 2, 3), ("d", 3, 4)]


def test_an_item_of_several_words_is_split_within_its_time():
    assert timed(repaired(passage(("New Rio", 2, 4), ("x", 9, 10))))[:2] == [("New", 2, 3), ("Rio", 3, 4)]


def test_punctuation_hangs_on_its_word_but_symbols_are_words():
    t = repaired(passage(("¿",), ("Qué", 1, 2), ("?",), ("&", 3, 4)))
    assert timed(t) == [("¿Qué?", 1, 2), ("&", 3, 4)]


def test_overlapping_cues_keep_their_words_apart_and_their_spans():
    t = repaired(Passage(text="c d", start=2, end=6), Passage(text="a b", start=0, end=4))
    assert timed(t) == [("a", 0, 1), ("b", 1, 2), ("c", 2, 4), ("d", 4, 6)]
    assert t.audible_end.tolist() == [4, 4, 6, 6]


def test_people_who_talk_at_once_are_ordered_by_phrase():
    left = passage(("so", 0, 1), ("then", 1, 2), ("right", 5, 6), channel="L")
    t = repaired(left, passage(("oh", 0.5, 1.5), ("yes", 1.5, 2.5), channel="R"))
    assert (t.text(), t.start.tolist()) == ("so then oh yes right", [0, 1, 0.5, 1.5, 5])


def test_one_label_on_two_channels_is_two_speakers():
    t = repaired(*(passage(("hi", i, i + 1), channel=i, speaker=0) for i in (0, 1)))
    assert said_by(t) == ["Channel 0, speaker 0", "Channel 1, speaker 0"]


@pytest.mark.parametrize(
    ("given_scores", "expected"),
    [((1, 1), (np.nan, np.nan)), ((None, None), (np.nan, np.nan)), ((90, 45), (0.9, 0.45)), ((1.0001, 0), (1, 0))],
)
def test_confidence_is_a_probability_or_missing(given_scores, expected):
    t = repaired(passage(*(("a", i, i + 1, score) for i, score in enumerate(given_scores))))
    np.testing.assert_allclose(t.confidence, expected)


TIMES = st.none() | st.floats(0, 30)
ROWS = st.tuples(st.text("abc", min_size=1, max_size=3), TIMES, TIMES, TIMES, st.sampled_from([None, "x", "y"]))
PASSAGES = st.builds(Passage, st.lists(ROWS, max_size=8), start=TIMES, end=TIMES, channel=st.integers(0, 1))


@given(st.lists(PASSAGES, max_size=4))
def test_any_times_are_repaired_without_losing_a_word(passages):
    passages = [passage(("first", 0, 1), channel=0), *passages]
    t = repaired(*passages)
    assert_sound(t)
    assert sorted(t.words) == sorted(item[0] for own in passages for item in own.items)


@given(st.lists(ROWS, max_size=12))
def test_repairing_again_changes_nothing(rows):
    once = repaired(passage(("first", 0, 1, None, "x"), *rows))
    again = repaired(passage(*((*row, None, who) for row, who in zip(timed(once), said_by(once), strict=True))))
    assert timed(again) == timed(once)
