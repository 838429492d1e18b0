"""The Elman network: its derivatives through time, its two uses, and the envelope experiment."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.examples import examples
from annstudio.examples.base import shipped
from annstudio.numerics.recurrence import Recurrent, RecurrentObjective


def plain_outputs(layer, p):
    outputs = []
    for sequence in p:
        h = np.zeros(len(layer.b))
        outputs.append([layer.V @ (h := np.tanh(layer.W @ row + layer.U @ h + layer.b)) + layer.c for row in sequence])
    return np.array(outputs)


def echo(rows=300):
    u = np.random.default_rng(0).uniform(-1, 1, rows)
    return {"u": u, "y": np.append([0, 0], u[:-2])}


@pytest.mark.parametrize(
    ("sequences", "length", "steps"), [(1, 300, [0, 3, 127, 128, 299]), (140, 4, [3]), (2, 5, [1])]
)
def test_gradient_and_jacobian_match_finite_differences(sequences, length, steps, monkeypatch):
    # The smallest blocks, so that the state has to be carried from one to the next.
    for name in ("_JACOBIAN_NUMBERS", "CHUNK_NUMBERS"):
        monkeypatch.setattr(f"annstudio.numerics.recurrence.{name}", 1)
    rng, steps = np.random.default_rng(0), np.array(steps)
    p, t = rng.normal(size=(sequences, length, 2)), rng.normal(size=(sequences, len(steps), 2))
    x, objective = rng.normal(0, 0.5, 26), RecurrentObjective(3, p, steps, t)

    def misses(point):
        return (plain_outputs(Recurrent.viewing(point, 2, 3, 2), p)[:, steps] - t).ravel()

    e = misses(x)
    jacobian = np.column_stack([(misses(x + nudge) - misses(x - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(x))])
    error, gradient = objective.error_gradient(x)
    curvature, slope = objective.normal_equations(x)
    assert error == pytest.approx(np.mean(e**2)) == objective.error(x)
    np.testing.assert_allclose(gradient, 2 * e @ jacobian / len(e), atol=1e-7)
    np.testing.assert_allclose(curvature, jacobian.T @ jacobian, atol=1e-6)
    np.testing.assert_allclose(slope, e @ jacobian, atol=1e-6)


@pytest.mark.parametrize("trainer", ["auto", "lm", "br", "scg", "bfgs", "rprop", "gdx", "adam"])
def test_every_sort_of_trainer_learns_to_remember(trainer):
    result = ann.train(ann.network("elman", hidden=6, trainer=trainer), echo())
    assert result.scores["test"]["y"]["r2"] > 0.95


def test_mapping_never_sees_targets_and_answers_the_same_twice():
    table = echo()
    model = ann.train("elman", table).model
    first = model.predict(table)["y"]
    np.testing.assert_array_equal(first, model.predict(table)["y"])
    np.testing.assert_array_equal(first, model.predict({"u": table["u"]})["y"])


def test_steps_without_a_target_are_not_learnt_from():
    table = echo()
    table["y"][5::2] = np.nan
    assert ann.train("elman", table).scores["test"]["y"]["rmse"] < 0.02


def test_the_average_of_starts_answers_with_their_mean():
    network, rng = ann.Elman(keep="average"), np.random.default_rng(0)
    starts = [Recurrent.viewing(rng.normal(size=26), 2, 3, 2)._asdict() for _ in range(3)]
    x, t = rng.normal(size=(20, 2)), np.zeros((20, 2))
    joined = network.combine([(1.0, weights) for weights in starts])
    expected = np.mean([network.follow(weights, x, t) for weights in starts], axis=0)
    np.testing.assert_allclose(network.follow(joined, x, t), expected, atol=1e-12)


def test_it_forecasts_sunspots_better_than_the_naive_rules():
    assert ann.train("elman", shipped("sunspots.csv")()).beats_baseline


def test_it_follows_a_trend_with_growing_swings(real_data):
    result = ann.train("elman", ann.read_table(real_data / "airline-passengers.csv"))
    assert result.beats_baseline and result.model.network.changes and result.model.network.logarithm


def test_it_continues_a_straight_line():
    forecast = ann.train("elman", {"y": 3.0 + 2 * np.arange(40)}).model.forecast(3)
    np.testing.assert_allclose(forecast["y"], [83, 85, 87], atol=1e-3)


@pytest.mark.parametrize(("settings", "reason"), [({"hidden": "4,4"}, "one hidden layer"), ({"window": 90}, "window")])
def test_it_refuses_what_cannot_work(settings, reason):
    with pytest.raises(ann.AnnError, match=reason):
        ann.train(ann.network("elman", **settings), {"y": np.sin(np.arange(100))})


def test_the_envelope_is_recovered_also_for_unseen_shapes():
    sine, square = (result.scores for result in examples()["elman-envelope"].train())
    assert sine["train"]["envelope"]["rmse"] < 0.05
    assert sine["test"]["envelope"]["rmse"] < 0.1
    assert square["test"]["envelope"]["rmse"] < 0.2
