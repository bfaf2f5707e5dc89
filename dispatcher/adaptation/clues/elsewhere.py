"""Clues in the rest of the recording, and in its other drafts."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dispatcher.adaptation import language, ngrams, spelling
from dispatcher.adaptation.clues import Table, logit, table
from dispatcher.adaptation.guesses import Guess
from dispatcher.adaptation.language import Swap
from dispatcher.adaptation.scene import Scene
from dispatcher.adaptation.voting import Vote

NEAR_SLOTS = 6
SLIPS = "backers' slips"
USUAL_SLIPS = 0.035


def of(scene: Scene, guesses: Sequence[Guess]) -> Table:
    return _company(scene, guesses) | _habits(scene, guesses) | _votes(scene, guesses)


def say_of(scene: Scene) -> NDArray[np.float64]:
    """Each other draft counts by the log odds that it is right where the first is sure. Many share the say of two."""
    return np.maximum(-logit(scene.slips), 0) / 3 * min(1, 2 / max(len(scene.ballots), 1))


def _company(scene: Scene, guesses: Sequence[Guess]) -> Table:
    """How often the rest of the draft has the old words, and the new ones, with these neighbours."""
    swaps = [Swap.of(scene.draft.words, *guess) for guess in guesses]
    text = language.both_ways([swap._replace(after=swap.after[:1]) for swap in swaps], scene.model.language)
    seen = ngrams.times_seen(language.count(scene.text), text.grams) - (text.passage % 2 == 0)[:, None]
    seen, passages = np.log1p(np.maximum(seen, 0)), 2 * len(guesses)
    pairs = np.bincount(text.passage, seen[:, 1], passages) / np.maximum(np.bincount(text.passage, None, passages), 1)
    rarest = np.full(passages, 3.0)
    np.minimum.at(rarest, text.passage, seen[:, 0])
    return {
        "old pairs elsewhere": pairs[::2],
        "new pairs elsewhere": pairs[1::2],
        "old words elsewhere": rarest[::2] / 2,
        "new words elsewhere": rarest[1::2] / 2,
    }


def _habits(scene: Scene, guesses: Sequence[Guess]) -> Table:
    """A difference that comes up every time is a recogniser's habit, or a word that one of them does not know."""
    pairs = [("".join(scene.keys[first:end]), spelling.letters(text)) for first, end, text in guesses]
    seen = Counter(pairs)
    theirs = Counter(spelling.letters(word) for ballot in scene.ballots for word in ballot.other.words)

    def in_others(key: str) -> float:
        return math.log((theirs[key] / len(scene.ballots) + 0.5) / (scene.spelled[key] + 0.5)) if scene.ballots else 0

    return table(
        [
            {
                "same guess elsewhere": math.log(seen[old, new]) / 2,
                "share of the old words": seen[old, new] / (scene.spelled[old] + 1) if old else 0,
                "old words in the others": in_others(old),
                "new words in the others": in_others(new),
            }
            for old, new in pairs
        ]
    )


def _votes(scene: Scene, guesses: Sequence[Guess]) -> Table:
    cast = [[ballot.vote(guess) for guess in guesses] for ballot in scene.ballots]
    by_word, by_sound, same, likeness, doubt, seconds = np.reshape(
        cast, (len(cast), len(guesses), len(Vote._fields))
    ).transpose(2, 0, 1)
    say, backs, voters = say_of(scene), by_word == 1, max(len(cast), 1)
    total = np.r_[0, np.cumsum(sum((np.nan_to_num(b.dissent) for b in scene.ballots), np.zeros(len(scene.doubt))))]
    first, end = np.array([guess.slots for guess in guesses]).T
    near = total[np.minimum(end + NEAR_SLOTS, len(total) - 1)] - total[np.maximum(first - NEAR_SLOTS, 0)]
    return {
        "votes for": say @ np.maximum(by_word, 0),
        "votes against": say @ np.maximum(-by_word, 0),
        "votes by sound": say @ by_sound,
        "then the same": say @ same,
        "then alike": say @ likeness,
        "best backer": (say[:, None] * backs).max(axis=0, initial=0),
        SLIPS: np.log(np.divide(scene.slips, USUAL_SLIPS)).clip(0) @ (by_word > 0),
        "dissent for each error": np.full(len(guesses), np.log(total[-1] / voters / scene.doubt.sum() + 0.5)),
        "share of backers": 2 * backs.sum(axis=0) / voters,
        "backers' doubt": 2 * np.nansum((by_word > 0) * (np.log1p(100 * doubt) / 4 - 0.4), axis=0) / voters,
        "their seconds": np.log1p(10 * seconds.clip(0, 3).sum(axis=0) / voters),
        "dissent nearby": np.log1p(near / voters),
    }
