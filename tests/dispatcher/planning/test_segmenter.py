from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.planning import costs, deep, plans, segmenter
from dispatcher.planning.costs import PRIOR, Prior
from dispatcher.planning.pieces import MAX_AUDIO_SECONDS, MAX_WORDS, concatenate, cut_pieces
from dispatcher.services import preview
from dispatcher.transcripts import reading
from tests import ilp
from tests.cast import ctm


def pieces_of(confidence, gaps=0.0, speaker=0):
    count = len(confidence)
    end = np.cumsum(0.3 + np.broadcast_to(gaps, count))
    errors = np.zeros(2 * count + 1)
    errors[1::2], errors[:-1:2] = 1.04 - np.array(confidence, float), 0.1 * np.broadcast_to(gaps, count)
    return cut_pieces(end - 0.3, end, np.broadcast_to(speaker, count)).with_errors(errors)


def every_selection(pieces, candidates):
    """(utility, seconds) of each way of choosing disjoint segments."""

    @cache
    def before(end):
        if end == 0:
            return [(0.0, 0.0)]
        found = list(before(end - 1))
        for k, cost in enumerate(candidates.seconds[candidates.offset[end - 1] : candidates.offset[end]]):
            gain = pieces.errors[end - 1 - k : end].sum()
            found += [(utility + gain, seconds + float(cost)) for utility, seconds in before(end - 1 - k)]
        return found

    return np.array(before(len(pieces)))


@st.composite
def small_cases(draw):
    count = draw(st.integers(1, 6))

    def each(values):
        return draw(st.lists(values, min_size=count, max_size=count))

    pieces = pieces_of(each(st.floats(0, 1)), each(st.sampled_from([0, 0, 1.0])), each(st.sampled_from([0, 0, 0, 1])))
    bumps = np.random.default_rng(draw(st.integers(0, 99))).uniform(0.7, 1.4, PRIOR.grid().shape)
    return pieces, costs.candidates(pieces, (PRIOR.grid() * bumps).astype(np.float32))


@given(small_cases(), st.floats(0.001, 0.5))
def test_at_a_price_it_finds_the_best_of_all_selections(case, price):
    pieces, candidates = case
    utility, seconds = every_selection(pieces, candidates).T
    found = segmenter.at_price(pieces.errors, candidates, price)
    assert found.utility.sum() - price * found.seconds.sum() == pytest.approx((utility - price * seconds).max())


def test_within_a_budget_it_is_near_the_best_of_all_selections():
    random, shares = np.random.default_rng(0), []
    for _ in range(200):
        pieces = pieces_of(random.random(9) ** 0.3)
        candidates, budget = costs.candidates(pieces, PRIOR.grid()), random.uniform(3, 12)
        utility, seconds = every_selection(pieces, candidates).T
        found = segmenter.within_budget(pieces.errors, candidates, budget)
        assert found.seconds.sum() <= budget
        shares.append(found.utility.sum() / utility[seconds <= budget].max())
    # With room for only one to three segments, rounding to whole ones can cost more than 1%.
    assert np.mean(shares) > 0.98
    assert 0.7 < min(shares) <= max(shares) <= 1 + 1e-9


def test_it_is_within_one_percent_of_an_integer_program_on_real_words(shared_data):
    lines = (shared_data / "earnings" / "4359971.ctm").read_bytes().splitlines(keepends=True)
    pieces = preview.pieces_of(reading.read(b"".join(lines[:2000]), "call.ctm")[0])
    candidates = costs.candidates(pieces, PRIOR.grid())
    _, bound = ilp.as_path(pieces.errors, candidates, 660)
    found = segmenter.within_budget(pieces.errors, candidates, 660)
    assert found.seconds.sum() <= 660
    assert 0.99 * bound <= found.utility.sum() <= bound + 1e-6


@given(st.integers(0, 1000), st.floats(60, 1500), st.booleans())
def test_a_plan_fills_its_budget_with_disjoint_segments_best_first(seed, budget, all_alike):
    random = np.random.default_rng(seed)
    pieces = pieces_of(np.ones(2000) if all_alike else random.random(2000) ** 0.1)
    plan = plans.plan(pieces, PRIOR.grid(), budget)
    assert 0.98 * budget <= plan["predicted_seconds"].sum() <= budget
    assert np.array_equal(plan["predicted_seconds"], 2 + plan["words"])
    assert np.all(np.diff(plan["expected_errors"] / plan["predicted_seconds"]) < 1e-8)
    plan.sort(order="first_slot")
    assert np.all(plan["first_slot"][1:] >= plan["end_slot"][:-1])


def test_a_segment_never_crosses_a_recording_a_voice_or_a_taken_word():
    voices = pieces_of([0.1] * 6, speaker=[0, 0, 0, 1, 1, 1])
    taken = np.zeros(26, bool)
    taken[13 + 5] = True
    pieces = concatenate([voices, pieces_of([0.1] * 6).at_slot(13)]).outside(taken)
    plan = np.sort(plans.plan(pieces, PRIOR.grid(), 1000), order="first_slot")
    assert plan[["first_slot", "end_slot"]].tolist() == [(0, 6), (6, 12), (13, 17), (19, 25)]


def test_segments_keep_to_the_limits_on_words_audio_and_time():
    pieces = pieces_of([0.1] * 200, gaps=np.r_[np.zeros(100), np.full(99, 2.0), 600])
    plan = plans.plan(pieces, PRIOR.grid(), 10_000)
    assert (plan["words"].max(), plan["words"].sum()) == (MAX_WORDS, 200)
    assert (plan["end"] - plan["start"]).max() <= MAX_AUDIO_SECONDS
    assert plans.plan(pieces, Prior(2, 5).grid(), 10_000, longest_seconds=60)["predicted_seconds"].max() <= 60


def test_a_pause_among_sure_words_can_be_bought_alone():
    plan = plans.plan(pieces_of([1] * 4, gaps=[0, 0, 3, 0]), PRIOR.grid(), 2)
    assert plan[["first_slot", "end_slot", "words"]].tolist() == [(4, 5, 0)]
    assert (plan["start"][0], plan["end"][0]) == pytest.approx((0.6, 3.6))


@pytest.mark.parametrize("chunk", [100_000, 700])
def test_the_deep_plan_and_its_curve_agree_with_the_full_search(monkeypatch, chunk):
    monkeypatch.setattr(deep, "CHUNK_PIECES", chunk)
    pieces = preview.pieces_of(reading.read(ctm(words=5000), "talk.ctm")[0])
    segments, curve = deep.plan(pieces, np.zeros(10_001, bool), PRIOR.grid(), (1, 0), 1200)
    planned = plans.plan(pieces, PRIOR.grid(), 1200)["expected_errors"].sum()
    assert curve[-1][1] == pytest.approx(pieces.errors.sum(), abs=0.2)
    assert np.interp(1200, *np.transpose(curve)) == pytest.approx(planned, rel=0.03)
    assert segments["expected_errors"].sum() == pytest.approx(planned, rel=0.02)
