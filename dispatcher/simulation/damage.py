"""Drafts and audio, damaged as real ones are. The true words keep their times on the draft's clock."""

import wave
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from dispatcher.audio import SAMPLE_RATE, clips, decoding
from dispatcher.simulation.reference import Reference
from dispatcher.transcripts.transcript import WORD_ARRAYS, Transcript, arrays_at

ENDINGS = ("Thank you.", "Thanks for watching!", "Please like and subscribe, and I will see you in the next video.")
USUAL_WORD_SECONDS = 0.35
SURE = 0.98

Samples = NDArray[np.float64]


def with_gap(truth: Reference, start: float, end: float) -> Reference:
    """The recogniser skipped a stretch."""
    return _replaced(truth, start, end, [])


def with_loop(
    truth: Reference, start: float, end: float, period: int, word_seconds: float = USUAL_WORD_SECONDS
) -> Reference:
    """For a stretch, the recogniser confidently repeated the words that it had just written."""
    first = max(int(np.searchsorted(truth.draft.start, start)), period)
    phrase = truth.draft.words[first - period : first]
    return _replaced(truth, start, end, list(islice(cycle(phrase), round((end - start) / word_seconds))))


def with_ending(truth: Reference, start: float, text: str) -> Reference:
    """The recogniser confidently wrote words after the last that was spoken."""
    return _replaced(truth, start, start + USUAL_WORD_SECONDS * len(text.split()), text.split())


def _replaced(truth: Reference, start: float, end: float, words: Sequence[str]) -> Reference:
    draft = truth.draft
    first, stop = np.searchsorted(draft.start, (start, end)).tolist()
    start = max(start, draft.end[first - 1]) if first else start
    end = draft.start[stop] if stop < len(draft) else end
    edges = np.linspace(start, end, len(words) + 1).round(3)
    scores = np.full(len(words), np.nan if np.isnan(draft.confidence).all() else SURE)
    new = Transcript("", list(words), edges[:-1], edges[1:], scores, np.full(len(words), draft.speaker[first - 1]), [])
    before, after = arrays_at(draft, np.arange(first)), arrays_at(draft, np.arange(stop, len(draft)))
    arrays: dict[str, Any] = {
        name: np.concatenate((before[name], getattr(new, name), after[name])) for name in WORD_ARRAYS
    }
    return replace(truth, draft=replace(draft, words=[*draft.words[:first], *words, *draft.words[stop:]], **arrays))


def read_audio(source: Path) -> Samples:
    with TemporaryDirectory() as folder:
        decoding.decode(source, wav := Path(folder, "audio.wav"))
        return np.frombuffer(wav.read_bytes()[clips.HEADER_BYTES :], "<i2").astype(np.float64)


def write_audio(samples: Samples, target: Path) -> Path:
    with wave.open(str(target), "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        wav.writeframes((samples / max(np.abs(samples).max() / 32767, 1)).astype("<i2").tobytes())
    return target


def silence(seconds: float) -> Samples:
    return np.zeros(round(seconds * SAMPLE_RATE))


def noise(seconds: float, random: np.random.Generator) -> Samples:
    """Stronger in the low notes, as a room's or a street's is."""
    return _levelled(lfilter([1], [1, -0.9], random.normal(size=round(seconds * SAMPLE_RATE))))


def music(seconds: float, random: np.random.Generator) -> Samples:
    """Chords and a tune, rich in overtones and in the range of a voice, over a drum."""
    beat = np.arange(round(random.uniform(0.3, 0.6) * SAMPLE_RATE)) / SAMPLE_RATE
    vibrato = beat + 0.0002 * np.sin(2 * np.pi * 5.5 * beat)
    pitches = 110 * 2 ** (np.add.outer([0, 12, 24], [0, 2, 4, 7, 9]).ravel() / 12)
    notes = np.array([sum(np.sin(2 * np.pi * k * pitch * vibrato) / k for k in range(1, 9)) for pitch in pitches])
    drum = 2 * random.normal(size=len(beat)) * np.exp(-30 * beat)
    beats = [
        notes[random.choice(len(notes), 4)].sum(axis=0) * np.exp(-random.uniform(0, 4) * beat) + drum
        for _ in range(int(seconds * SAMPLE_RATE / len(beat)) + 1)
    ]
    return _levelled(np.concatenate(beats)[: round(seconds * SAMPLE_RATE)])


def mixed(speech: Samples, other: Samples, decibels_below: float) -> Samples:
    return speech + other[: len(speech)] * speech.std() * 10 ** (-decibels_below / 20)


def _levelled(samples: Samples) -> Samples:
    return samples / samples.std()
