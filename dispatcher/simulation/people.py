"""Simulated workers. No timings of people correcting speech are public, so these times are assumptions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from rapidfuzz.distance import Levenshtein

from dispatcher.simulation.reference import Reference
from dispatcher.transcripts import normalising, tokens

PAPER_NOISE_VARIANCE = 0.01
SPEED_SCATTER = 0.25
SHORT_STAY_BATCHES = 6
TYPO_SHARE = 0.2


@dataclass(frozen=True)
class Habit:
    overhead_seconds: float
    per_audio_second: float
    per_word_seconds: float
    per_error_seconds: float
    keeps_draft: bool


HABITS = {
    # Reads along, replays a little, and stops for each error.
    "editing": Habit(3.0, 1.3, 0.2, 3.0, keeps_draft=True),
    # Listens once, then types all of it at about 45 words a minute.
    "retyping": Habit(2.5, 1.0, 1.3, 0.0, keeps_draft=False),
}


@dataclass(frozen=True)
class Care:
    name: str
    fix: float
    """The share of errors that they put right."""
    spoil: float
    """The share of words that they turn into another word or mistype."""
    haste: float = 1.0
    """Their time, against a careful person's."""


PERFECT = Care("perfect", 1.0, 0.0)
CAREFUL = Care("careful", 0.9, 0.005)
SLOPPY = Care("sloppy", 0.5, 0.07, 0.7)
IDLE = Care("idle", 0.0, 0.0, 0.4)
JUNK = Care("junk", 0.0, 0.9, 0.4)
MIXES = {
    "perfect": {PERFECT: 1.0},
    "mixed": {CAREFUL: 0.6, SLOPPY: 0.2, IDLE: 0.15, JUNK: 0.05},
    "poor": {SLOPPY: 0.5, IDLE: 0.375, JUNK: 0.125},
}


@dataclass(frozen=True, eq=False)
class Person:
    """Hears only the span that they are given."""

    habit: Habit
    slowness: float = 1.0
    noise_variance: float = PAPER_NOISE_VARIANCE
    care: Care = PERFECT
    batches: float = float("inf")
    """How many they do before somebody else takes their place."""
    ears: Mapping[str, Reference] | None = None
    """By recording, what they take the words to be, if not the truth."""

    def answer(
        self, shown: str, truth: Reference, start: float, end: float, random: np.random.Generator
    ) -> tuple[str, float]:
        """The text and the seconds that it took."""
        heard = (self.ears[truth.draft.name] if self.ears else truth).heard(start, end)
        drafted, keys = normalising.spoken(shown)
        typed: list[str] = []
        for block in Levenshtein.opcodes(keys, list(map(normalising.key, heard))):
            keeps = self.habit.keeps_draft if block.tag == "equal" else random.random() >= self.care.fix
            typed += drafted[block.src_start : block.src_end] if keeps else heard[block.dest_start : block.dest_end]
        typed = [_spoiled(word, truth.words, random) if random.random() < self.care.spoil else word for word in typed]
        seconds = (
            self.habit.overhead_seconds
            + self.habit.per_audio_second * (end - start)
            + self.habit.per_word_seconds * len(typed)
            + self.habit.per_error_seconds * Levenshtein.distance(keys, list(map(normalising.key, typed)))
        )
        noise = random.gamma(1 / self.noise_variance, self.noise_variance)
        text = shown if typed == drafted else tokens.join(typed, tokens.usual_joins(typed))
        return text, float(self.slowness * self.care.haste * seconds * noise)


def arrivals(mix: str, habit: str | None, noise_variance: float, random: np.random.Generator) -> Iterator[Person]:
    """People of differing speeds, with one habit or taking turns at each. The perfect stay; others come and go."""
    habits, shares = [HABITS[habit]] if habit else list(HABITS.values()), MIXES[mix]
    for turn in count(int(random.integers(len(habits)))):
        person = Person(habits[turn % len(habits)], random.lognormal(0, SPEED_SCATTER), noise_variance)
        care = list(shares)[random.choice(len(shares), p=list(shares.values()))]
        yield (
            person
            if care == PERFECT
            else replace(person, care=care, batches=1 + random.poisson(SHORT_STAY_BATCHES - 1))
        )


def _spoiled(word: str, vocabulary: Sequence[str], random: np.random.Generator) -> str:
    if random.random() < TYPO_SHARE:
        return word + word[random.integers(len(word))]
    return vocabulary[int(random.integers(len(vocabulary)))]
