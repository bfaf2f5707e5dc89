"""The expected errors of each slot: a logistic model that starts from fitted priors and learns from answers.

    errors = room × sigmoid(prior score + the project's weights · features + the effects of the slot's groups)

`room` is the most errors that a slot can hold. A group is a word, a pair of words, a recording, a speaker or
a stretch of speech; its effect is shrunk towards 0. So a word that was corrected once is suspect everywhere.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from dispatcher.planning import features
from dispatcher.planning.features import Words

PRIORS_FILE = Path(__file__).with_name("error_priors.json")
GAP, WORD = 0, 1
WORDS_PER_SECOND = 3
LONGEST_MISSED_SECONDS = 10
RARE_BELOW_ZIPF = 4.0
CERTAIN = 0.99995
"""Lattices give most words 1.00. A strong neural model comes close to that, but means something else by the rest."""
FEATURE_STEP = 1 / 32

# How far, in log odds, a project is expected to differ from the priors.
LEVEL_SCATTER, SLOPE_SCATTER, WEIGHT_SCATTER = 0.55, 0.15, 0.1
EFFECT_SCATTER = {
    "word": 0.7,
    "rare word": 2.0,
    "word before": 0.5,
    "pair before": 0.9,
    "pair after": 0.9,
    "speaker": 0.35,
    "speaker's gaps or words": 0.3,
    "stretch": 0.35,
}
STRETCH_WORDS = 80
ROUNDS = 5
EFFECT_BITS = 22

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Described:
    """What the model needs of one recording."""

    features: NDArray[np.int8]
    """A row per word, and one for the last gap. In steps of FEATURE_STEP, as they are most of a project's memory."""
    prior_score: NDArray[np.float32]
    room: NDArray[np.float32]
    key: NDArray[np.int64]
    """With a 0 at each end."""
    rare: NDArray[np.bool_]
    plain_fault: NDArray[np.bool_]
    """Per slot: a long pause, or a word in a loop."""
    speaker: NDArray[np.int32]
    number: int
    """Any number that no other recording of the project has."""

    def prior_errors(self) -> NDArray[np.float32]:
        return self.room * expit(self.prior_score)

    def with_hidden_errors(self, rate: float) -> Self:
        """So large a share of its words are wrong, however right they look."""
        score = self.prior_score.copy()
        score[WORD::2] = logit(1 - (1 - rate) * np.maximum(expit(-score[WORD::2]), 0.01))
        return replace(self, prior_score=score)


@dataclass(frozen=True, eq=False)
class Checked:
    """Slots of one recording that somebody listened to."""

    recording: Described
    slots: NDArray[np.intp]
    errors: Floats
    weight: Floats


@dataclass(frozen=True, eq=False)
class Learned:
    weights: Floats
    """For gaps and for words: a level, a slope on the prior score, and a weight per feature."""
    effects: NDArray[np.float32]
    """By the hash of the group."""


def kind_of(words: Words) -> str:
    """Which priors suit a draft. Recognisers that score in one way, or that punctuate, also err alike."""
    if np.isnan(words.confidence).mean() < 0.5:
        return "peaked scores" if (words.confidence >= CERTAIN).mean() > 0.5 else "graded scores"
    return "no scores, punctuated" if words.punctuated.mean() > 0.02 else "no scores, bare"


def room_in(slot_seconds: Floats) -> NDArray[np.float32]:
    room = np.ones(len(slot_seconds), np.float32)
    room[GAP::2] = 2 + WORDS_PER_SECOND * np.minimum(slot_seconds[GAP::2], LONGEST_MISSED_SECONDS)
    return room


def describe(words: Words, number: int = 0) -> Described:
    table, priors = features.table(words), _priors()[kind_of(words)]
    rows = np.array(list(table.values()), np.float32).T
    scores = rows @ np.array([priors[name] for name in table], np.float32) + np.array(priors["level"], np.float32)
    return Described(
        features=np.rint(rows / FEATURE_STEP).clip(-127, 127).astype(np.int8, order="C"),
        prior_score=scores.ravel()[:-1],
        room=room_in(words.slot_seconds),
        key=np.pad(words.key, 1),
        rare=np.append(words.zipf < RARE_BELOW_ZIPF, False),
        plain_fault=np.column_stack((table["long pause"], table["in a loop"])).ravel()[:-1] > 0,
        speaker=np.append(words.speaker, words.speaker[-1]),
        number=number,
    )


