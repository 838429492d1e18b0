"""The adaptive filter: the toolbox's worked examples, both rules, and noise cancelling."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.data.series.dataset import SeriesProblem, Stretch
from annstudio.examples import examples
from annstudio.networks.series.filter import Filter, Lms, Nlms
from annstudio.networks.single_layer.linear import Direct
from annstudio.numerics.heads import Head
from annstudio.training.run import Run


def after(past, x, t):
    """A problem whose first steps only fill the delay line."""
    columns = (np.array(values, float)[:, None] for values in ([*past, *x], [0] * len(past) + t))
    series = Stretch(*columns, np.arange(len(past) + len(x)) >= len(past))
    return SeriesProblem(series, None, (Head(0),), np.zeros(1), (), 1)


def answers(network, weights, problem):
    return network.follow(weights, problem.train.x, problem.train.t)[problem.train.scored, 0]


def test_lms_gives_the_worked_example():
    network, problem = Filter(delays=(2,), trainer=Lms(rate=0.01)), after([1, 2], [3, 4, 5, 6], [10, 20, 30, 40])
    weights = {"W": np.array([[7.0, 8, 9]]), "b": np.zeros(1)}
    np.testing.assert_allclose(answers(network, weights, problem), [46, 70, 94, 118])
    steps = network.learn(weights, problem, np.random.default_rng(0))
    for _ in range(11):
        next(steps)
    np.testing.assert_allclose([*weights["W"][0], *weights["b"]], [0.5059, 3.1053, 5.7046, -1.5993], atol=1e-4)


def test_the_direct_solution_gives_the_worked_example():
    network, problem = (
        Filter(delays=(0, 1, 2), trainer=Direct()),
        after([1, 3], [1, 2, 1, 3, 3, 2], [5, 6, 4, 20, 7, 8]),
    )
    fitted = answers(network, Run(network, problem, 0).train().weights, problem)
    np.testing.assert_allclose(fitted, [2.7297, 10.5405, 5.009, 14.955, 10.7838, 5.982], atol=5e-5)


@pytest.mark.parametrize("loudness", [0.1, 1000])
def test_normalised_lms_puts_right_its_share_of_the_error_at_any_loudness(loudness):
    network, problem = Filter(delays=(1,), trainer=Nlms(rate=0.25), epochs=1), after([loudness], [-2 * loudness], [8])
    assert answers(network, Run(network, problem, 0).train().weights, problem) == pytest.approx([2])


@pytest.mark.parametrize("trainer", ["lms", "nlms", "direct"])
def test_it_finds_the_delays_of_several_inputs_and_targets_despite_gaps(trainer):
    a, b = np.random.default_rng(0).normal(size=(2, 600))
    table = {"a": a, "b": b, "y": np.roll(a, 3) - b, "z": 2 * np.roll(b, 1)}
    table["y"][1::7] = np.nan
    result = ann.train(ann.network("filter", trainer=trainer), table, targets=["y", "z"])
    assert result.model.network.delays == (3,)
    assert all(scores["r2"] > 0.999 for scores in result.scores["test"].values())


def test_without_inputs_it_predicts_its_own_next_values():
    tone = np.sin(0.7 * np.arange(305))
    np.testing.assert_allclose(ann.train("filter", {"y": tone[:300]}).model.forecast(5)["y"], tone[300:], atol=1e-3)


@pytest.mark.parametrize(("delays", "reason"), [("0,1", "the answer itself"), (80, "delays up to")])
def test_it_refuses_delays_that_cannot_work(delays, reason):
    with pytest.raises(ann.AnnError, match=reason):
        ann.train(ann.network("filter", delays=delays), {"y": np.sin(np.arange(100))})


@pytest.mark.parametrize("defaults", [False, True])
def test_it_removes_20_db_of_noise(defaults):
    example = examples()["adaptive-filter"]
    table = example.runs[0].table()
    result = ann.train("filter", table) if defaults else example.train()[0]
    tone, test = 0.5 * np.sin(2 * np.pi * np.arange(table.rows) / 50), result.dataset.parts["test"].rows
    before, left = (one - tone for one in (table["microphone"], result.model.predict(table)["microphone cleaned"]))
    assert 10 * np.log10(np.mean(before[test] ** 2) / np.mean(left[test] ** 2)) > 20
