"""Whether a change is more likely right than the draft, in log odds."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A change goes in only when it is ahead by this much, since every figure here is an estimate.
MARGIN = 0.3
# Between these, the question is open enough to be worth a second opinion.
OPEN_FROM, OPEN_TO = -2.5, 1.5
NON_WORD_BELOW_ZIPF = 1.0
# People mishear the words that recognisers doubt, too.
HARDNESS = 4.0
INATTENTION = 0.2
SAME_MISTAKE = 0.25
"""The chance that two people who spoil a word spoil it in the same way."""
WRONG_FOR_WRONG = 0.2
"""The harm, in errors, when a machine turns one wrong word into another: the new one looks right."""
FLUENCY_WEIGHT = 0.25
"""Small, since people who mishear still type fluent text. It tells against junk, and for the materials' terms."""


class Skill(NamedTuple):
    fix: float
    spoil: float


def plausibility(old_zipf: list[float], new_zipf: list[float]) -> float:
    """What the words themselves say, given how common each old and new one is (NaN if that is not known)."""
    score = -0.2 * min(max(len(old_zipf), len(new_zipf), 2) - 2, 6)
    if new_zipf and not old_zipf:
        # People seldom add a word that nobody said.
        score += 2.5
    if new_zipf and min(new_zipf) < NON_WORD_BELOW_ZIPF:
        return score - 1.5
    if old_zipf and new_zipf and min(old_zipf) >= NON_WORD_BELOW_ZIPF:
        # Mishearing turns a rare word into a common one more often than the reverse.
        score -= 0.4 * float(np.nan_to_num(np.clip(min(new_zipf) - min(old_zipf), -2, 2)))
    return score


def plausibility_of_rewrite(new_zipf: list[float]) -> float:
    """The old words say nothing, and nor does the length. Any passage has a few rare names."""
    non_words = sum(zipf < NON_WORD_BELOW_ZIPF for zipf in new_zipf)
    return -1.5 * min(max(non_words - 0.2 * len(new_zipf), 0), 4)


def fluent(fluency: float | None) -> float:
    """What the language model adds, from the log of how much likelier a change makes the text."""
    return 0.0 if fluency is None else FLUENCY_WEIGHT * math.asinh(fluency / 3)


def of_machine(right: float, doubt: float) -> float:
    """From the chances that a machine's change is right and that the draft is wrong."""
    return math.log(max(right, 1e-4) / max(1 - doubt + WRONG_FOR_WRONG * (doubt - right), 1e-3))


def on_a_given_text(skill: Skill, kept: bool | None) -> float:
    """What a worker adds by keeping a change that the text came with, or by typing the draft's words again."""
    return -second_opinion(0.0, skill, None if kept is None else not kept)


def alone(doubt: float, skill: Skill) -> float:
    """For one worker's change to a place that the error model doubts so much."""
    doubt = min(max(doubt, 1e-3), 0.95)
    return math.log(doubt * _fixes(skill) / ((1 - doubt) * _spoils(doubt, skill)))


def second_opinion(doubt: float, skill: Skill, agrees: bool | None) -> float:
    """What another worker adds by typing the same, by keeping the draft (False), or by typing a third thing."""
    fixes, spoils = _fixes(skill), _spoils(doubt, skill)
    if agrees is None:
        return 0.0
    return math.log(fixes / (spoils * SAME_MISTAKE)) if agrees else math.log((1 - fixes) / (1 - spoils * SAME_MISTAKE))


def errors_believed(said: NDArray[np.floating], doubt: NDArray[np.floating], skill: Skill) -> NDArray[np.floating]:
    """The errors expected in each slot, given its doubt and the errors that one worker's answer says it has."""
    chance = np.clip(doubt, 1e-3, 0.95)
    right, wrong = (chance * _fixes(skill), (1 - chance) * np.minimum(skill.spoil * (1 + HARDNESS * chance), 0.95))
    return np.where(said > 0, said * right / (right + wrong), errors_missed(doubt, skill))


def errors_missed(doubt: NDArray[np.floating], skill: Skill) -> NDArray[np.floating]:
    """The errors expected in slots that a worker has left as they were."""
    return doubt * (1 - skill.fix) / (1 - np.minimum(doubt, 0.95) * skill.fix)


def _fixes(skill: Skill) -> float:
    return skill.fix * (1 - skill.spoil)


def _spoils(doubt: float, skill: Skill) -> float:
    # Somebody who fixes little is not listening, and the few changes that they do make are no better for being few.
    return min(max(skill.spoil, INATTENTION * (1 - skill.fix) ** 2) * (1 + HARDNESS * doubt), 0.95)
