import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dispatcher.quality import settling
from dispatcher.transcripts import changes as all_changes
from dispatcher.transcripts import editing, retyping
from dispatcher.transcripts.applying import apply_changes
from dispatcher.transcripts.changes import Change, Source, in_order, over_words, overlap
from dispatcher.transcripts.difference import difference
from tests.dispatcher.transcripts.drafts import apart, assert_same, assert_sound, read_one, said_by, spoken, timed


def answer(draft, first_word, end_word, text, before=None, after=None):
    shown = draft.text(0, first_word), draft.text(first_word, end_word), draft.text(end_word)
    line = retyping.as_line(shown, before, text, after)
    return difference(draft, 0, len(draft), line, asked=(2 * first_word, 2 * end_word + 1))


def corrected(screen, text, **context):
    """The transcript after one answer. In `screen`, brackets hold the segment and the rest is grey."""
    before, shown, after = (part.split() for part in screen.replace("]", "[").split("["))
    draft = spoken(" ".join(before + shown + after))
    return apply_changes(draft, answer(draft, len(before), len(before + shown), text, **context)).text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  a b\nc ", []),
        ("a x c", [Change(3, 4, "x")]),
        ("a B, c", [Change(3, 4, "B,")]),
        ("a b x y c", [Change(4, 5, "x y")]),
        ("a c", [Change(3, 4, "")]),
        ("b c x", [Change(1, 2, ""), Change(6, 7, "x")]),
        ("A x b c", [Change(1, 2, "A"), Change(2, 3, "x")]),
        ("a x", [Change(3, 6, "x")]),
        ("", [Change(1, 6, "")]),
    ],
)
def test_changes_cover_only_what_differs(text, expected):
    assert answer(spoken("a b c"), 0, 3, text) == expected


@pytest.mark.parametrize(
    ("screen", "text", "expected"),
    [
        ("on the [red mat] all day", "the red hat all", "on the red hat all day"),
        ("on the [red mat] all day", "On the red mat, all day.", "on the red mat, all day"),
        ("a quick brown [fix] ran", "quik brown fox", "a quick brown fox ran"),
        ("he said [] no", "said well no", "he said well no"),
        ("I think that [that is] so", "that is", "I think that that is so"),
        ("I think that [that is] so", "that that is", "I think that that is so"),
        ("I think that [hat is] so", "that is", "I think that that is so"),
        ("we [had hat] had fun", "had had", "we had had had fun"),
        ("the cat [] sat", "the dog", "the cat the dog sat"),
        ("one [two] three", "one three", "one three"),
    ],
)
def test_grey_words_typed_again_are_not_doubled_but_real_repetitions_stay(screen, text, expected):
    assert corrected(screen, text) == expected


def test_corrected_context_is_applied_too():
    assert corrected("a b [c] d e", "y c", before="a b x", after="e") == "a b x y c e"


def test_unspaced_text_is_corrected_without_gaining_spaces():
    assert corrected("我们 [星期五 去] 公园", "星期六 要 去") == "我们星期六要去公园"
    assert corrected("我们 [用] 电脑", "用iPad") == "我们用iPad电脑"
    assert corrected("[ฉัน กิน ข้าว] แล้ว", "ฉันกินน้ำ") == "ฉันกินน้ำแล้ว"
    assert answer(spoken("星期五 去 公园"), 0, 3, "星期五去公园") == []


def settled(draft, *answers):
    """The text once some answers, each a list of changes, are all believed."""
    believed = [replace(change, answer_id=key, log_odds=5) for key, own in enumerate(answers, 1) for change in own]
    weighed = settling.settle([replace(change, id=key) for key, change in enumerate(believed, 1)], ())
    return apply_changes(draft, all_changes.applied(weighed)).text()


def test_the_later_of_overlapping_changes_wins_whole():
    changes = [Change(1, 4, "first")], [Change(3, 6, "second")], [Change(7, 8, "apart")]
    assert settled(spoken("a b c d"), *changes) == "a second apart"


def test_a_change_that_was_dropped_drops_no_other():
    assert settled(spoken("a b"), [Change(1, 2, "x")], [Change(1, 4, "y")], [Change(3, 4, "z")]) == "x z"


