import json

import numpy as np
import pytest

from dispatcher.adaptation.recogniser import Audio, model, scoring
from dispatcher.transcripts import reading
from tests.recogniser import MODEL, lecture, needs_whisper, subtitles

pytestmark = needs_whisper


def scored(content, phrases, language="en"):
    samples = np.frombuffer(lecture(phrases)[0][44:], "<i2") / np.float32(2**15)
    audio = Audio(len(samples) / 16_000, lambda start, end: samples[int(start * 16_000) : int(end * 16_000)])
    [draft] = reading.read(content.encode(), "talk")
    whisper, done = model.load(MODEL, "cpu"), []
    # A new generator for each step, as after a restart.
    while step := next(scoring.steps(whisper, audio, draft, language, done), None):
        done.append(step._replace(found=json.loads(json.dumps(step.found, allow_nan=False))))
    return draft, scoring.scored(draft, done)


def test_a_cue_that_is_longer_than_a_window_is_followed_through():
    segments = lecture(12)[1]["segments"]
    whole = {"start": 0, "end": segments[-1]["end"], "text": "".join(segment["text"] for segment in segments)}
    draft, new = scored(subtitles({"segments": [whole]}), 12, language=None)
    true = reading.read(json.dumps({"segments": segments}).encode(), "")[0].start
    assert np.percentile(abs(new.start - true), 90) < 0.4 < np.percentile(abs(draft.start - true), 90)
    assert np.median(new.confidence) > 0.8


def test_a_draft_keeps_the_times_that_it_has():
    words = [word | {"probability": None} for segment in lecture(2)[1]["segments"] for word in segment["words"]]
    draft, new = scored(json.dumps({"segments": [{"words": words}]}), 2)
    assert scoring.is_needed(draft)
    assert not scoring.is_needed(new)
    assert (new.start == draft.start).all()


@pytest.mark.parametrize(
    "text", ["<|endoftext|> ... ♪ " + "x" * 900, "吾輩は猫である。名前はまだ無い。" * 40], ids=range(2)
)
def test_text_that_was_not_said_is_doubted_and_stays_in_its_cue(text):
    cues = [{"start": 1, "end": 5, "text": text[:40]}, {"start": 5, "end": 6, "text": text}]
    draft, new = scored(json.dumps({"segments": [*cues, {"start": 7.5, "end": 8, "text": "past the end"}]}), 2)
    assert new.words == draft.words
    assert new.confidence[0] < 0.5
    assert 1 <= new.start[0] <= 5
