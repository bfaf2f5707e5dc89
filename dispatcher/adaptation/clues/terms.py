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

CLOSE = 0.8


def of(scene: Scene, matches: Sequence[Match]) -> Table:
    fitting = (scene.telling_terms_found + 0.5) / (len(scene.telling_terms) + 20)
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
    matched, in_terms = Counter(match.term for match in matches), Counter(_keys(" ".join(scene.terms)))
    # A word that fits closely in several places, or beside the rest of its term, is likelier everywhere.
    anchored: dict[str, float] = defaultdict(float)
    close: dict[str, set[str]] = defaultdict(set)
    for match, like in zip(matches, likeness, strict=True):
        for word in _keys(match.guess.text) if like >= CLOSE else ():
            anchored[word] = max(anchored[word], _anchor(scene, match))
            close[word].add(spelling.letters(match.heard))
    rows = []
    for match, like in zip(matches, likeness, strict=True):
        (first, end, text), term, _ = match
        key, anchor = spelling.letters(term), _anchor(scene, match)
        rarest = spelling.letters(min(tokens.split(text), key=scene.zipf))
        rows.append(
            {
                "whole term alike": 4 * (like - 0.8),
                "term's length": math.log(max(len(key), 1) / 7),
                "term's rarity": (3 - min(map(scene.zipf, tokens.split(term)))) / 2,
                "term partly there": anchor > 0,
                "a rare part there": anchor,
                "a rare part there elsewhere": anchored[rarest],
                "close spellings": math.log1p(len(close[rarest])),
                "terms with the word": math.log1p(in_terms[rarest]) / 2,
                "term is in the draft": key in scene.spelled,
                "term is often in the draft": math.log1p(scene.spelled[key]) / 2,
                "a closer place for the term": 5 * (best_for_term[term] - like),
                "a closer term for the place": 5 * (best_here[first:end].max() - like),
                "places like the term": math.log(matched[term]) / 2,
                "materials fit": math.log(fitting / 0.05),
            }
        )
    return table(rows)


def _keys(text: str) -> list[str]:
    return [spelling.letters(word) for word in tokens.split(text)]


def _anchor(scene: Scene, match: Match) -> float:
    """How telling the words of the term are that the draft has already."""
    changed = scene.draft.words[match.guess.first_word : match.guess.end_word]
    return sum(max(6 - scene.zipf(word), 0.1) for word in tokens.split(match.heard) if word not in changed) / 2
