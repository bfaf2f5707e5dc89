"""What was really said. Only the simulator has this; the product never sees it."""

from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from dispatcher.planning.pieces import slot_edges
from dispatcher.transcripts import tokens
from dispatcher.transcripts.transcript import Transcript


def scored_words(words: list[str]) -> list[tuple[int, str]]:
    """(index of the word, key) for what counts as said. Hyphenated words count as their parts."""
    parts = [
        (index, part) for index, word in enumerate(words) for part in tokens.split(word.replace("-", " "))
    ]
    keys = tokens.comparable([part for _, part in parts])
    return [(index, key) for (index, _), key in zip(parts, keys, strict=True) if key]


def keys(words: list[str]) -> list[str]:
    return [key for _, key in scored_words(words)]


@dataclass(frozen=True, eq=False)
class Reference:
    """A draft, and its true words with the times that aligning them to the draft gives."""

    draft: Transcript
    words: list[str]
    keys: list[str]
    times: NDArray[np.float64]

    @classmethod
    def of(cls, draft: Transcript, text: str) -> Self:
        words = tokens.split(text.replace("-", " "))
        true, drafted = scored_words(words), scored_words(draft.words)
        true_keys = [key for _, key in true]
        owner = np.array([index for index, _ in drafted], np.intp)
        slot_start, slot_end = slot_edges(draft.start, draft.end, 0.0)
        middle = ((draft.start + draft.end) / 2)[owner]
        times = np.empty(len(true))
        opcodes = Levenshtein.opcodes([key for _, key in drafted], true_keys, score_hint=len(true) // 8)
        for _, group in groupby(opcodes, lambda opcode: opcode.tag == "equal"):
            block = list(group)
            i, end_i, j, end_j = (
                block[0].src_start,
                block[-1].src_end,
                block[0].dest_start,
                block[-1].dest_end,
            )
            if end_i - i == end_j - j:
                times[j:end_j] = middle[i:end_i]
                continue
            if end_j - j < end_i - i:
                since, until = draft.start[owner[i]], draft.end[owner[end_i - 1]]
            else:
                # Words are missing, so the gaps around the place hold speech too.
                since = slot_start[2 * owner[i]] if i < len(owner) else slot_start[-1]
                until = slot_end[2 * owner[end_i]] if end_i < len(owner) else slot_end[-1]
            times[j:end_j] = np.linspace(since, max(since, until), 2 * (end_j - j) + 1)[1::2]
        return cls(draft, [words[index] for index, _ in true], true_keys, times)

    def heard(self, start: float, end: float) -> list[str]:
        return [self.words[index] for index in np.flatnonzero((self.times >= start) & (self.times < end))]

    def errors(self, transcript: Transcript) -> int:
        return Levenshtein.distance(keys(transcript.words), self.keys, score_hint=len(self.keys) // 8)
