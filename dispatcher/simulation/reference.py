"""What was really said. Only the simulator has this; the product never sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from dispatcher.planning import labels
from dispatcher.planning.pieces import slot_edges
from dispatcher.transcripts import changes, normalising
from dispatcher.transcripts.difference import difference
from dispatcher.transcripts.transcript import Transcript


@dataclass(frozen=True, eq=False)
class Reference:
    """A draft, and its true words with the times that aligning them to the draft gives."""

    draft: Transcript
    words: list[str]
    times: NDArray[np.float64]
    audio: Path | None = None
    materials: str = ""
    further_drafts: Sequence[Transcript] = ()
    """These two are the requester's, so the product does get them."""
    offset_seconds: float = 0.0
    """How much later the words really come in the audio."""

    @classmethod
    def of(cls, draft: Transcript, text: str, audio: Path | None = None) -> Self:
        words, keys = normalising.spoken(text)
        parts = {word: normalising.spoken(word)[1] for word in set(draft.words)}
        owner = np.repeat(np.arange(len(draft)), [len(parts[word]) for word in draft.words])
        slot_start, slot_end = slot_edges(draft.start, draft.end, 0.0)
        middle = ((draft.start + draft.end) / 2)[owner]
        times = np.empty(len(words))
        drafted = [key for word in draft.words for key in parts[word]]
        opcodes = Levenshtein.opcodes(drafted, keys, score_hint=len(keys) // 8)
        for _, group in groupby(opcodes, lambda opcode: opcode.tag == "equal"):
            block = list(group)
            i, end_i, j, end_j = (block[0].src_start, block[-1].src_end, block[0].dest_start, block[-1].dest_end)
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
        return cls(draft, words, times, audio)

    def heard(self, start: float, end: float) -> list[str]:
        """Between two times of the audio."""
        times = self.times + self.offset_seconds
        return [self.words[index] for index in np.flatnonzero((times >= start) & (times < end))]

    def errors(self, transcript: Transcript) -> int:
        return normalising.errors_between(transcript.text(), " ".join(self.words))

    @cached_property
    def draft_errors(self) -> int:
        return self.errors(self.draft)

    @cached_property
    def mends(self) -> list[tuple[changes.Change, float]]:
        """The changes that put the draft right, each with the errors that it removes."""
        draft = self.draft
        found = difference(draft, 0, len(draft), " ".join(self.words))
        return list(zip(found, normalising.errors_mended(draft, found), strict=True))

    @cached_property
    def slot_errors(self) -> NDArray[np.float64]:
        start, end = slot_edges(self.draft.start, self.draft.end, 0.0)
        return labels.per_slot(((c.first_slot, c.end_slot, count) for c, count in self.mends), 0, end - start)
