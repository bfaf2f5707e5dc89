"""From a scene to judged guesses, and to what they and the language model add to the error model."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from dispatcher.adaptation import caution, judges, matching, spacing
from dispatcher.adaptation.clues import Table, elsewhere, local, slots, terms
from dispatcher.adaptation.guesses import Guess, Judged
from dispatcher.adaptation.matching import Match
from dispatcher.adaptation.scene import Scene
from dispatcher.planning.error_model import Described
from dispatcher.transcripts.changes import Source

LEAST_CHANCE = 0.12
"""A guess that is less likely than this to be right is not worth a worker's glance."""
HEARD_LOG_ODDS = 3.0
"""What it adds that the recogniser, told of a term, heard it there."""
MOST_AT_ONE_PLACE = 2
ALONE_LOG_ODDS = -2.5


class Case(NamedTuple):
    """Guesses of one source, with their clues and the name of the judge that they go before."""

    source: str
    judge: str
    guesses: list[Guess]
    clues: Table

    @property
    def offsets(self) -> NDArray[np.float64]:
        """Added to the judge's scores. By Bayes' rule, a draft that slips n times as often says n times less.

        This is not left to the judge, which has met few bad recognisers.
        """
        slips = self.clues[elsewhere.SLIPS] if self.source == Source.DRAFTS else np.zeros(len(self.guesses))
        return np.outer(slips, (0.5, -0.7))


def cases(scene: Scene, heard: Sequence[Match] = ()) -> Iterator[Case]:
    # Of two ways to one guess, the longer term says more.
    found = sorted([*heard, *(matching.find(scene) if scene.terms else ())], key=lambda match: len(match.term))
    if matches := list({match.guess.identity: match for match in found}.values()):
        own = [match.guess for match in matches]
        yield Case(
            Source.GLOSSARY, "terms", own, local.of(scene, own) | elsewhere.of(scene, own) | terms.of(scene, matches)
        )
    if own := list({guess.identity: guess for ballot in scene.ballots for guess in ballot.guesses()}.values()):
        judge = "several drafts" if len(scene.ballots) > 1 else "one draft"
        yield Case(Source.DRAFTS, judge, own, local.of(scene, own) | elsewhere.of(scene, own))


def propose(scene: Scene, heard: Sequence[Match] = ()) -> list[Judged]:
    """`heard` is what a recogniser made of the audio when it was told of the terms."""
    confirmed, judged = {match.guess.identity for match in heard}, []
    for case in cases(scene, heard):
        bonus = np.array([HEARD_LOG_ODDS * (guess.identity in confirmed) for guess in case.guesses])
        own = judge(case, bonus)
        if case.source == Source.DRAFTS:
            judged += caution.with_drafts(scene, own)
        else:
            own = judge(case, bonus + ALONE_LOG_ODDS) if caution.is_alone(scene, own) else own
            judged += caution.with_terms(scene, own)
    return best_of(scene, judged)


def respaced(scene: Scene) -> list[Judged]:
    """Apart from the others, since they say nothing of where the draft has misheard."""
    return best_of(scene, (Judged(guess, Source.GLOSSARY, chance, chance) for guess, chance in spacing.find(scene)))


def judge(case: Case, bonus: NDArray[np.floating] | float = 0.0) -> list[Judged]:
    scores = np.pad(judges.named(case.judge).scores(case.clues) + case.offsets, ((0, 0), (0, 1)))
    scores[:, judges.GUESS_IS_RIGHT] += bonus
    chances = softmax(scores.astype(np.float64), axis=1).tolist()
    return [
        Judged(guess, case.source, chance[judges.GUESS_IS_RIGHT], 1 - chance[judges.DRAFT_IS_RIGHT])
        for guess, chance in zip(case.guesses, chances, strict=True)
        if chance[judges.GUESS_IS_RIGHT] >= LEAST_CHANCE
    ]


def best_of(scene: Scene, judged: Iterable[Judged]) -> list[Judged]:
    """The likeliest few at each place, each once, written as its place in the draft needs."""
    kept: dict[tuple[int, int, str], Judged] = {}
    crowded = np.zeros(len(scene.doubt), int)
    for item in sorted(judged, key=lambda item: -item.right):
        own, guess = crowded[slice(*item.guess.slots)], scene.style.dressed(item.guess)
        if guess and guess.identity not in kept and own.max() < MOST_AT_ONE_PLACE:
            kept[guess.identity] = item._replace(guess=guess)
            own += 1
    return list(kept.values())


def slot_judge(scene: Scene) -> str:
    return "slots with drafts" if scene.ballots else "slots"


def hints(scene: Scene, judged: Sequence[Judged], described: Described) -> NDArray[np.float32]:
    """What to add to the error model's score of each slot, in log odds."""
    found = judges.named(slot_judge(scene)).scores(slots.of(scene, judged, described.prior_score))[:, 0]
    # The judge has seen too few skipped passages and loops to talk the error model out of one.
    return np.where(described.plain_fault, np.maximum(found, 0), found)
