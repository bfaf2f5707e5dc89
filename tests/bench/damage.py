"""Damaged drafts and audio, on the held-out audiobooks: python -m tests.bench.damage [mending|fit]"""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Postfix, Prefix
from threadpoolctl import threadpool_limits

from dispatcher.audio import SAMPLE_RATE, detector
from dispatcher.screening import sync
from dispatcher.services import corrections, recordings
from dispatcher.simulation import damage
from dispatcher.simulation.comparison import Trial
from dispatcher.simulation.people import CAREFUL, HABITS, PERFECT, Person
from dispatcher.transcripts import normalising
from dispatcher.transcripts.transcript import shifted
from tests import corpus, damaged
from tests.bench.measuring import timed

FORMS = {"word times": corpus.as_it_is, "subtitles": corpus.as_subtitles}
SIZES = {damaged.gap: (2, 5, 12, 35, 80), damaged.loop: (4, 8, 15, 30, 60), damaged.ending: (0.5, 2, 5, 20, 60)}
SECONDS_PER_ERROR = 6
"""The budget, which is about a third more than the slower habit needs to type them all."""


def errors_around(truth, clean, transcript):
    """Those in and beside the damage. The rest of the budget may mend others, which must not count."""
    before = truth.draft
    damaged_words, words = (list(zip(d.words, d.start, d.end, strict=True)) for d in (before, clean.draft))
    first = Prefix.similarity(damaged_words, words)
    same = Postfix.similarity(damaged_words[first:], words)
    # Words that are restored may be timed a little outside. An ending has none.
    start, end = (before.end[first - 1] - 1, before.start[-same] + 1) if same else (before.end[first - 1], np.inf)
    middle = (transcript.start + transcript.end) / 2
    typed = " ".join(np.array(transcript.words)[(middle >= start) & (middle < end)])
    return normalising.errors_between(typed, " ".join(truth.heard(start, end)))


def mending(half, folder):
    random = np.random.default_rng(half)
    for name, form in FORMS.items():
        books = corpus.references("audiobooks", half, form)
        # Listeners hear the words where they are spoken, which cues do not show.
        timed_books = corpus.references("audiobooks", half)
        books = [replace(book, times=other.times) for book, other in zip(books, timed_books, strict=True)]
        for kind, sizes in SIZES.items():
            truths = [kind(book, sizes[index % len(sizes)], random, folder) for index, book in enumerate(books)]
            before = {t.draft.name: errors_around(t, book, t.draft) for t, book in zip(truths, books, strict=True)}
            for care in (PERFECT, CAREFUL):
                people = [Person(habit, care=care) for habit in HABITS.values()]
                trial = Trial(
                    truths, 300 + SECONDS_PER_ERROR * sum(before.values()), len(people), crowd=people, checkpoints=1
                )
                with trial.staged(0, trial.budget_seconds) as (stage, newcomers):
                    stage.play(stage.run_jobs, newcomers)
                    results = {
                        r.name: corrections.transcript(stage.context, r)
                        for r in recordings.every(stage.context, stage.project_id)
                    }
                by_size = {size: np.zeros(2) for size in sizes}
                for index, (truth, book) in enumerate(zip(truths, books, strict=True)):
                    by_size[sizes[index % len(sizes)]] += (
                        before[truth.draft.name],
                        errors_around(truth, book, results[truth.draft.name]),
                    )
                errors, left = sum(by_size.values())
                each = ", ".join(f"{size} s {1 - pair[1] / pair[0]:.0%}" for size, pair in by_size.items())
                removed = f"{1 - left / errors:.1%} of {errors:.0f} errors removed"
                print(f"{name}, {kind.__name__}, {care.name}: {removed} ({each})", flush=True)


def fit(half, folder):
    random, wav = np.random.default_rng(half), folder / "audio.wav"
    sources = [("audiobooks", form) for form in FORMS.values()] + [("audiobooks-turbo", corpus.as_it_is)]
    drafts = [truth.draft for source, form in sources for truth in corpus.references(source, half, form)]
    books = corpus.references("audiobooks", half)
    backgrounds = {
        "clean": None,
        "noise at 5 dB": (damage.noise, 5),
        "music at 5 dB": (damage.music, 5),
        "music at 0 dB": (damage.music, 0),
    }
    for name, background in backgrounds.items():
        heard, audio_seconds, took = {}, 0.0, 0.0
        for book in books:
            # With a lead-in, which is cut off again for the recording as it was.
            samples = np.append(damage.silence(32), damage.read_audio(book.audio))
            if background:
                samples = damage.mixed(
                    samples, background[0](len(samples) / SAMPLE_RATE + 1, random), background[1] - 1
                )
            damage.write_audio(samples, wav)
            seconds, heard[book.draft.name] = timed(lambda: detector.detect(wav))
            audio_seconds, took = audio_seconds + len(samples) / SAMPLE_RATE, took + seconds
        counts, misses = Counter(), []
        for draft in drafts:
            own = heard[draft.name]
            found = sync.fit(draft, from_second(own, 32))
            counts["fitting"] += 1
            counts["fitting, but set aside or moved"] += found.verdict == sync.Verdict.MISMATCHED or bool(
                found.offset_seconds
            )
            for offset in (random.uniform(1.5, 13), random.uniform(13, 32), -random.uniform(2, 20)):
                timecode = 3600 * (random.random() < 0.2)
                found = sync.fit(shifted(draft, timecode), from_second(own, 32 - offset))
                miss = abs(found.offset_seconds + timecode - offset)
                counts["shifted"] += 1
                counts["put right"] += found.verdict != sync.Verdict.MISMATCHED and miss < 0.5
                counts["shifted and set aside"] += found.verdict == sync.Verdict.MISMATCHED
                misses += [miss] * int(miss < 0.5)
            for other in random.choice([key for key in heard if key != draft.name], 4, replace=False):
                counts["swapped"] += 1
                counts["swapped and set aside"] += (
                    sync.fit(draft, from_second(heard[other], 32)).verdict == sync.Verdict.MISMATCHED
                )
        print(f"{name}:", ", ".join(f"{count} {key}" for key, count in counts.items()))
        print(f"  median miss {np.median(misses):.2f} s; detected at {audio_seconds / took:.0f}x real time", flush=True)


def from_second(speech, seconds):
    return replace(speech, frames=speech.frames[:, speech.frame_at(seconds) :])


if __name__ == "__main__":
    threadpool_limits(1)
    with tempfile.TemporaryDirectory() as scratch:
        for part in (fit, mending):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(corpus.HELD_OUT, Path(scratch))
