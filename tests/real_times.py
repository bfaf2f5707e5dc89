"""The cost model on the times of real people. They post-edit translations: there is no audio, and no confidence."""

import csv
from collections import defaultdict

import numpy as np

from dispatcher.planning import cost_model
from dispatcher.planning.cost_model import Timings
from tests.servers import SHARED_DATA

LENGTHS, NONE = np.arange(300.0), np.zeros(1)
BARE_PRIOR = 2 + LENGTHS
BATCH = 10


def people(name):
    """Each person's (words, seconds) in order."""
    found = defaultdict(list)
    with (SHARED_DATA / "times" / name).open(newline="") as file:
        for row in sorted(csv.DictReader(file), key=lambda row: int(row["order"])):
            found[row["worker"]].append((int(row["n_words"]), float(row["seconds"])))
    return [np.array(rows) for rows in found.values()]


def fitted(rows, prior):
    """Expected seconds by length. Sentences are longer than segments, so this has its own axis and no grid."""
    words, seconds = rows.T
    model = cost_model.fit(Timings(words, 0 * words, 0 * words, seconds), prior[words.astype(int)])
    return prior * cost_model.times_the_prior(model, LENGTHS, NONE, NONE)[:, 0, 0]


def crowd_without(everybody, person):
    """The crowd's model, from the others' first answers as they would have arrived."""
    others = [rows for rows in everybody if rows is not person]
    each = cost_model.RECENT_ANSWERS // len(others)
    return fitted(np.stack([rows[:each] for rows in others], axis=1).reshape(-1, 2), BARE_PRIOR)


def total_ratio(person, prior, after=40):
    """Predicted over actual seconds for everything after the first answers, refitting after each batch."""
    predicted = sum(
        fitted(person[:at], prior)[person[at : at + BATCH, 0].astype(int)].sum()
        for at in range(after, len(person), BATCH)
    )
    return predicted / person[after:, 1].sum()


def first_five_error(person, prior):
    """The root mean square error of log seconds, before any answer of their own."""
    words, seconds = person[:5].T
    return np.sqrt(np.mean(np.log(prior[words.astype(int)] / seconds) ** 2))
