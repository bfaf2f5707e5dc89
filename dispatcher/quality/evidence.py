"""What an answer shows about its worker, as counts that can be added up."""

import numpy as np
from numpy.typing import NDArray

# Words are counted by the error model's prior, and not by what it has learned: a worker's own changes
# must not be what makes those changes look likely.
DOUBT_EDGES = (0.01, 0.03, 0.08, 0.2, 0.45)
TYPICAL_DOUBT = np.array([0.005, 0.018, 0.048, 0.125, 0.3, 0.65])
SURE_BELOW, LOOKS_RIGHT_BELOW = 0.08, 0.3
# A listener can speed a clip up, but not by more than this.
FASTEST_LISTENING = 2.0
ACCIDENTS_PER_ANSWER = 0.005

# Positions in a tally. Tallies are stored, so new counts go at the end.
KEPT, CHANGED = slice(0, 6), slice(6, 12)
RESTORED, LEFT, MANGLED = 12, 13, 14
"""What became of a planted word."""
REAL_WORD, NON_WORD = 15, 16
"""What a sure word was changed into."""
RUSHED = 17
CONFIRMED, CONTRADICTED = slice(18, 20), slice(20, 22)
"""What others made of a change: to a sure word, then to a doubtful one."""
ALIKE, UNLIKE = 22, 23
"""Whether a sure word was changed into one that is spelled much the same."""
MADE, OCCASIONS, EXPLAINED = slice(24, 29), slice(29, 34), slice(34, 39)
"""For each habit in `kinds`."""
IMPLAUSIBLE = 39
"""Answers that their clip cannot have held."""
SIZE = 40

Tally = NDArray[np.float64]


def empty() -> Tally:
    return np.zeros(SIZE)


def in_a_run(prior_doubt: NDArray[np.floating], changed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Words beside a doubtful one that was changed. Real errors come in runs, so these say little of the worker."""
    mended = np.pad(changed & (prior_doubt >= SURE_BELOW), 1)
    return (mended[:-2] | mended[2:]) & (prior_doubt < DOUBT_EDGES[-1])


def of_words(prior_doubt: NDArray[np.floating], changed: NDArray[np.bool_]) -> Tally:
    tally, bins = empty(), np.digitize(prior_doubt, DOUBT_EDGES)
    tally[KEPT] = np.bincount(bins[~changed], minlength=len(TYPICAL_DOUBT))
    tally[CHANGED] = np.bincount(bins[changed], minlength=len(TYPICAL_DOUBT))
    return tally


def against_the_draft(tally: Tally) -> Tally:
    """The counts that mean something only if the draft is about as good as it looks."""
    part = np.array(tally, np.float64)
    part[[RESTORED, LEFT, REAL_WORD, NON_WORD, RUSHED, IMPLAUSIBLE]] = 0
    return part


def is_rushed(seconds: float, audio_seconds: float) -> bool:
    return seconds < audio_seconds / FASTEST_LISTENING


def add_review(tally: Tally, doubt: float, agrees: bool, weight: float) -> None:
    tally[(CONFIRMED if agrees else CONTRADICTED).start + (doubt >= SURE_BELOW)] += weight


def sure_words(tally: Tally) -> float:
    return float((tally[KEPT] + tally[CHANGED])[TYPICAL_DOUBT < SURE_BELOW].sum())


def implausible_excess(tallies: Tally) -> Tally:
    """Beyond the accidents of a long stay. The occasions for the last habit count the answers."""
    return tallies[..., IMPLAUSIBLE] - ACCIDENTS_PER_ANSWER * tallies[..., OCCASIONS.stop - 1]


def summary(tally: Tally) -> dict[str, float]:
    sure = TYPICAL_DOUBT < SURE_BELOW
    counts = {
        "checks_restored": tally[RESTORED],
        "checks_left": tally[LEFT],
        "checks_mangled": tally[MANGLED],
        "sure_words": sure_words(tally),
        "sure_words_changed": tally[CHANGED][sure].sum(),
        "doubtful_words": (tally[KEPT] + tally[CHANGED])[~sure].sum(),
        "doubtful_words_changed": tally[CHANGED][~sure].sum(),
        "non_words": tally[NON_WORD],
        "rushed_answers": tally[RUSHED],
        "implausible_answers": tally[IMPLAUSIBLE],
        "changes_confirmed": tally[CONFIRMED].sum(),
        "changes_contradicted": tally[CONTRADICTED].sum(),
    }
    counts |= zip(
        ("insertions", "deletions", "edge_insertions", "edge_deletions", "context_changes"), tally[MADE], strict=True
    )
    return {name: round(float(count), 1) for name, count in counts.items()}
