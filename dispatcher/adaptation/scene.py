"""One recording, and all that is known about it before anybody listens."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dispatcher.adaptation import language, spelling, terms
from dispatcher.adaptation.dressing import Style
from dispatcher.adaptation.voting import Ballot
from dispatcher.transcripts import tokens, vocabulary
from dispatcher.transcripts.transcript import Transcript

UNKNOWN_ZIPF = 3.5
TELLING_BELOW_ZIPF = 3.0


@dataclass(frozen=True, eq=False)
class Scene:
    draft: Transcript
    doubt: NDArray[np.floating]
    """The errors expected in each slot from the draft alone."""
    model: language.Model
    terms: Sequence[str] = ()
    ballots: Sequence[Ballot] = ()

    @cached_property
    def text(self) -> language.Text:
        return language.read([language.Passage(self.draft.words)], self.model.language)

    @cached_property
    def style(self) -> Style:
        return Style(self.draft)

    @cached_property
    def keys(self) -> list[str]:
        return [spelling.letters(word) for word in self.draft.words]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each word stands, by its letters."""
        found = defaultdict(list)
        for index, key in enumerate(self.keys):
            found[key].append(index)
        return dict(found)

    @cached_property
    def spelled(self) -> Counter[str]:
        """How often the draft has each run of words, by its letters."""
        keys, runs = self.keys, range(1, terms.LONGEST_WORDS + 1)
        return Counter("".join(keys[i : i + n]) for n in runs for i in range(len(keys) - n + 1))

    @cached_property
    def term_words(self) -> dict[str, str]:
        """The rare words in the terms, by their letters."""
        words = [word for term in reversed(self.terms) for word in tokens.split(term)]
        return {spelling.letters(word): word for word in words if terms.is_rare(word, self.model.language)}

    @cached_property
    def telling_terms(self) -> list[str]:
        """Those too rare to be in a draft by chance."""
        return [term for term in self.terms if min(map(self.zipf, tokens.split(term))) < TELLING_BELOW_ZIPF]

    @cached_property
    def telling_terms_found(self) -> int:
        return sum(spelling.letters(term) in self.spelled for term in self.telling_terms)

    @cached_property
    def slips(self) -> list[float]:
        return [ballot.slips(self.doubt) for ballot in self.ballots]

    def zipf(self, word: str) -> float:
        found = vocabulary.zipf(word, self.model.language)
        return UNKNOWN_ZIPF if math.isnan(found) else found
