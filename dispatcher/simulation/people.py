"""Simulated workers. No timings of people correcting speech are public, so these times are assumptions."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from dispatcher.transcripts import normalising, tokens

PAPER_NOISE_VARIANCE = 0.01
SPEED_SCATTER = 0.25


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
class Person:
    """Makes no mistakes, like the paper's transcriber, but hears only the span that they are given."""

    habit: Habit
    slowness: float = 1.0
    noise_variance: float = PAPER_NOISE_VARIANCE

    def answer(
        self, shown: str, heard: list[str], audio_seconds: float, random: np.random.Generator
    ) -> tuple[str, float]:
        """The text and the seconds that it took."""
        habit, (drafted, keys) = self.habit, normalising.spoken(shown)
        edits = Levenshtein.editops(keys, tokens.comparable(heard))
        typed = list(heard)
        if habit.keeps_draft:
            for i, j, size in edits.as_matching_blocks():
                typed[j : j + size] = drafted[i : i + size]
        text = shown if habit.keeps_draft and not edits else tokens.join(typed, tokens.usual_joins(typed))
        seconds = (
            habit.overhead_seconds
            + habit.per_audio_second * audio_seconds
            + habit.per_word_seconds * len(heard)
            + habit.per_error_seconds * len(edits)
        )
        noise = random.gamma(1 / self.noise_variance, self.noise_variance)
        return text, float(self.slowness * seconds * noise)


def crowd(size: int, habit: str | None, noise_variance: float, random: np.random.Generator) -> list[Person]:
    """People of differing speeds, with one habit or taking turns at each."""
    habits = [HABITS[habit]] if habit else list(HABITS.values())
    first = random.integers(len(habits))
    return [
        Person(habits[(first + index) % len(habits)], random.lognormal(0, SPEED_SCATTER), noise_variance)
        for index in range(size)
    ]
