"""Real recordings, damaged at random, for the tests and the benchmark of screening."""

from dataclasses import replace

import numpy as np

from dispatcher.audio import SAMPLE_RATE
from dispatcher.simulation import damage
from dispatcher.simulation.reference import Reference
from dispatcher.simulation.showcase import SAMPLE
from dispatcher.transcripts import reading


def lecture():
    """The demo's sample, which every clone has."""
    [draft] = reading.read((SAMPLE / "lecture.json").read_bytes(), "lecture.json")
    return Reference.of(draft, (SAMPLE / "lecture.ref.txt").read_text(), SAMPLE / "lecture.opus")


def _stretch(truth, seconds, random):
    """It begins and ends between two cues, if the draft has those."""
    draft = truth.draft
    start = random.uniform(5, max(draft.end[-1] - seconds - 3, 6))
    edges = np.unique(draft.audible_start)
    first = int(np.abs(edges - start).argmin())
    return edges[first], edges[min(max(np.searchsorted(edges, start + seconds), first + 1), len(edges) - 1)]


def gap(truth, seconds, random, folder):
    return damage.with_gap(truth, *_stretch(truth, seconds, random))


def loop(truth, seconds, random, folder):
    period = int(random.integers(1, min(seconds + 1, 9)))
    return damage.with_loop(truth, *_stretch(truth, seconds, random), period, random.uniform(0.15, 0.4))


def ending(truth, seconds, random, folder):
    """Over so many seconds of silence or of music. Now and then it runs past the end."""
    speech = damage.read_audio(truth.audio)
    tail = damage.silence(seconds) if random.random() < 0.6 else damage.music(seconds, random) * speech.std() / 2
    audio = damage.write_audio(np.append(speech, tail), folder / f"{truth.draft.name}.wav")
    start = len(speech) / SAMPLE_RATE + random.uniform(0, seconds + 1)
    return replace(damage.with_ending(truth, start, random.choice(damage.ENDINGS)), audio=audio)


def late(truth, seconds, random, folder, other=None):
    """After an intro of music, or of `other` samples. With negative seconds, the audio lacks its beginning."""
    speech = damage.read_audio(truth.audio)
    count = round(abs(seconds) * SAMPLE_RATE)
    intro = damage.music(abs(seconds), random) * speech.std() if other is None else other[:count]
    samples = np.append(intro, speech) if seconds > 0 else speech[count:]
    audio = damage.write_audio(samples, folder / f"{truth.draft.name}.wav")
    return replace(truth, audio=audio, offset_seconds=seconds)