def learn(checked: Sequence[Checked]) -> Learned:
    """The most probable weights and effects, by taking Newton steps for each block in turn."""
    slots = np.concatenate([part.slots for part in checked])
    room = np.concatenate([part.recording.room[part.slots] for part in checked])
    score = np.concatenate([part.recording.prior_score[part.slots] for part in checked]).astype(np.float64)
    share = np.minimum(np.concatenate([part.errors for part in checked]) / room, 1)
    # Missing words come in runs, so a long gap is far from as many trials as it has room for words.
    trials = np.concatenate([part.weight for part in checked]) * np.sqrt(room)
    design = np.concatenate([_design(part.recording, part.slots) for part in checked])
    groups = np.concatenate([_groups(part.recording, part.slots) for part in checked], axis=1)

    scatter = np.array([LEVEL_SCATTER, SLOPE_SCATTER] + [WEIGHT_SCATTER] * (design.shape[1] - 2))
    blocks = [(rows, design[rows]) for rows in (slots % 2 == GAP, slots % 2 == WORD)]
    members = [np.unique(hashes, return_inverse=True) for hashes in groups]
    weights, effects = np.zeros((2, len(scatter))), [np.zeros(len(hashes)) for hashes, _ in members]
    for _ in range(ROUNDS):
        for kind, (rows, x) in enumerate(blocks):
            step = newton_step(x, score[rows], share[rows], trials[rows], weights[kind], scatter)
            weights[kind] += step
            score[rows] += x @ step
        for (hashes, member), effect, spread in zip(members, effects, EFFECT_SCATTER.values(), strict=True):
            chance = expit(score)
            slope = np.bincount(member, trials * (share - chance)) - effect / spread**2
            curvature = np.bincount(member, trials * chance * (1 - chance)) + 1 / spread**2
            step = np.clip(slope / curvature, -1, 1) * (hashes != 0)
            effect += step
            score += step[member]
    table = np.zeros(1 << EFFECT_BITS, np.float32)
    for (hashes, _), effect in zip(members, effects, strict=True):
        table[hashes] += effect
    return Learned(weights, table)


def predict(recording: Described, learned: Learned | None) -> NDArray[np.float32]:
    if learned is None:
        return recording.prior_errors()
    weights, slots = learned.weights.astype(np.float32), np.arange(len(recording.room))
    score = (recording.features.astype(np.float32) @ (FEATURE_STEP * weights[:, 2:].T) + weights[:, 0]).ravel()[:-1]
    score += recording.prior_score + weights[slots % 2, 1] * _centred(recording.prior_score)
    score += learned.effects[_groups(recording, slots)].sum(axis=0)
    return recording.room * expit(score)


def newton_step(x: NDArray, score: Floats, share: Floats, trials: Floats, weights: Floats, scatter: Floats) -> Floats:
    """For logistic regression with independent normal priors, centred on 0. Long steps are cut short."""
    chance = expit(score)
    slope = x.T @ (trials * (share - chance)).astype(x.dtype) - weights / scatter**2
    curvature = (x.T * (trials * chance * (1 - chance)).astype(x.dtype)) @ x + np.diag(scatter**-2)
    step = np.linalg.solve(curvature, slope)
    return step / max(1.0, np.abs(step).max())


def _centred(prior_score: NDArray[np.float32]) -> NDArray[np.float32]:
    return prior_score + 2


def _design(recording: Described, slots: NDArray[np.intp]) -> NDArray[np.float32]:
    level = np.ones(len(slots), np.float32)
    return np.column_stack(
        (level, _centred(recording.prior_score[slots]), recording.features[slots // 2] * np.float32(FEATURE_STEP))
    )


def _groups(recording: Described, slots: NDArray[np.intp]) -> NDArray[np.int64]:
    """For each of EFFECT_SCATTER, a hash of each slot's group, or 0 where it is in none."""
    word, kind = slots >> 1, slots & 1
    before, here = recording.key[word], recording.key[word + 1]
    after = recording.key[np.minimum(word + 2, len(recording.key) - 1)]
    speaker = recording.number * 1009 + recording.speaker[word].astype(np.int64)
    groups = {
        "word": 2 * here + kind,
        "rare word": here * kind * recording.rare[word],
        "word before": 2 * before + kind,
        "pair before": 2 * (before * 1_000_003 + here) + kind,
        "pair after": (here * 1_000_003 + after) * kind,
        "speaker": speaker + 2,
        "speaker's gaps or words": 2 * speaker + kind + 4,
        "stretch": recording.number * 100_003 + word // STRETCH_WORDS + 1,
    }
    # Multiplicative hashing, by a different odd number for each kind of group. It leaves 0 as 0.
    odd = np.uint64(0x9E3779B97F4A7C15) * (2 * np.arange(len(EFFECT_SCATTER), dtype=np.uint64) + 1)[:, None] ** 5
    hashes = np.array([groups[name] for name in EFFECT_SCATTER]).view(np.uint64) * odd
    return (hashes >> np.uint64(64 - EFFECT_BITS)).view(np.int64)


@cache
def _priors() -> dict[str, dict[str, list[float]]]:
    """By kind of draft and feature, the weights for a gap and for a word. tools/fit_error_priors.py makes them."""
    return json.loads(PRIORS_FILE.read_text(encoding="utf-8"))
