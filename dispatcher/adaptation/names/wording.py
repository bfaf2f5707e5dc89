"""A transcript as it stands, with each word's place in the draft."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dispatcher.transcripts import tokens
from dispatcher.transcripts.changes import Change, in_order
from dispatcher.transcripts.transcript import Transcript


@dataclass(frozen=True, eq=False)
class Wording:
    """The arrays have a value for each word. All the words of one change have its slots and its times."""

    vocabulary: list[str]
    codes: NDArray[np.int32]
    """Into `vocabulary`."""
    joined: NDArray[np.bool_]
    slots: NDArray[np.int32]
    times: NDArray[np.float32]
    doubt: NDArray[np.float32]
    """The recogniser's own, and 0 where it gave none or the word has been changed."""
    sources: dict[int, str]
    """For the words that have been changed."""
    parts: Mapping[int, tuple[float | None, float | None]]
    """By slot, for the changes that fill only a part of their gap."""

    @classmethod
    def of(cls, draft: Transcript, applied: Sequence[Change]) -> Self:
        words: list[str] = []
        repeats, changed, at = np.ones(2 * len(draft) + 1, int), [], 0
        repeats[::2] = 0
        for change in in_order(applied):
            new, joined = tokens.split_with_joins(change.text)
            words += draft.words[at : change.first_slot // 2]
            changed.append((slice(len(words), len(words) + len(new)), joined, change))
            words += new
            repeats[change.first_slot : change.end_slot], at = 0, change.end_slot // 2
            repeats[change.first_slot] = len(new)
        words += draft.words[at:]
        first = np.repeat(np.arange(len(repeats), dtype=np.int32), repeats)
        slots, origin = np.c_[first, first + 1], np.minimum(first // 2, len(draft) - 1)
        tight, doubt = draft.joined[origin], np.nan_to_num(1 - draft.confidence[origin])
        sources: dict[int, str] = {}
        for own, joined, change in changed:
            slots[own, 1], doubt[own], tight[own][1:] = change.end_slot, 0, joined[1:]
            sources |= dict.fromkeys(range(own.start, own.stop), change.source)
        since = draft.audible_start[np.maximum(first - 1, 0) // 2]
        until = draft.audible_end[np.minimum((slots[:, 1] - 1) // 2, len(draft) - 1)]
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        codes = np.fromiter(map(numbers.__getitem__, words), np.int32, len(words))
        times = np.c_[since, until].astype(np.float32)
        parts = {change.first_slot: (change.start, change.end) for change in applied if change.end}
        return cls(list(numbers), codes, tight, slots, times, doubt.astype(np.float32), sources, parts)

    def __len__(self) -> int:
        return len(self.codes)

    def words(self, first: int, end: int) -> list[str]:
        return [self.vocabulary[code] for code in self.codes[max(first, 0) : max(end, 0)].tolist()]

    def text(self, first: int, end: int) -> str:
        return tokens.join(self.words(first, end), self.joined[max(first, 0) : end].tolist())

    def whole_changes(self, first: int, end: int) -> tuple[int, int]:
        """A range of words, widened to take in all of any change that it cuts."""
        while first and self.slots[first - 1, 0] == self.slots[first, 0]:
            first -= 1
        while end < len(self) and self.slots[end, 0] == self.slots[end - 1, 0]:
            end += 1
        return first, end
