import io
import math
import subprocess
import sys
import tracemalloc
import wave
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.audio.clips import cut, padded
from dispatcher.store.files import Files

RATE = 16_000
SAMPLES = np.random.default_rng(0).integers(1, 30_000, 10 * RATE, np.int16)


@pytest.fixture
def clip(tmp_path, read_wav):
    path = tmp_path / "audio.wav"
    with wave.open(str(path), "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        wav.writeframes(SAMPLES.tobytes())

    def read(first, last):
        return Files(str(tmp_path), tmp_path).read(path.name, first, last)

    return lambda *arguments: read_wav(io.BytesIO(cut(read, len(SAMPLES) / RATE, *arguments)))


def peak_bytes(function, *arguments):
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("start", "end", "first", "last"),
    [(1.001, 2.5, 16_016, 40_000), (-3, 1, 0, RATE), (9, 99, 9 * RATE, None), (11, 12, 0, 0), (5, 4, 0, 0)],
)
def test_a_clip_is_exactly_those_samples_that_exist(start, end, first, last, clip):
    assert np.array_equal(clip(start, end), SAMPLES[first:last])


def test_withheld_ranges_are_silent_and_nothing_else_is(clip):
    expected = SAMPLES[2 * RATE : 6 * RATE].copy()
    expected[: RATE // 2] = expected[RATE : 2 * RATE] = expected[3 * RATE :] = 0
    silenced = [(0, 1), (1.5, 2.5), (3, 3.75), (3.5, 4), (5, math.inf), (8, 9)]
    assert np.array_equal(clip(2, 6, silenced), expected)


def test_a_partly_withheld_sample_is_silent(clip):
    assert np.flatnonzero(clip(0, 1, [(10.9 / RATE, 12.1 / RATE)]) == 0).tolist() == [10, 11, 12]


def test_a_clip_from_the_end_reads_only_itself(clip):
    assert peak_bytes(clip, 9.9, 10) < SAMPLES.nbytes / 2


def test_clips_do_not_load_pyav():
    script = "import sys, dispatcher.audio.clips; print('av' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def speech(start, end, word_seconds=0.4):
    """Words with no pause between them."""
    edges = np.linspace(start, end, round((end - start) / word_seconds) + 1)
    return list(pairwise(edges))


def pad(words, start, end, duration=100):
    word_start, word_end = np.array(words).reshape(-1, 2).T
    return padded(word_start, word_end, start, end, duration)


def test_a_word_is_padded_into_the_pauses_around_its_phrase():
    words = speech(0, 8) + speech(8.4, 11.2) + speech(15, 19)
    assert pad(words, 9.6, 10) == pytest.approx((8.2, 11.5))


def test_the_nearest_pause_wins_over_a_longer_one():
    words = speech(0, 10.4) + speech(10.8, 11.2) + speech(15, 19)
    assert pad(words, 9.6, 10)[1] == pytest.approx(10.6)


def test_a_whole_phrase_is_padded_a_little_and_takes_in_no_other_word():
    words = speech(0, 8) + speech(9, 11) + speech(11.28, 15.28)
    assert pad(words, 9, 11) == pytest.approx((8.7, 11.28))


def test_without_a_pause_in_reach_the_cut_is_at_a_word_boundary():
    assert pad(speech(0, 21, 0.6), 9.6, 10.2) == pytest.approx((8.4, 11.4))


def test_the_widest_boundary_stands_in_for_a_pause():
    assert pad(speech(0, 11.6) + speech(11.7, 15.7), 9.6, 10)[1] == pytest.approx(11.65)


def test_it_is_no_pause_while_another_voice_speaks():
    one_turn, next_turn = speech(6, 10.4) + speech(11, 11.4), speech(10.2, 11.4)
    assert pad(one_turn + next_turn, 9.6, 10)[1] == pytest.approx(11.7)


def test_a_gap_with_no_words_is_padded_too():
    assert pad([], 5, 8) == pytest.approx((4.7, 8.3))
    assert pad(speech(4, 4.8) + speech(8, 8.8), 4.8, 8) == pytest.approx((3.7, 9.1))


def test_padding_stays_within_the_recording():
    assert pad(speech(0.1, 1.3), 0.5, 0.9, duration=1.4) == (0, 1.4)


@given(st.lists(st.tuples(st.floats(0, 3), st.floats(0, 4)), min_size=1, max_size=90), st.data())
def test_padding_is_between_a_quarter_second_and_two(steps, data):
    steps = np.array(steps)
    word_start = 5 + steps[:, 0].cumsum()
    word_end = word_start + steps[:, 1]
    word = data.draw(st.integers(0, len(steps) - 1))
    start, end = padded(word_start, word_end, word_start[word], word_end[word], 1000)
    assert 0.249 < word_start[word] - start < 2.001
    assert 0.249 < end - word_end[word] < 2.001


def test_padding_makes_no_copy_of_a_long_recording():
    word_start = np.arange(100_000, dtype=np.float32) / 2
    assert peak_bytes(padded, word_start, word_start + 0.5, 49_000, 49_001, 50_000) < 50_000
