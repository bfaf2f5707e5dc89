"""Promise 7 against ways of working that the trust model's kinds of people do not name."""

from dataclasses import dataclass, field, replace

import pytest

from dispatcher.simulation.comparison import Trial
from dispatcher.simulation.people import CAREFUL, HABITS, Person
from tests import corpus, damaged

SENTENCES = damaged.lecture().words


def spoiling(share):
    return lambda shown, heard, other, random, _: [other() if random.random() < share else word for word in heard]


WAYS = {
    "spoils a quarter": spoiling(0.25),
    "spoils two fifths": spoiling(0.4),
    "adds a word to the draft": lambda shown, heard, other, *_: [*shown, other()],
    "drops the draft's last word": lambda shown, *_: shown[:-1],
    "adds thanks": lambda shown, heard, *_: [*heard, "thanks"],
    "drops the last word": lambda shown, heard, *_: heard[:-1],
    "fills pauses": lambda shown, *_: shown or ["no", "speech"],
    "types placeholders": lambda shown, heard, _, random, __: [
        w if random.random() > 0.3 else "[inaudible]" for w in heard
    ],
    "pastes one phrase": lambda *_: ["this", "is", "a", "very", "good", "recording"],
    "types other sentences": lambda shown, heard, _, random, __: (
        SENTENCES[(at := random.integers(400)) : at + len(heard)] if random.random() < 0.5 else heard
    ),
    "puts in common words": lambda shown, heard, _, random, __: [
        random.choice(["the", "and", "a"]) if random.random() < 0.25 else word for word in heard
    ],
    "works well, then not at all": lambda shown, heard, other, random, count: heard if count < 35 else [],
}


@dataclass(frozen=True, eq=False)
class Wayward(Person):
    way: str = ""
    answered: list = field(default_factory=list)

    def answer(self, shown, truth, start, end, random):
        heard, seconds = super().answer(shown, truth, start, end, random)
        self.answered.append(shown)
        typed = WAYS[self.way](
            shown.split(), heard.split(), lambda: random.choice(truth.words), random, len(self.answered)
        )
        return " ".join(typed), seconds


@pytest.fixture(scope="module")
def books(shared_data):
    return [replace(truth, audio=None) for truth in corpus.references("audiobooks", corpus.TUNING, words=2000)]


@pytest.mark.parametrize("workers", [1, 4])
@pytest.mark.parametrize("way", WAYS)
def test_the_transcripts_are_no_worse_than_their_drafts(books, way, workers):
    crowd = [Wayward(HABITS["retyping"], way=way) for _ in range(workers)]
    assert Trial(books, 1200, workers, crowd=crowd, checkpoints=1).run("earmark", 0)[-1][1] >= 0


@pytest.mark.parametrize("way", WAYS)
def test_careful_people_beside_them_still_remove_most_errors(books, way):
    crowd = [Wayward(HABITS["retyping"], way=way), *(Person(habit, care=CAREFUL) for habit in HABITS.values())]
    removed = Trial(books, 3000, len(crowd), crowd=crowd, checkpoints=1).run("earmark", 0)[-1][1]
    assert removed >= 0.5 * sum(truth.draft_errors for truth in books)
