"""What another recogniser's draft of the same recording says of the first one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from dispatcher.adaptation import dressing, guesses, spelling
from dispatcher.adaptation.guesses import Guess
from dispatcher.planning import labels
from dispatcher.planning.pieces import slot_edges
from dispatcher.transcripts import normalising, tokens
from dispatcher.transcripts.alignment import align
from dispatcher.transcripts.transcript import Transcript

LONGEST_GUESS_WORDS = 6
LONGEST_DIFFERENCE_WORDS = 25
"""A longer one is a passage that one of the two left out, and has no say on single words."""
SUREST_SHARE = 0.4
LEAST_AGREEMENT, SAME_DRAFT = 0.25, 0.995
"""Drafts of different recordings share their common words by chance, but far fewer than the least."""
SLIPS_PER_ERROR, SLIPS_ALLOWED = 1.5, 0.04


class Vote(NamedTuple):
    """What one other draft makes of a guess."""

    by_word: float = 0.0
    by_sound: float = 0.0
    """How much nearer the guess brings the draft to the other, from -1 to 1."""
    same: bool = False
    likeness: float = 0.0
    """Of the two, once the guess is in."""
    doubt: float = np.nan
    seconds: float = 0.0
    """Of the other's own words there."""


@dataclass(frozen=True, eq=False)
class Ballot:
    """Another draft, aligned to the first."""

    draft: Transcript
    other: Transcript
    differences: NDArray[np.intp]
    """A row for each stretch where they differ: first and end word in the draft, and in the other."""

    @classmethod
    def of(cls, draft: Transcript, other: Transcript) -> Self:
        keys, other_keys = tokens.comparable(draft.words), tokens.comparable(other.words)
        blocks = [b for b in align(draft.words, other.words) if keys[b[0] : b[1]] != other_keys[b[2] : b[3]]]
        return cls(draft, other, np.array(blocks, np.intp).reshape(-1, 4))

    @property
    def agreement(self) -> float:
        """The share of the longer draft's words that both have."""
        differing = (self.differences[:, 1] - self.differences[:, 0]).sum()
        return float(len(self.draft) - differing) / max(len(self.draft), len(self.other))

    @cached_property
    def errors(self) -> NDArray[np.float64]:
        """For each difference, how many words differ in more than style."""
        return np.array(
            [
                normalising.errors_between(self.draft.text(i, end_i), self.other.text(j, end_j))
                if max(end_i - i, end_j - j) <= LONGEST_DIFFERENCE_WORDS
                else end_j - j
                for i, end_i, j, end_j in self.differences.tolist()
            ],
            np.float64,
        )

    @cached_property
    def dissent(self) -> NDArray[np.float64]:
        """For each slot, the errors that the draft has there if the other is right. NaN where that has no say."""
        start, end = slot_edges(self.draft.start, self.draft.end, 0.0)
        rows = zip(self.differences.tolist(), self.errors.tolist(), strict=True)
        found = labels.per_slot(((*Guess(i, end_i, "").slots, n) for (i, end_i, _, _), n in rows), 0, end - start)
        for i, end_i, _, _ in self.differences[np.diff(self.differences[:, :2])[:, 0] > LONGEST_DIFFERENCE_WORDS]:
            found[2 * i + 1 : 2 * end_i] = np.nan
        return found

    def slips(self, doubt: NDArray[np.floating]) -> float:
        """How often it differs on the draft's surest words, which is about how often it is wrong itself."""
        dissent, doubt = self.dissent[1::2], doubt[1::2]
        sure = dissent[(doubt <= np.quantile(doubt, SUREST_SHARE)) & ~np.isnan(dissent)]
        return float(sure.sum() + 1) / (len(sure) + 10)

    def guesses(self) -> Iterator[Guess]:
        """Each short difference, whole and in the parts that might be right on their own."""
        cased = str.lower if dressing.shouts(self.other) else str
        for i, end_i, j, end_j in self.differences[self.errors > 0].tolist():
            old, new = self.draft.words[i:end_i], self.other.words[j:end_j]
            if max(len(old), len(new)) <= LONGEST_GUESS_WORDS and "".join(_said(old)) != "".join(_said(new)):
                for a, end_a, b, end_b in dict.fromkeys([(0, len(old), 0, len(new)), *_parts(old, new)]):
                    text = cased(self.other.text(j + b, j + end_b))
                    guess = guesses.trimmed(self.draft, Guess(i + a, i + end_a, text))
                    if not _is_style(self.draft.words[guess.first_word : guess.end_word], tokens.split(guess.text)):
                        yield guess

    def around(self, first_word: int, end_word: int) -> tuple[int, int, int, int] | None:
        """The range, widened to take in the differences that it touches, and the other's range for that."""
        rows = self.differences
        low, high = np.searchsorted(rows[:, 1], first_word), np.searchsorted(rows[:, 0], end_word, "right")
        before, after = (int(rows[k - 1, 3] - rows[k - 1, 1]) if k else 0 for k in (low, high))
        if low < high:
            first_word, end_word = min(first_word, int(rows[low, 0])), max(end_word, int(rows[high - 1, 1]))
        found = first_word, end_word, first_word + before, end_word + after
        return found if max(found[1] - found[0], found[3] - found[2]) <= LONGEST_DIFFERENCE_WORDS else None

    def vote(self, guess: Guess) -> Vote:
        if not (place := self.around(guess.first_word, guess.end_word)):
            return Vote()
        i, end_i, j, end_j = place
        words, own = self.draft.words, slice(j, end_j)
        changed = [*words[i : guess.first_word], *tokens.split(guess.text), *words[guess.end_word : end_i]]
        old, new, theirs = (_said(part) for part in (words[i:end_i], changed, self.other.words[own]))
        sounds = [spelling.sounds(part) for part in (old, new, theirs)]
        return Vote(
            by_word=_nearer(old, new, theirs),
            by_sound=_nearer(*sounds),
            same=new == theirs,
            likeness=Levenshtein.normalized_similarity(*sounds[1:]),
            doubt=1 - min(self.other.confidence[own].tolist(), default=np.nan),
            seconds=float(self.other.end[end_j - 1] - self.other.start[j]) if j < end_j else 0.0,
        )


