"""How many real errors a worker fixes and how many right words they spoil, by Bayes' rule on a grid.

Many changes to words that looked right can mean a poor worker or a poor draft. So each project also has an
unknown *setting*, which all its workers share: how far the error model's prior is off, and what kind of crowd
this is. Planted checks, non-words and other people's answers tell the two apart.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product, repeat

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from dispatcher.quality import evidence, kinds
from dispatcher.quality.kinds import Kind

Floats = NDArray[np.float64]

FIX_RATES = (0.02, 0.25, 0.5, 0.7, 0.85, 0.98)
SPOIL_RATES = (0.001, 0.005, 0.015, 0.04, 0.09, 0.18, 0.4, 0.85)
# A wild worker spoils a word into any other, and the rest into one like it, as people who mishear do.
FIX, SPOIL, WILD = np.array(list(product(FIX_RATES, SPOIL_RATES, (0, 1)))).T

# Kinds of people: their weights over the two lists above, and over not being wild and being so.
CAREFUL = (0, 0, 0.01, 0.09, 0.35, 0.55), (0.45, 0.35, 0.17, 0.03, 0, 0, 0, 0), (0.6, 0.4)
WILLING = (0, 0, 0.1, 0.25, 0.35, 0.3), (0, 0, 0.02, 0.2, 0.4, 0.28, 0.08, 0.02), (0.65, 0.35)
SLOPPY = (0, 0.3, 0.45, 0.25, 0, 0), (0.02, 0.05, 0.13, 0.25, 0.3, 0.2, 0.05, 0), (0.5, 0.5)
IDLE = (0.95, 0.05, 0, 0, 0, 0), (0.9, 0.08, 0.02, 0, 0, 0, 0, 0), (0.5, 0.5)
JUNK = (0.8, 0.2, 0, 0, 0, 0), (0, 0, 0, 0, 0.02, 0.08, 0.3, 0.6), (0.05, 0.95)
# Each is {value: prior probability}. A crowd is its shares of the five kinds.
CROWDS = {
    (0.92, 0.04, 0.02, 0.01, 0.01): 0.4,
    (0.55, 0.12, 0.17, 0.11, 0.05): 0.35,
    (0.1, 0.72, 0.12, 0.03, 0.03): 0.18,
    (0.03, 0.07, 0.35, 0.3, 0.25): 0.07,
}
DOUBT_FACTORS = {0.12: 0.05, 0.5: 0.22, 1.0: 0.5, 2.0: 0.23}
HIDDEN_ERROR_RATES = {0.0: 0.75, 0.015: 0.2, 0.05: 0.045, 0.13: 0.015, 0.3: 0.004, 0.55: 0.0003}
# Projects store a chance for each of these, so a change to them needs a migration that clears `trust_settings`.
SETTINGS = list(product(CROWDS, DOUBT_FACTORS, HIDDEN_ERROR_RATES))
HIDDEN = np.array([rate for _, _, rate in SETTINGS])
# Drafts that are much doubted are also wrong more often where they look right.
USUAL_DRAFT_DOUBT, POOR_DRAFT_LOG_ODDS = 0.075, 10.0

# Errors come in runs, so words are worth less as evidence than their number says.
WORD_WEIGHT = 0.5
# Past so many words of each doubt, more of them test the prior's calibration and not the worker.
MOST_WORDS = np.array([300, 300, 150, 40, 25, 25])
NON_WORDS_IN_FIXES, NON_WORDS_IN_SPOILS = 0.015, np.where(WILD, 0.05, 0.12)
UNLIKE_IN_FIXES, UNLIKE_IN_SPOILS = 0.3, np.where(WILD, 0.8, 0.25)
CONFIRMS_RIGHT, CONFIRMS_WRONG = 0.75, 0.07
REVIEWED_DOUBT = np.array([0.03, 0.25])
RUSHED_LOG_ODDS, MOST_RUSHED = 0.6, 4
IMPLAUSIBLE_RATE = np.where(SPOIL >= 0.4, 0.3, 0.003)
# A long record would outweigh any number of implausible answers. So the second ends trust, and the third the work.
IMPLAUSIBLE_IF_TRUSTED, IMPLAUSIBLE_IF_KEPT = 1, 2

WORTH = FIX * (1 - SPOIL) / (1 + 8 * SPOIL)
"""Errors removed, net, per error met, once the worker's less likely changes have been held back."""
TRUSTED_WHEN, CLEARLY = 0.85, 0.98
HARMLESS_SPOIL = 0.015
LEAST_WORTH = 0.1


