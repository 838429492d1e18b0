"""The online identifier: its rule, its sensitivities, and what excitation changes."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.examples import examples
from annstudio.networks.series.identifier_rule import Plant, track


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def output(plant, z):
    return plant.w @ np.exp(-np.square(z - plant.c).sum(axis=1) / (2 * plant.b**2))


def slopes_by_differences(function, point):
    return np.array([function(point + nudge) - function(point - nudge) for nudge in 1e-6 * np.eye(len(point))]) / 2e-6


@pytest.fixture
def plant():
    rng = np.random.default_rng(0)
    return Plant(rng.normal(size=(5, 4)), rng.uniform(1, 2, 5), rng.normal(size=(2, 5)))


def test_a_step_descends_the_gradient_and_adds_momentum(plant):
    z, t, before = np.array([0.3, -0.2, 0.5, 0.1]), np.array([1.0, -1.0]), plant.flat()
    gradient = slopes_by_differences(lambda x: np.square(t - output(plant.like(x), z)).sum() / 2, before)
    last, expected = np.linspace(-0.1, 0.1, len(before)), output(plant, z)
    answered, _ = track(plant, z[None], t[None], plant.like(last.copy()), 0.5, 0.05)
    np.testing.assert_allclose(answered[0], expected)
    np.testing.assert_allclose(plant.flat() - before, -0.5 * gradient + 0.05 * last, atol=1e-8)


def test_the_sensitivities_match_finite_differences(plant):
    z = np.array([0.3, -0.2, 0.5, 0.1])
    expected = slopes_by_differences(lambda point: output(plant, point), z)[:2].T
    np.testing.assert_allclose(plant.answers(z[None])[1][0], expected, atol=1e-8)


def test_the_estimate_is_in_the_users_units():
    plain = examples()["identifier-plant"].runs[0].table()
    table = {"valve": 50 + 100 * plain["u"], "level": 7 + 2000 * plain["y"]}
    estimate = ann.train("identifier", table).model.predict(table)["∂level/∂valve"]
    true = 20 * 3 * plain["u"] ** 2
    assert np.isnan(estimate[0]) and rms((estimate - true)[1:]) < 0.15 * rms(true)


def test_it_finds_a_dead_time_and_forecasts_that_far_without_future_inputs():
    u, y = np.random.default_rng(0).uniform(-1, 1, 403), np.zeros(403)
    for k in range(3, len(u)):
        y[k] = 0.5 * y[k - 1] + u[k - 3]
    model = ann.train("identifier", {"u": u[:400], "y": y[:400]}).model
    assert model.network.delay == 3
    np.testing.assert_allclose(model.forecast(3)["y"], y[400:], atol=0.05)


def test_it_asks_for_an_input_column():
    with pytest.raises(ann.AnnError, match="input as a column"):
        ann.train("identifier", {"y": np.sin(np.arange(100))})


def test_a_slow_input_is_tracked_closely_with_a_wrong_slope_and_a_random_one_corrects_it():
    def online(result):
        train = result.dataset.problem.train
        steps, outputs, slopes = result.scored.network.replay(result.scored.weights, train)
        assert len(steps) == 2000
        return rms((outputs - train.t[steps])[-1000:]), rms((slopes[:, 0] - 3 * train.x[steps] ** 2)[-1000:])

    slow, excited, textbook = examples()["rbf-identification"].train()
    for result in (slow, textbook):
        tracking, slope = online(result)
        assert tracking < 0.003 and slope > 0.4 and "cannot be trusted" in str(result.verdict)
    assert online(excited)[1] < 0.2 and "cannot be trusted" not in str(excited.verdict)


def test_the_replay_is_what_happened_as_it_learnt():
    result = examples()["rbf-identification"].train()[0]
    train = result.dataset.problem.train
    steps, outputs, _ = result.scored.network.replay(result.scored.weights, train)
    by_epoch = np.square(outputs - train.t[steps]).reshape(100, -1).mean(axis=1)
    np.testing.assert_allclose(by_epoch, result.history["train"][1:])
