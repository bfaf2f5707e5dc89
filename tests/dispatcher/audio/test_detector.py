import numpy as np
import pytest

from dispatcher.audio import detector
from dispatcher.audio.speech import DETECTOR_LAG_SECONDS, Speech
from dispatcher.simulation import damage
from tests import damaged


def detected(samples, folder):
    return detector.detect(damage.write_audio(samples, folder / "audio.wav"))


@pytest.fixture(scope="module")
def samples():
    return damage.read_audio(damaged.lecture().audio)


@pytest.mark.parametrize("background", [None, damage.noise, damage.music], ids=["clean", "noise", "music"])
def test_speech_is_heard_under_the_words_and_not_in_the_background_after_them(samples, tmp_path, background):
    draft, seconds = damaged.lecture().draft, len(samples) / 16_000
    audio = np.append(samples, damage.silence(20))
    if background:
        audio = damage.mixed(audio, background(seconds + 21, np.random.default_rng(0)), 10)
    speech = detected(audio, tmp_path)
    under_words = speech.seconds_in(draft.start + DETECTOR_LAG_SECONDS, draft.end + DETECTOR_LAG_SECONDS)
    assert under_words.sum() > 0.85 * (draft.end - draft.start).sum()
    assert speech.seconds_in(seconds + 1, seconds + 20) < 1


def test_quiet_speech_is_heard_as_loud_speech_is(samples, tmp_path):
    assert (detected(samples / 20, tmp_path).spoken == detected(samples, tmp_path).spoken).mean() > 0.95


def test_the_size_of_a_block_changes_nothing(samples, tmp_path, monkeypatch):
    whole = detected(samples[:200_000], tmp_path)
    monkeypatch.setattr(detector, "FRAMES_AT_ONCE", 7)
    np.testing.assert_allclose(detected(samples[:200_000], tmp_path).chance, whole.chance, atol=0.005)


def test_less_than_a_frame_of_audio_has_no_speech_and_can_be_stored(tmp_path):
    speech = Speech.unpack(detected(np.ones(10), tmp_path).pack())
    assert (speech.spoken.tolist(), speech.seconds_in(-1, 100)) == ([False], 0)
