import GPy
import numpy as np
import pytest

from dispatcher.planning import cost_model, costs
from dispatcher.planning.cost_model import Timings
from dispatcher.planning.costs import PRIOR
from dispatcher.services import preview
from dispatcher.transcripts import reading
from tests import ilp, real_times
from tests.cast import ctm

PIECES = preview.pieces_of(reading.read(ctm(words=300), "talk.ctm")[0])
SEGMENTS = PIECES.segments(*ilp.ranges(costs.candidates(PIECES, PRIOR.grid())))


def true_seconds(segments):
    return 4 + 1.2 * segments["words"] + (segments["end"] - segments["start"]) + 2 * segments["expected_errors"]


def observed(count, noise_variance=0.05, seed=0):
    random = np.random.default_rng(seed)
    segments = random.choice(SEGMENTS, count)
    seconds = true_seconds(segments) * random.gamma(1 / noise_variance, noise_variance, count)
    return Timings(segments["words"] * 1.0, segments["end"] - segments["start"], segments["expected_errors"], seconds)


def predicted(timings):
    return costs.predict(cost_model.expected_seconds(timings, PRIOR.grid()), SEGMENTS)


def test_with_no_answers_a_segment_costs_two_plus_its_words():
    assert np.allclose(predicted(observed(0)), 2 + SEGMENTS["words"])


@pytest.mark.parametrize("count", [1, 20, 300])
def test_every_candidate_costs_what_gpy_predicts(count):
    timings = observed(count)
    model = cost_model.fit(timings, 2 + timings.words)
    features = cost_model.features(SEGMENTS["words"], SEGMENTS["end"] - SEGMENTS["start"], SEGMENTS["expected_errors"])
    log_ratio = model.predict(np.column_stack((*features, np.zeros(len(SEGMENTS)))))[0][:, 0]
    slow = (2 + SEGMENTS["words"]) * np.exp(log_ratio) * cost_model.mean_over_median(model)
    assert np.allclose(
        costs.candidates(PIECES, cost_model.expected_seconds(timings, PRIOR.grid())).seconds, slow, rtol=0.005
    )


def test_a_fit_owes_nothing_to_the_one_before():
    for seed in range(3):
        timings = observed(40, seed=seed)
        model = cost_model.fit(timings, 2 + timings.words)
        fresh = GPy.models.GPRegression(model.X, model.Y, model.kern.copy(), noise_var=model.likelihood.variance[0])
        assert np.allclose(model.posterior.woodbury_vector, fresh.posterior.woodbury_vector)


@pytest.mark.parametrize("noise_variance", [0.01, 0.3, 1.0])
def test_predicted_times_add_up_however_noisy_the_worker(noise_variance):
    totals = [predicted(observed(300, noise_variance, seed)).sum() for seed in range(12)]
    assert np.mean(totals) == pytest.approx(true_seconds(SEGMENTS).sum(), rel=0.06)


@pytest.mark.parametrize(("count", "tolerance"), [(8, 0.5), (40, 0.2)])
@pytest.mark.parametrize("wild_seconds", [0.0, 1800.0])
def test_one_wild_time_hardly_moves_the_model(count, tolerance, wild_seconds):
    timings = observed(count)
    calm = predicted(timings)
    timings.seconds[3] = wild_seconds
    assert np.abs(predicted(timings) / calm - 1).mean() < tolerance / 2


def test_a_veteran_is_fitted_on_recent_answers_only():
    timings = observed(10_000)
    timings.seconds[: -cost_model.RECENT_ANSWERS] *= 5
    assert cost_model.fit(timings, 2 + timings.words).num_data == cost_model.RECENT_ANSWERS
    assert predicted(timings).sum() == pytest.approx(true_seconds(SEGMENTS).sum(), rel=0.05)


@pytest.mark.parametrize("change", [0.6, 1.5], ids=["practice", "fatigue"])
def test_it_follows_a_worker_whose_speed_drifts(change):
    timings = observed(300)
    timings.seconds[:] *= np.geomspace(1, change, 300)
    assert predicted(timings).sum() == pytest.approx(change * true_seconds(SEGMENTS).sum(), rel=0.12)


@pytest.mark.parametrize("name", ["iwslt2019.csv", "toral2018.csv"])
def test_real_peoples_totals_are_predicted_and_the_crowd_helps_a_newcomer(shared_data, name):
    everybody = real_times.people(name)
    pairs = [(person, real_times.crowd_without(everybody, person)) for person in everybody]
    assert real_times.total_ratio(pairs[0][0][:340], pairs[0][1]) == pytest.approx(1, abs=0.1)
    bare = [real_times.first_five_error(person, real_times.BARE_PRIOR) for person in everybody]
    assert np.mean([real_times.first_five_error(*pair) for pair in pairs]) < 0.7 * np.mean(bare)
