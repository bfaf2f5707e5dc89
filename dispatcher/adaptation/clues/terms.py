"""Whether a term is what was said at a place, and whether the materials belong to the recording at all."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel

from dispatcher.adaptation import spelling
from dispatcher.adaptation.clues import Table, table
from dispatcher.adaptation.matching import Match
from dispatcher.adaptation.scene import Scene
from dispatcher.transcripts import tokens

TELLING_BELOW_ZIPF = 3.0


def of(scene: Scene, matches: Sequence[Match]) -> Table:
    zipf = {term: min(map(scene.zipf, tokens.split(term))) for term in {*scene.terms, *(m.term for m in matches)}}
    telling = [term for term in scene.terms if zipf[term] < TELLING_BELOW_ZIPF]
    fitting = (sum(spelling.letters(term) in scene.spelled for term in telling) + 0.5) / (len(telling) + 20)
    likeness = [
        Indel.normalized_similarity(*(spelling.sounds(tokens.split(text)) for text in (match.heard, match.term)))
        for match in matches
    ]
    best_for_term: dict[str, float] = defaultdict(float)
    best_here = np.zeros(len(scene.draft))
    for (guess, term, _), like in zip(matches, likeness, strict=True):
        best_for_term[term] = max(best_for_term[term], like)
        here = best_here[guess.first_word : guess.end_word]
        np.maximum(here, like, out=here)
    matched, rows = Counter(match.term for match in matches), []
    for ((first, end, _), term, heard), like in zip(matches, likeness, strict=True):
        key = spelling.letters(term)
        anchors = [scene.zipf(word) for word in tokens.split(heard) if word not in scene.draft.words[first:end]]
        rows.append(
            {
                "whole term alike": 4 * (like - 0.8),
                "term's length": math.log(max(len(key), 1) / 7),
                "term's rarity": (3 - zipf[term]) / 2,
                "term partly there": bool(anchors),
                "a rare part there": sum(max(6 - anchor, 0) for anchor in anchors) / 2,
                "term is in the draft": key in scene.spelled,
                "term is often in the draft": math.log1p(scene.spelled[key]) / 2,
                "a closer place for the term": 5 * (best_for_term[term] - like),
                "a closer term for the place": 5 * (best_here[first:end].max() - like),
                "places like the term": math.log(matched[term]) / 2,
                "materials fit": math.log(fitting / 0.05),
            }
        )
    return table(rows)
