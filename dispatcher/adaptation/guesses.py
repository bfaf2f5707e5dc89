"""What a machine proposes in place of some of a draft's words."""

from typing import NamedTuple

from dispatcher.transcripts import tokens
from dispatcher.transcripts.transcript import Transcript


class Guess(NamedTuple):
    """An empty range is an insertion, and an empty text a deletion."""

    first_word: int
    end_word: int
    text: str

    @property
    def slots(self) -> tuple[int, int]:
        inserts = self.first_word == self.end_word
        return 2 * self.first_word + (not inserts), 2 * self.end_word + inserts

    @property
    def identity(self) -> tuple[int, int, str]:
        """Equal for guesses that differ only in case and punctuation."""
        return self.first_word, self.end_word, " ".join(tokens.comparable(self.text.split()))


class Judged(NamedTuple):
    guess: Guess
    source: str
    right: float
    """The chance that it is what was said."""
    doubt: float
    """The chance that the draft is wrong there, whether or not the guess is right."""


def trimmed(draft: Transcript, guess: Guess) -> Guess:
    """Without the words at either end that it leaves as they are."""
    first, end, (new, joined) = guess.first_word, guess.end_word, tokens.split_with_joins(guess.text)
    old_keys, new_keys = tokens.comparable(draft.words[first:end]), tokens.comparable(new)
    most, head, tail = min(len(old_keys), len(new_keys)), 0, 0
    while head < most and old_keys[head] == new_keys[head]:
        head += 1
    while head + tail < most and old_keys[-1 - tail] == new_keys[-1 - tail]:
        tail += 1
    own = slice(head, len(new) - tail)
    return Guess(first + head, end - tail, tokens.join(new[own], joined[own]))
