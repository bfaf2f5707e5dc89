"""Clues that a slot is wrong, beyond those that the error model reads from the draft."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from dispatcher.adaptation.clues import Table, elsewhere, logit
from dispatcher.adaptation.guesses import Judged
from dispatcher.adaptation.scene import Scene

Floats = NDArray[np.float64]


def of(scene: Scene, judged: Sequence[Judged], score: NDArray[np.floating]) -> Table:
    """A row per slot. `score` is the error model's own, in log odds."""
    is_word = np.arange(len(score)) % 2
    found = {"word": is_word * 1.0} | _with_neighbours("score", np.clip(score, -8, 3) / 2 + 2)
    if scene.model.language:
        surprise = -scene.model.log_probabilities(scene.text)
        out_of_place = surprise - np.log(10) * (9 - np.maximum([scene.zipf(w) for w in scene.draft.words], 1))
    else:
        # With no word list there is no general model to be surprised. These are about the usual values.
        surprise, out_of_place = np.full((2, len(scene.draft)), [[6.0], [-1.5]])
    found |= _with_neighbours("surprise", _on_words(surprise / 3 - 2))
    found |= _with_neighbours("out of place", _on_words(np.clip(out_of_place, -8, 4) / 2))
    found["term"] = _on_words([key in scene.term_words for key in scene.keys])
    found["stop before"] = _on_words([not word[-1].isalnum() for word in scene.draft.words])[_shift(score, -1)]
    right, wrong = np.zeros((2, len(score)))
    for item in judged:
        own = slice(*item.guess.slots, 2)
        right[own], wrong[own] = np.maximum(right[own], item.right), np.maximum(wrong[own], item.doubt)
    found |= {"guess is right": right, "guess doubts it": np.where(wrong > 0, logit(wrong) / 2, 0), "guess": wrong > 0}
    if scene.ballots:
        dissent, say = np.array([ballot.dissent for ballot in scene.ballots]), elsewhere.say_of(scene)
        said = np.log1p(np.nan_to_num(np.minimum(dissent, 10)))
        found |= _with_neighbours("dissent", say @ said) | {
            "least dissent": said.min(axis=0),
            "most dissent": said.max(axis=0),
            "several drafts": np.full(len(score), len(say) > 1),
            "assent": say @ (dissent == 0),
            "dissent over 10 words": 4 * uniform_filter1d(said.mean(axis=0), 21),
        }
    return found


def _on_words(values: Sequence[float] | Floats) -> Floats:
    found = np.zeros(2 * len(values) + 1)
    found[1::2] = values
    return found


def _shift(values: NDArray, by: int) -> NDArray[np.intp]:
    return np.clip(np.arange(len(values)) + by, 0, len(values) - 1)


def _with_neighbours(name: str, values: NDArray) -> Table:
    return {f"{name} {by:+}": values[_shift(values, by)] for by in (-2, -1, 0, 1, 2, 3)}
