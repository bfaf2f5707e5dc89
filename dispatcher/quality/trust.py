"""How many real errors a worker fixes and how many right words they spoil, by Bayes' rule on a grid.

Many changes to words that looked right can mean a poor worker or a poor draft. So each project also has an
unknown *setting*, which all its workers share: how far the error model's prior is off, and what kind of crowd
this is. Planted checks, non-words and other people's answers tell the two apart.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from dispatcher.quality import evidence

Floats = NDArray[np.float64]

FIX_RATES = (0.02, 0.25, 0.5, 0.7, 0.85, 0.98)
SPOIL_RATES = (0.001, 0.005, 0.015, 0.04, 0.09, 0.18, 0.4, 0.85)
FIX, SPOIL = np.array(list(product(FIX_RATES, SPOIL_RATES))).T

# Kinds of people: their weights over the two lists above.
CAREFUL = (0, 0, 0.01, 0.09, 0.35, 0.55), (0.45, 0.35, 0.17, 0.03, 0, 0, 0, 0)
WILLING = (0, 0, 0.1, 0.25, 0.35, 0.3), (0, 0, 0.02, 0.23, 0.45, 0.28, 0.02, 0)
SLOPPY = (0, 0.3, 0.45, 0.25, 0, 0), (0.02, 0.05, 0.13, 0.25, 0.3, 0.2, 0.05, 0)
IDLE = (0.95, 0.05, 0, 0, 0, 0), (0.9, 0.08, 0.02, 0, 0, 0, 0, 0)
JUNK = (0.8, 0.2, 0, 0, 0, 0), (0, 0, 0, 0, 0.02, 0.08, 0.3, 0.6)
# Each is {value: prior probability}. A crowd is its shares of the five kinds.
CROWDS = {
    (0.92, 0.04, 0.02, 0.01, 0.01): 0.4,
    (0.55, 0.12, 0.17, 0.11, 0.05): 0.35,
    (0.1, 0.72, 0.12, 0.03, 0.03): 0.18,
    (0.03, 0.07, 0.35, 0.3, 0.25): 0.07,
}
DOUBT_FACTORS = {0.5: 0.25, 1.0: 0.5, 2.0: 0.25}
HIDDEN_ERROR_RATES = {0.0: 0.7, 0.015: 0.19, 0.05: 0.06, 0.13: 0.025, 0.3: 0.025}

# Errors come in runs, so words are worth less as evidence than their number says.
WORD_WEIGHT = 0.4
NON_WORDS_IN_FIXES, NON_WORDS_IN_SPOILS = 0.015, 0.12
CONFIRMS_RIGHT, CONFIRMS_WRONG = 0.75, 0.07
REVIEWED_DOUBT = np.array([0.03, 0.25])
RUSHED_LOG_ODDS, MOST_RUSHED = 0.6, 4

WORTH = FIX * (1 - SPOIL) / (1 + 8 * SPOIL)
"""Errors removed, net, per error met, once the worker's less likely changes have been held back."""
TRUSTED_WHEN, CLEARLY = 0.9, 0.98
LEAST_WORTH = 0.1


@dataclass(frozen=True, eq=False)
class Record:
    chances: Floats
    """Of each pair of rates."""

    @property
    def fix(self) -> float:
        return float(self.chances @ FIX)

    @property
    def spoil(self) -> float:
        return float(self.chances @ SPOIL)

    @property
    def worth(self) -> float:
        return float(self.chances @ WORTH)

    @property
    def fix_range(self) -> tuple[float, float]:
        return self._range(FIX)

    @property
    def spoil_range(self) -> tuple[float, float]:
        return self._range(SPOIL)

    @property
    def trusted(self) -> bool:
        return bool(self.chances[(FIX >= 0.7) & (SPOIL <= 0.015)].sum() >= TRUSTED_WHEN)

    def clearly_worth_less_than(self, worth: float) -> bool:
        return bool(self.chances[worth > WORTH].sum() >= CLEARLY)

    def _range(self, rates: Floats) -> tuple[float, float]:
        """A 90% interval, to the nearest points of the grid."""
        order = np.argsort(rates)
        low, high = rates[order][np.searchsorted(np.cumsum(self.chances[order]), (0.05, 0.95))]
        return float(low), float(high)


