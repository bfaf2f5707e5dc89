from dataclasses import replace

import numpy as np
import pytest

from dispatcher.audio import SAMPLE_RATE
from dispatcher.screening import sync
from dispatcher.screening.sync import Verdict
from dispatcher.simulation import damage
from dispatcher.simulation.showcase import SAMPLE
from dispatcher.transcripts import reading, tokens
from dispatcher.transcripts.transcript import shifted
from tests import corpus, damaged


@pytest.fixture(scope="module")
def samples():
    return damage.read_audio(damaged.lecture().audio)


@pytest.fixture(params=[corpus.as_it_is, corpus.as_subtitles], ids=["word times", "subtitles"])
def draft(request):
    return reading.read(request.param((SAMPLE / "lecture.json").read_bytes()), "lecture")[0]


@pytest.mark.parametrize("decibels", [40, 5, -10])
@pytest.mark.parametrize("background", [damage.noise, damage.music])
def test_a_draft_that_fits_is_neither_moved_nor_set_aside(draft, samples, heard, background, decibels):
    found = sync.fit(draft, heard(damage.mixed(samples, background(200, np.random.default_rng(0)), decibels)))
    assert found.verdict != Verdict.MISMATCHED
    assert found.offset_seconds == 0


@pytest.mark.parametrize("timecode", [0, 3600])
@pytest.mark.parametrize("seconds", [2, 13, 95, -7])
def test_an_intro_a_cut_beginning_and_a_timecode_are_found(draft, samples, heard, seconds, timecode):
    intro = damage.music(max(seconds, 1), np.random.default_rng(0)) * samples.std()
    audio = np.append(intro, samples) if seconds > 0 else samples[-seconds * SAMPLE_RATE :]
    found = sync.fit(shifted(draft, timecode), heard(audio))
    assert found.is_confirmed
    assert found.offset_seconds == pytest.approx(seconds - timecode, abs=0.3)


def test_other_recordings_do_not_fit(shared_data, draft, heard):
    for truth in corpus.references("audiobooks", corpus.TUNING, words=1500):
        assert sync.fit(draft, heard(damage.read_audio(truth.audio))).verdict == Verdict.MISMATCHED


def test_a_draft_with_no_punctuation_and_no_time_between_words_is_told_by_its_long_words(samples, heard):
    draft = damaged.lecture().draft
    start = np.append(0, draft.end[:-1])
    draft = replace(draft, words=tokens.comparable(draft.words), start=start, audible_start=start)
    assert sync.fit(draft, heard(samples)).is_confirmed
    assert sync.fit(draft, heard(samples[::-1])).verdict == Verdict.MISMATCHED


def test_audio_that_was_edited_in_the_middle_does_not_fit(heard, samples):
    audio = np.delete(samples, slice(80 * SAMPLE_RATE, 92 * SAMPLE_RATE))
    assert "12 s out of step" in sync.fit(damaged.lecture().draft, heard(audio)).cause


def test_silence_does_not_fit_but_sound_with_no_speech_may(draft, heard):
    assert sync.fit(draft, heard(damage.silence(200))).cause == "the audio is silent"
    assert sync.fit(draft, heard(1000 * damage.noise(200, np.random.default_rng(0)))).verdict == Verdict.UNKNOWN


@pytest.mark.parametrize("kind", [damaged.gap, damaged.loop])
def test_a_draft_that_is_a_third_wrong_still_fits(samples, heard, kind):
    draft = kind(damaged.lecture(), 55, np.random.default_rng(0), None).draft
    assert sync.fit(draft, heard(samples))[:2] == (Verdict.FITS, 0)