def test_no_half_of_one_workers_phrase_stands_beside_anothers_word():
    phrase = [Change(1, 2, "in", errors=1), Change(3, 4, "a", errors=1)]
    assert settled(spoken("on the mat"), phrase, [Change(3, 4, "this", errors=1)]) == "on this mat"
    assert settled(spoken("on the mat"), phrase, [Change(3, 4, "a", errors=1)]) == "in a mat"


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("a b x", "x c d", "a b x c d"),
        ("a B2 x", "x c d", "a B2 x c d"),
        ("a B2 x", "x C2 d", "a B2 x C2 d"),
        ("a b x", "x d", "a b x d"),
        ("a x", "x d", "a x x d"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_word_that_two_neighbours_both_add_appears_once(left, right, expected, order):
    draft = spoken("a b c d")
    first, second = [answer(draft, 0, 2, left), answer(draft, 2, 4, right)][::order]
    assert settled(draft, first, second) == expected


def test_new_words_are_timed_within_their_slots_and_have_no_confidence():
    t = apply_changes(spoken("a b c"), [Change(3, 4, "x y"), Change(4, 5, "z")])
    assert timed(t) == [("a", 0, 0.5), ("x", 1, 1.25), ("y", 1.25, 1.5), ("z", 1.5, 2), ("c", 2, 2.5)]
    assert np.isnan(t.confidence).tolist() == [False, True, True, True, False]


def test_a_gap_without_room_borrows_from_the_word_before():
    t = apply_changes(spoken("a b", lasting=1), [Change(2, 3, "x")])
    assert timed(t) == [("a", 0, 0.99), ("x", 0.99, 1), ("b", 1, 2)]


def test_a_word_between_turns_goes_to_the_unfinished_sentence():
    draft = read_one("talk A 0 1 Well\ntalk B 2 1 No.\ntalk A 4 1 see")
    t = apply_changes(draft, [Change(2, 3, "then"), Change(4, 5, "I")])
    assert (t.text(), said_by(t)) == ("Well then No. I see", list("AABAA"))


def test_everything_can_be_deleted():
    assert apply_changes(spoken("a b"), [Change(0, 5, "")]).words == []


def test_a_long_text_is_aligned_across_a_long_omission():
    rng = random.Random(0)
    words = [f"w{rng.randrange(500)}" for _ in range(20_000)]
    typed = words[:3000] + words[9000:]
    typed[::100] = ["new"] * len(typed[::100])
    draft = spoken(" ".join(words))
    t = apply_changes(draft, answer(draft, 0, len(words), " ".join(typed)))
    assert t.words == typed
    assert np.isnan(t.confidence).sum() == typed.count("new")


WORDS = st.lists(st.sampled_from(["a", "A", "a,", "b", "c.", "-", "猫", "犬。"]), max_size=8)
TEXTS = WORDS.map(" ".join)


@settings(max_examples=400)
@given(WORDS, WORDS, st.sampled_from([0.01, 0.5, 1]))
def test_applying_an_answer_gives_what_was_typed(shown, typed, lasting):
    draft = spoken(" ".join(["go", *shown]), lasting=lasting)
    changes = answer(draft, 0, len(draft), " ".join(typed))
    t = apply_changes(draft, changes)
    assert t.words == typed
    assert apart(changes) == changes
    assert_sound(t)


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 5), TEXTS), max_size=6))
def test_any_changes_leave_a_sound_transcript_and_the_draft_alone(proposals):
    rows = "talk A 0 1 a\ntalk A 1 0 b\ntalk B 0.5 2 c\ntalk B 2.5 1 d.\ntalk A 3 1 e\ntalk A 9 1 f"
    draft = read_one(rows)
    assert_sound(apply_changes(draft, apart(Change(first, min(first + n, 13), text) for first, n, text in proposals)))
    assert_same(draft, read_one(rows))


PLACES = st.tuples(st.integers(0, 6), st.integers(0, 3), TEXTS)


def at(first, length, text):
    return replace(over_words(first, min(first + length, 6), text), source=Source.REQUESTER)


def edited(draft, applied, new):
    assert apart(new) == new
    return in_order(new + [change for change in applied if not any(overlap(change, other) for other in new)])


@settings(max_examples=400)
@given(st.lists(PLACES, max_size=4), TEXTS)
def test_an_edit_of_any_current_text_gives_what_was_typed(earlier, typed):
    draft, applied = spoken("a b c. a b a"), apart(at(*place) for place in earlier)
    shown = apply_changes(draft, applied).text()
    new = editing.changes_of(draft, applied, at(0, 6, typed), shown)
    assert apply_changes(draft, edited(draft, applied, new)).words == typed.split()
    assert not editing.changes_of(draft, applied, at(0, 6, shown), shown)


@pytest.mark.parametrize(
    ("earlier", "edit", "expected"),
    [
        ((0, 6, "A b C D e F"), (2, 1, "x"), "A b x D e F"),
        ((1, 4, "v w x y z zz"), (1, 1, "q"), "a q x y z zz f"),
        ((1, 2, ""), (2, 2, "x y"), "a x y e f"),
        ((2, 0, "x y"), (2, 0, "y"), "a b y c d e f"),
        ((2, 0, "x"), (2, 1, "C"), "a b x C d e f"),
        ((1, 3, "B x c D"), (3, 0, "y"), "a B x c y D e f"),
    ],
)
def test_an_edit_inside_an_earlier_one_keeps_the_rest_of_that(earlier, edit, expected):
    draft, applied = spoken("a b c d e f"), [at(*earlier)]
    new = editing.changes_of(draft, applied, at(*edit))
    assert apply_changes(draft, edited(draft, applied, new)).text() == expected


def test_an_edit_keeps_what_was_corrected_after_its_text_was_shown():
    draft, applied = spoken("a b c d e f"), [at(2, 1, "C"), at(4, 0, "new")]
    new = editing.changes_of(draft, applied, at(0, 6, "x b c d e f y"), "a b c d e f")
    assert apply_changes(draft, edited(draft, applied, new)).text() == "x b C d new e f y"


def test_an_edit_across_a_filled_gap_changes_only_its_own_part():
    draft, parts = spoken("a b", every=20), [Change(2, 3, "one two", 1, 9), Change(2, 3, "three four", 10, 19)]
    new = editing.changes_of(draft, parts, over_words(0, 2, "a one two three five six"))
    assert apply_changes(draft, edited(draft, parts, new)).text() == "a one two three five six"
    assert not any(overlap(change, parts[0]) for change in new)
