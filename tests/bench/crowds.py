"""Net errors removed by crowds that make mistakes, on the held-out recordings: python -m tests.bench.crowds"""

import sys
from collections import Counter

import numpy as np
from threadpoolctl import threadpool_limits

from dispatcher.planning import costs, plans
from dispatcher.services import crowd, preview
from dispatcher.simulation.comparison import Trial
from dispatcher.simulation.people import HABITS, Person
from dispatcher.transcripts import changes, normalising
from dispatcher.transcripts.applying import apply_changes
from dispatcher.transcripts.difference import difference
from tests import corpus
from tests.dispatcher.transcripts.drafts import apart


def with_checks(trial, seed):
    """The errors removed, how many of each kind of person came and were dismissed, and when the warning came."""
    warned = []

    def planner(worker):
        stage.run_jobs()
        if not warned and stage.project().poor_crowd:
            warned.append(stage.project().spent_seconds)

    with trial.staged(seed, trial.budget_seconds) as (stage, newcomers):
        stage.play(planner, newcomers)
        stopped = {w.id for w in crowd.listing(stage.context, stage.project_id, per_page=10**6).items if w.stopped}
    came = Counter(person.care.name for person in stage.cast.values())
    dismissed = Counter(person.care.name for worker, person in stage.cast.items() if worker.id in stopped)
    return stage.curve[-1][1], came, dismissed, warned


def compare(name, trial, seeds):
    runs = [with_checks(trial, seed) for seed in range(seeds)]
    ours, paper = [run[0] for run in runs], [trial.run("paper", seed)[-1][1] for seed in range(seeds)]
    words, errors = sum(len(t.draft) for t in trial.references), sum(t.draft_errors for t in trial.references)
    came, dismissed = (sum((run[i] for run in runs), Counter()) for i in (1, 2))
    print(f"{name}: {words:,} words, {errors:,} errors")
    print(
        f"  removed {np.mean(ours):.0f} {ours}, {np.mean(ours) / errors:.1%}; "
        f"the paper's method {np.mean(paper):.0f} {paper}"
    )
    print("  dismissed:", ", ".join(f"{dismissed[kind]} of {count} {kind}" for kind, count in came.items()))
    print("  warned after minutes:", [round(seconds / 60) for run in runs for seconds in run[3]], flush=True)


def majority_vote(trial, seed):
    """The best segments by Earmark's priors, each typed by three people. A change needs two of them."""
    random, truths, left = np.random.default_rng(seed), trial.references, trial.budget_seconds
    pieces, first_slots = preview.end_to_end([truth.draft for truth in truths])
    agreed = [[] for _ in truths]
    for segment in plans.plan(pieces, costs.Prior(2.5, 1.7).grid(), trial.budget_seconds / 2.5):
        which = np.searchsorted(first_slots, segment["first_slot"], "right") - 1
        first, end = (int(segment[edge] - first_slots[which]) for edge in ("first_slot", "end_slot"))
        draft, votes = truths[which].draft, Counter()
        for person in random.choice(trial.crowd, 3, replace=False):
            text, seconds = person.answer("", truths[which], segment["start"], segment["end"], random)
            left -= seconds
            found = difference(draft, first // 2, end // 2, text)
            votes.update(
                changes.Change(c.first_slot, c.end_slot, " ".join(normalising.spoken(c.text.lower())[0])) for c in found
            )
        if left < 0:
            break
        agreed[which] += [change for change, count in votes.items() if count >= 2]
    return sum(
        t.draft_errors - t.errors(apply_changes(t.draft, apart(own))) for t, own in zip(truths, agreed, strict=True)
    )


def real_crowd(half):
    books = corpus.references("audiobooks", half)
    people = [Person(HABITS["retyping"], ears=ears) for ears in corpus.as_the_crowd_heard(books)]
    return Trial(books, 2 * 3600, workers=len(people), crowd=people, checkpoints=1)


def mixed_crowd(half):
    return Trial(corpus.references("earnings", half, words=56_000), 5 * 3600, workers=4, mix="mixed", checkpoints=1)


def poor_crowd(half):
    return Trial(corpus.references("audiobooks", half), 3600, workers=4, mix="poor", checkpoints=1)


if __name__ == "__main__":
    threadpool_limits(1)
    seeds = int(sys.argv[1]) if sys.argv[1:] else 3
    compare("A mixed crowd on earnings calls", mixed_crowd(corpus.HELD_OUT), seeds)
    compare("Nothing but poor workers on audiobooks", poor_crowd(corpus.HELD_OUT), seeds)
    compare("What real people typed for the audiobooks", real := real_crowd(corpus.HELD_OUT), seeds)
    print(f"  majority voting: {np.mean([majority_vote(real, seed) for seed in range(seeds)]):.0f}")
