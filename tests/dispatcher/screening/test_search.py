from itertools import pairwise

import numpy as np
import pytest

from dispatcher.audio import SAMPLE_RATE
from dispatcher.screening import loops, search
from dispatcher.screening.gross_errors import Kind
from dispatcher.simulation import damage
from tests import damaged
from tests.dispatcher.transcripts.drafts import read_one


@pytest.fixture(scope="module")
def samples():
    return damage.read_audio(damaged.lecture().audio)


@pytest.fixture
def found(heard):
    return lambda truth, samples: search.gross_errors(truth.draft, heard(samples), len(samples) / SAMPLE_RATE)


def test_a_sound_draft_has_none(found, samples):
    assert found(damaged.lecture(), samples) == []


@pytest.mark.parametrize("seconds", [3, 35, 120])
def test_speech_with_no_words_is_cut_into_short_parts_that_hold_all_of_it(found, samples, seconds):
    truth = damage.with_gap(damaged.lecture(), 20, 20 + seconds)
    parts = found(truth, samples)
    assert {part.kind for part in parts} == {Kind.MISSING_WORDS}
    assert max(part.end - part.start for part in parts) <= search.LONGEST_PART_SECONDS
    assert all(one.end <= other.start for one, other in pairwise(parts))
    missing = len(damaged.lecture().draft) - len(truth.draft)
    assert sum(len(truth.heard(part.start, part.end)) for part in parts) >= 0.97 * missing - 1
    assert sum(part.spoken_words for part in parts) == pytest.approx(missing, rel=0.35, abs=3)


@pytest.mark.parametrize("period", [1, 4, 12])
def test_a_loop_is_found_even_without_audio(period):
    parts = search.gross_errors(damage.with_loop(damaged.lecture(), 60, 86, period).draft, None, None)
    assert {part.kind for part in parts} == {Kind.LOOP}
    assert parts[0].start <= 60.5 and parts[-1].end >= 85.5


@pytest.mark.parametrize("text", ["no no no no I said", "I have a dream I have a dream today", "it is very very good"])
def test_what_people_do_repeat_is_no_loop(text):
    assert not loops.looped_words(text.split()).any()


@pytest.mark.parametrize(
    ("tail", "start", "kind"),
    [("silence", 5, Kind.INVENTED), ("none", 2, Kind.INVENTED), ("music", 5, Kind.NO_SPEECH)],
)
def test_an_ending_is_invented_over_silence_or_past_the_end_and_needs_a_listener_over_music(
    found, samples, tail, start, kind
):
    tails = {"silence": damage.silence(20), "none": [], "music": 1000 * damage.music(20, np.random.default_rng(0))}
    truth = damage.with_ending(damaged.lecture(), len(samples) / SAMPLE_RATE + start, "Thanks for watching!")
    [error] = found(truth, np.append(samples, tails[tail]))
    assert (error.kind, error.first_word, error.end_word) == (kind, len(truth.draft) - 3, len(truth.draft))


def test_words_past_audio_that_breaks_off_in_mid_speech_are_not_taken_for_invented(found, samples):
    draft = damaged.lecture().draft
    cut = (draft.start[-9] + draft.end[-9]) / 2
    kinds = {error.kind for error in found(damaged.lecture(), samples[: int(cut * SAMPLE_RATE)])}
    assert Kind.NOT_IN_AUDIO in kinds and Kind.INVENTED not in kinds


def test_words_that_are_crammed_into_no_time_are_found_and_quick_ones_are_not():
    lengths = [0.3, 0.06, 0.08, 0.07, 0.4, 0.01, 0.01, 0.09, 0.01, 0.02, 0.4]
    rows = (f"t A {sum(lengths[:i]):.2f} {length} w{i}" for i, length in enumerate(lengths))
    [error] = search.gross_errors(read_one("\n".join(rows)), None, None)
    assert (error.kind, error.first_word, error.end_word) == (Kind.TOO_MANY_WORDS, 5, 10)


@pytest.mark.parametrize(
    ("tail", "kind"), [(40, Kind.NO_SPEECH), (0, Kind.INVENTED)], ids=["over silence", "past the end"]
)
def test_a_long_ending_is_found_too(found, samples, tail, kind):
    truth = damage.with_ending(
        damaged.lecture(), len(samples) / SAMPLE_RATE + 2, " ".join(damaged.lecture().words[:50])
    )
    errors = found(truth, np.append(samples, damage.silence(tail)))
    assert {error.kind for error in errors} == {kind}
    assert sum(error.end_word - error.first_word for error in errors) == 50


def test_a_sentence_that_is_too_quiet_for_the_detector_goes_to_a_listener(found, samples):
    draft = damaged.lecture().draft
    first, end = [i + 1 for i, word in enumerate(draft.words) if word.endswith(".")][4:6]
    audio = samples.copy()
    audio[int(draft.start[first] * SAMPLE_RATE) : int(draft.start[end] * SAMPLE_RATE)] /= 1000
    assert {error.kind for error in found(damaged.lecture(), audio)} == {Kind.NO_SPEECH}


def test_a_loop_that_counts_is_a_loop():
    words = ["so", "then", *(w for n in range(6) for w in f"and this is part {n} of the story".split()), "we", "left"]
    assert loops.looped_words(words).tolist() == [False] * 2 + [True] * 48 + [False] * 2


def test_a_few_words_that_are_stretched_over_much_speech_are_found(found, samples):
    parts = found(damage.with_loop(damaged.lecture(), 50, 58, 4, word_seconds=1.2), samples)
    assert {part.kind for part in parts} == {Kind.TOO_FEW_WORDS}
    assert sum(part.end - part.start for part in parts) > 7
