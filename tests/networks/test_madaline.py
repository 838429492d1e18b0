"""Madaline's two rules, step by step and on its examples."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.tables import IRIS, XOR

BIPOLAR_XOR = {"x1": [1, 1, -1, -1], "x2": [1, -1, 1, -1], "class": [0, 1, 1, 0]}


def after_one_epoch(table, start, **settings):
    """The weights as they stand, which need not be the best so far."""
    network = ann.network("madaline", hidden=len(start["b"]), **settings)
    problem = ann.train(network.changed({"epochs": 0}), table, scaling="none").dataset.problem
    weights = {name: np.array(values, float) for name, values in start.items()}
    steps = network.learn(weights, problem, np.random.default_rng(0))
    next(steps), next(steps)
    return np.column_stack([weights["W"], weights["b"]])


def test_mr1_turns_off_every_unit_that_is_on():
    # Row 1 has nets 0.55 and 0.45, so the steps are 0.5·(−1.55) and 0.5·(−1.45). Row 2 is then right.
    table = {"x1": [1, -1], "x2": [1, -1], "class": [0, 1]}
    learnt = after_one_epoch(table, {"W": [[0.05, 0.2], [0.1, 0.2]], "b": [0.3, 0.15]}, rule="mr1", rate=0.5)
    assert learnt == pytest.approx(np.array([[-0.725, -0.575, -0.475], [-0.625, -0.525, -0.575]]))


def test_mr1_turns_on_only_the_unit_nearest_to_zero():
    table = {"x": [1, -1], "class": [1, 0]}
    learnt = after_one_epoch(table, {"W": [[0.5], [0.8]], "b": [-2, -1]}, rule="mr1", rate=0.5)
    assert learnt == pytest.approx(np.array([[0.5, -2], [1.4, -0.4]]))


def test_mr2_flips_the_fewest_and_least_confident_units_that_carry_the_vote():
    # At x = 1 the nets are −3, −0.2 and −1, so the last two are moved to +1.
    table = {"x": [1, -1], "class": [1, 0]}
    learnt = after_one_epoch(table, {"W": [[1], [1], [1]], "b": [-4, -1.2, -2]}, rule="mr2", rate=1)
    assert learnt == pytest.approx(np.array([[1, -4], [1.6, -0.6], [2, -1]]))


@pytest.mark.parametrize("rule", ["mr1", "mr2"])
@pytest.mark.parametrize("table", [XOR(), BIPOLAR_XOR])
def test_both_rules_learn_xor_on_every_seed(rule, table):
    for seed in range(10):
        assert ann.train(ann.network("madaline", rule=rule), table, seed=seed).stop_reason == "goal"


def test_three_classes():
    assert next(iter(ann.train("madaline", IRIS()).scores["test"].values()))["accuracy"] > 0.9


def test_a_rate_that_blows_up_keeps_finite_weights():
    table = {name: 1e3 * column if column.dtype.kind == "f" else column for name, column in IRIS().items()}
    result = ann.train(ann.network("madaline", rule="mr1", rate=2), table, scaling="none")
    assert result.stop_reason == "diverged" and np.isfinite(result.model.weights["W"]).all()


def test_the_examples_and_the_lines_drawn():
    assert example("madaline-xor").train()[0].stop_reason == "goal"
    [result] = example("madaline-moons").train()
    assert result.scores["test"]["class"]["accuracy"] > 0.93
    model, lines = result.model, result.model.network.portrait(result.scene({})).draw().layers[-1]
    for w, b, x, y in zip(*model.weights.values(), lines.x.reshape(-1, 3), lines.y.reshape(-1, 3), strict=True):
        assert model.inputs.code([x[:2], y[:2]]) @ w + b == pytest.approx([0, 0], abs=1e-9)
