"""A whole budget spent by many at once, and by the same people in turn: python -m tests.bench.side_by_side [WAY]

In the simulator, with as many workers and hours for each word as 500 people and 50 hours on a million words.
"""

import sys
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
from threadpoolctl import threadpool_limits

from dispatcher.simulation import people
from dispatcher.simulation.comparison import Trial
from tests import corpus

if __name__ == "__main__":
    threadpool_limits(1)
    calls = [truth for half in (corpus.TUNING, corpus.HELD_OUT) for truth in corpus.references("earnings", half)]
    words = sum(len(truth.draft) for truth in calls)
    arrivals = people.arrivals("perfect", None, people.PAPER_NOISE_VARIANCE, np.random.default_rng(0))
    crowd = list(islice(arrivals, words // 2000))
    in_turn = [replace(person, batches=batches) for person, batches in zip(crowd, cycle((2, 2, 3)))]
    ways = {"at-once": (crowd, len(crowd)), "in-turn": (in_turn * 2, 1)}
    for way in sys.argv[1:] or ways:
        cast, workers = ways[way]
        spent, removed = Trial(calls, 0.18 * words, workers, crowd=cast, checkpoints=1).run("earmark", 0)[-1]
        print(f"{len(crowd)} people {way} on {words:,} words: {removed:,} errors removed in {spent / 3600:.2f} h")
