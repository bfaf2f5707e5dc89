import numpy as np
import pytest

from dispatcher.quality import checks, evidence, trust, weighing
from dispatcher.quality.weighing import Skill


def tally(fix, spoil, planted=8, words=500, hidden=0.0, non_words=0.12, seed=0):
    random = np.random.default_rng(seed)
    doubt = random.choice(evidence.TYPICAL_DOUBT, words)
    fixed, spoiled = random.random(words) < fix * (doubt + hidden * (1 - doubt)), random.random(words) < spoil
    counts = evidence.of_words(doubt, fixed | spoiled)
    counts[[evidence.RESTORED, evidence.LEFT, evidence.MANGLED]] = planted * np.array(
        [fix * (1 - spoil), (1 - fix) * (1 - spoil), spoil]
    )
    sure = doubt < evidence.SURE_BELOW
    counts[evidence.NON_WORD] = non_words * (spoiled & sure).sum()
    counts[evidence.REAL_WORD] = ((fixed | spoiled) & sure).sum() - counts[evidence.NON_WORD]
    return counts


def judged(*tallies, draft_doubt=0.06):
    return trust.records(np.array(tallies), trust.settings_given(np.array(tallies), draft_doubt))


def test_each_kind_of_worker_is_told_apart():
    careful, sloppy, idle, junk = judged(tally(0.95, 0.003), tally(0.5, 0.08), tally(0, 0), tally(0, 0.9))
    assert [record.trusted for record in (careful, sloppy, idle, junk)] == [True, False, False, False]
    assert [r.clearly_worth_less_than(trust.LEAST_WORTH) for r in (careful, sloppy, idle, junk)] == [
        False,
        False,
        True,
        True,
    ]
    assert sloppy.fix_range[0] <= 0.5 <= sloppy.fix_range[1]
    assert sloppy.spoil_range[0] <= 0.09 <= sloppy.spoil_range[1]


def test_a_newcomer_is_neither_trusted_nor_doubted():
    [newcomer] = trust.records(np.array([evidence.empty()]), None)
    assert not newcomer.trusted
    assert not newcomer.clearly_worth_less_than(0.5)


def test_a_poor_draft_is_not_held_against_a_lone_careful_worker():
    assert judged(tally(1, 0, hidden=0.3), draft_doubt=0.17)[0].trusted


def test_a_crowd_that_catches_every_check_but_mistypes_is_not_trusted():
    assert not any(record.trusted for record in judged(*(tally(0.95, 0.1, seed=seed) for seed in range(7))))


def test_a_middling_workers_change_needs_doubt_or_agreement():
    middling = Skill(0.7, 0.1)
    assert weighing.alone(0.05, middling) < 0 < weighing.alone(0.6, middling)
    assert weighing.alone(0.05, middling) + weighing.second_opinion(0.05, middling, True) > 0
    assert weighing.second_opinion(0.05, middling, False) < -0.5 < weighing.second_opinion(0.05, Skill(0.02, 0), False)
    assert weighing.plausibility([5.0], [0.0]) < weighing.plausibility([5.0], [5.0]) == 0


def test_a_planted_word_replaces_a_sure_one_and_sounds_different():
    vocabulary = ["their", "there", "theirs", "where", "apple"]
    for seed in range(10):
        random = np.random.default_rng(seed)
        assert checks.plant(["is", "Their,", "house"], np.array([0.01, 0.01, 0.5]), vocabulary, {"apple"}, random) == (
            1,
            "Where,",
        )


def test_proven_workers_get_fewer_checks():
    random, [newcomer] = np.random.default_rng(0), trust.records(np.array([evidence.empty()]), None)
    assert checks.how_many(newcomer, 0, 150, random) == 3
    assert np.mean([checks.how_many(trust.FULL_TRUST, 9, 150, random) for _ in range(400)]) == pytest.approx(
        0.15, abs=0.05
    )