FULL_TRUST = Record(1.0 * ((max(FIX_RATES) == FIX) & (min(SPOIL_RATES) == SPOIL)))


def settings_given(tallies: Floats) -> Floats:
    """The chance of each setting, given a row of evidence for each of a project's workers."""
    return softmax(_model()[0] + logsumexp(_log_joint(tallies), axis=2).sum(axis=0))


def records(tallies: Floats, settings: Floats | None) -> list[Record]:
    """A record for each row of evidence. Without `settings`, their prior is used."""
    settings = np.exp(_model()[0]) if settings is None else settings
    likely = np.flatnonzero(settings > 1e-4)
    given_setting = softmax(_log_joint(tallies, likely), axis=2)
    return [Record(chances) for chances in settings[likely] / settings[likely].sum() @ given_setting]


def _log_joint(tallies: Floats, settings: NDArray[np.intp] | slice = slice(None)) -> Floats:
    """By [worker, setting, pair of rates]."""
    _, log_prior, log_likelihood = _model()
    counts = tallies.copy()
    counts[:, evidence.RUSHED] = np.minimum(counts[:, evidence.RUSHED], MOST_RUSHED)
    return log_prior[settings] + np.tensordot(counts, log_likelihood[:, settings], 1)


@cache
def _model() -> tuple[Floats, Floats, Floats]:
    """In logs: each setting's prior, the prior of the rates in each, and the likelihood of one count."""
    kinds = np.array([np.outer(*kind).ravel() for kind in (CAREFUL, WILLING, SLOPPY, IDLE, JUNK)])
    settings = list(product(CROWDS, DOUBT_FACTORS, HIDDEN_ERROR_RATES))
    return (
        np.log([CROWDS[crowd] * DOUBT_FACTORS[factor] * HIDDEN_ERROR_RATES[rate] for crowd, factor, rate in settings]),
        np.log([np.array(crowd) @ kinds + 1e-6 for crowd, _, _ in settings]),
        np.stack([_log_likelihood(factor, rate) for _, factor, rate in settings], axis=1),
    )


def _log_likelihood(doubt_factor: float, hidden_error_rate: float) -> Floats:
    def fixes_and_spoils(doubt: Floats | float) -> tuple[Floats, Floats]:
        wrong = 1 - (1 - np.reshape(doubt, (-1, 1))) ** doubt_factor * (1 - hidden_error_rate)
        fixes = wrong * FIX * (1 - SPOIL)
        return fixes, SPOIL * np.ones_like(fixes)

    table = np.zeros((evidence.SIZE, len(FIX)))
    changed = sum(fixes_and_spoils(evidence.TYPICAL_DOUBT))
    table[evidence.KEPT], table[evidence.CHANGED] = (WORD_WEIGHT * np.log(1 - changed), WORD_WEIGHT * np.log(changed))

    # A planted word is easier to catch than a real error. Now and then the word that it replaced was wrong too.
    [fixes], [spoils] = fixes_and_spoils(evidence.TYPICAL_DOUBT[1])
    caught, mangled = FIX**0.85, fixes + spoils + 0.02
    table[evidence.RESTORED] = np.log(caught * (1 - mangled))
    table[evidence.LEFT] = np.log((1 - caught) * (1 - mangled))
    table[evidence.MANGLED] = np.log(mangled)
    non_word = (fixes * NON_WORDS_IN_FIXES + spoils * NON_WORDS_IN_SPOILS) / (fixes + spoils)
    table[evidence.REAL_WORD], table[evidence.NON_WORD] = np.log(1 - non_word), np.log(non_word)
    table[evidence.RUSHED] = RUSHED_LOG_ODDS * (WORTH < 0.3)

    fixes, spoils = fixes_and_spoils(REVIEWED_DOUBT)
    confirmed = (fixes * CONFIRMS_RIGHT + spoils * CONFIRMS_WRONG) / (fixes + spoils)
    table[evidence.CONFIRMED], table[evidence.CONTRADICTED] = np.log(confirmed), np.log(1 - confirmed)
    return table