@dataclass(frozen=True, eq=False)
class Record:
    chances: Floats
    """Of each pair of rates."""
    trusted: bool
    excess: Floats
    """For each habit in `kinds`, how often they make such a change without cause."""
    hidden: float = 0.0
    """The share of words that are wrong in this project's drafts, however right they look."""
    pastes: bool = False
    """They keep sending answers that their clips cannot have held."""

    @cached_property
    def fix(self) -> float:
        return float(self.chances @ FIX)

    @cached_property
    def spoil(self) -> float:
        return float(self.chances @ SPOIL)

    def spoil_like(self, kind: int) -> float:
        """The spoil rate, scaled by how much more a change of this kind looks like their spoils than like a fix."""
        return self._spoil_by_likeness.get(kind, self.spoil)

    @cached_property
    def _spoil_by_likeness(self) -> dict[int, float]:
        unlike = float(self.chances @ (SPOIL * UNLIKE_IN_SPOILS))
        return {
            Kind.ALIKE: (self.spoil - unlike) / (1 - UNLIKE_IN_FIXES),
            Kind.UNLIKE: min(unlike / UNLIKE_IN_FIXES, 0.95),
        }

    @property
    def spoil_at_best(self) -> float:
        """For planning. Planned for the worst, a worker would never be given words that could clear them."""
        return min(SPOIL_RATES) if self.trusted else self._quantiles(SPOIL, 0.25)[0]

    @property
    def looks_careful(self) -> bool:
        return self.trusted or (self.fix >= 0.85 and self.spoil_at_best <= HARMLESS_SPOIL)

    @property
    def worth(self) -> float:
        return float(self.chances @ WORTH)

    @property
    def fix_range(self) -> list[float]:
        """A 90% interval, to the nearest points of the grid."""
        return self._quantiles(FIX, 0.05, 0.95)

    @property
    def spoil_range(self) -> list[float]:
        return self._quantiles(SPOIL, 0.05, 0.95)

    @cached_property
    def is_useless(self) -> bool:
        return self.clearly_worth_less_than(LEAST_WORTH)

    def clearly_worth_less_than(self, worth: float) -> bool:
        return self.pastes or bool(self.chances[worth > WORTH].sum() >= CLEARLY)

    def _quantiles(self, rates: Floats, *shares: float) -> list[float]:
        order = np.argsort(rates)
        return rates[order][np.searchsorted(np.cumsum(self.chances[order]), shares)].tolist()


FULL_TRUST = Record(0.5 * ((max(FIX_RATES) == FIX) & (min(SPOIL_RATES) == SPOIL)), True, np.zeros(kinds.HABITS))


def settings_given(tallies: Floats, draft_doubt: float = 0.0) -> Floats:
    """The chance of each setting, given a row of evidence per worker and the prior's errors per draft word."""
    tilt = POOR_DRAFT_LOG_ODDS * np.clip(draft_doubt / USUAL_DRAFT_DOUBT - 1, 0, 1) * np.sqrt(HIDDEN / HIDDEN.max())
    return softmax(_model()[0] + tilt + logsumexp(_log_joint(tallies), axis=2).sum(axis=0))


def records(tallies: Floats, settings: Floats | None) -> list[Record]:
    """A record for each row of evidence. Without `settings`, their prior is used."""
    settings = np.exp(_model()[0]) if settings is None else settings
    likely = np.flatnonzero(settings > 1e-4)
    joint = softmax(_log_joint(tallies, likely), axis=2) * (settings[likely] / settings[likely].sum())[:, None]
    # Trusted: they spoil next to nothing, or far less than they fix even among the words that look right.
    harmless = (FIX >= 0.7) & (np.maximum(HARMLESS_SPOIL, HIDDEN[likely, None] / 3) >= SPOIL)
    implausible = evidence.implausible_excess(tallies)
    trusted = ((joint * harmless).sum(axis=(1, 2)) >= TRUSTED_WHEN) & (implausible <= IMPLAUSIBLE_IF_TRUSTED)
    hidden = float(settings @ HIDDEN)
    # In a draft that is worse than it looks, there is more to explain every kind of change.
    explained = tallies[:, evidence.EXPLAINED] + hidden * kinds.DELETED_SHARE * tallies[:, evidence.OCCASIONS]
    excess = kinds.excess_rates(tallies[:, evidence.MADE], tallies[:, evidence.OCCASIONS], explained)
    pastes = (implausible > IMPLAUSIBLE_IF_KEPT).tolist()
    return list(map(Record, joint.sum(axis=1), trusted.tolist(), excess, repeat(hidden), pastes))


def _log_joint(tallies: Floats, settings: NDArray[np.intp] | slice = slice(None)) -> Floats:
    """By [worker, setting, pair of rates]."""
    _, log_prior, log_likelihood = _model()
    counts = tallies.copy()
    damping = 1 / (1 + (tallies[:, evidence.KEPT] + tallies[:, evidence.CHANGED]) / MOST_WORDS)
    counts[:, evidence.KEPT] *= damping
    counts[:, evidence.CHANGED] *= damping
    counts[:, evidence.RUSHED] = np.minimum(counts[:, evidence.RUSHED], MOST_RUSHED)
    return log_prior[settings] + np.tensordot(counts, log_likelihood[:, settings], 1)


@cache
def _model() -> tuple[Floats, Floats, Floats]:
    """In logs: each setting's prior, the prior of the rates in each, and the likelihood of one count."""
    people = np.array([np.einsum("i,j,k->ijk", *kind).ravel() for kind in (CAREFUL, WILLING, SLOPPY, IDLE, JUNK)])
    return (
        np.log([CROWDS[crowd] * DOUBT_FACTORS[factor] * HIDDEN_ERROR_RATES[rate] for crowd, factor, rate in SETTINGS]),
        np.log([np.array(crowd) @ people + 1e-6 for crowd, _, _ in SETTINGS]),
        np.stack([_log_likelihood(factor, rate) for _, factor, rate in SETTINGS], axis=1),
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
    # A poor draft garbles whole phrases, so more of its fixes are unlike it.
    unlike = (fixes * (UNLIKE_IN_FIXES + hidden_error_rate / 2) + spoils * UNLIKE_IN_SPOILS) / (fixes + spoils)
    table[evidence.ALIKE], table[evidence.UNLIKE] = np.log(1 - unlike), np.log(unlike)
    table[evidence.RUSHED] = RUSHED_LOG_ODDS * (WORTH < 0.3)
    table[evidence.IMPLAUSIBLE] = np.log(IMPLAUSIBLE_RATE)

    fixes, spoils = fixes_and_spoils(REVIEWED_DOUBT)
    confirmed = (fixes * CONFIRMS_RIGHT + spoils * CONFIRMS_WRONG) / (fixes + spoils)
    table[evidence.CONFIRMED], table[evidence.CONTRADICTED] = np.log(confirmed), np.log(1 - confirmed)
    return table