def ballots(draft: Transcript, doubt: NDArray[np.floating], others: Sequence[Transcript]) -> list[Ballot]:
    """Those that may vote: not a far worse draft, not another recording's, and each recogniser only once."""
    found: list[Ballot] = []
    most_slips = SLIPS_PER_ERROR * float(doubt[1::2].mean()) + SLIPS_ALLOWED
    for other in others:
        ballot = Ballot.of(draft, other)
        fit = LEAST_AGREEMENT <= ballot.agreement < SAME_DRAFT and ballot.slips(doubt) <= most_slips
        if fit and all(Ballot.of(earlier.other, other).agreement < SAME_DRAFT for earlier in found):
            found.append(ballot)
    return found


def _said(words: list[str]) -> list[str]:
    return [key for key in map(spelling.letters, words) if key and key not in spelling.FILLERS]


def _is_style(old: list[str], new: list[str]) -> bool:
    """Recognisers differ on whether to write hesitations and figures. The first draft's way stands."""
    in_figures = [any(map(str.isdigit, "".join(part))) for part in (old, new)]
    return _said(old) == _said(new) or (in_figures[0] != in_figures[1] and bool(new))


def _nearer(old: str | list[str], new: str | list[str], theirs: str | list[str]) -> float:
    closer = Levenshtein.distance(old, theirs) - Levenshtein.distance(new, theirs)
    return closer / max(Levenshtein.distance(old, new), 1)


def _parts(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Word against word, paired so that the fewest sounds differ."""
    left, right = [spelling.sound(word) for word in old], [spelling.sound(word) for word in new]
    best: dict[tuple[int, int], tuple[int, tuple[int, int]]] = {(0, 0): (0, (0, 0))}
    for i in range(len(left) + 1):
        for j in range(not i, len(right) + 1):
            best[i, j] = min(
                (best[a, b][0] + 1 + Levenshtein.distance("".join(left[a:i]), "".join(right[b:j])), (a, b))
                for a, b in ((i - 1, j - 1), (i - 1, j), (i, j - 1))
                if min(a, b) >= 0
            )
    at = len(left), len(right)
    while at != (0, 0):
        before = best[at][1]
        yield before[0], at[0], before[1], at[1]
        at = before
