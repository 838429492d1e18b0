"""`bp` with no settings: sound on tables of every shape, and faithful to whatever the user did set."""

import json
from dataclasses import replace
from itertools import count, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets

import annstudio as ann
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Planning
from annstudio.numerics.heads import Head

CURVE = [
    -0.9602, -0.577, -0.0729, 0.3771, 0.6405, 0.66, 0.4609, 0.1336, -0.2013, -0.4344, -0.5,
    -0.393, -0.1647, 0.0988, 0.3072, 0.396, 0.3449, 0.1816, -0.0312, -0.2189, -0.3201,
]  # fmt: skip


def table_of(x, y):
    return {**{f"x{number}": column for number, column in enumerate(np.transpose(x))}, "y": y}


def held_out(x, y, metric, rows, **settings):
    """The score on all but the first rows, and the settled network."""
    result = ann.train(ann.network("bp", **settings), table_of(x, y), test=np.arange(len(y)) >= rows)
    return result.scores["test"]["y"][metric], result.model.network


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def wavy():
    x = np.random.default_rng(0).uniform(-1, 1, (80, 3))
    return table_of(x[:, :2], np.sin(4 * x[:, 0]) * x[:, 1] + 0.1 * x[:, 2])


@pytest.fixture(scope="module")
def averaged(wavy):
    return ann.train("bp", wavy)


@pytest.mark.parametrize("seed", range(3))
def test_2_5_1_network_fits_the_paraboloid(seed):
    x = np.random.default_rng(seed).uniform(-5, 5, (2000, 2))
    result = ann.train(ann.network("bp", hidden=5), table_of(x, (x**2).sum(axis=1)), test=0.05, seed=seed)
    assert result.scores["test"]["y"]["rmse"] <= 0.002
    assert result.model.weights["W1"].shape == (5, 2)


def test_a_straight_line_gets_one_small_network():
    model = ann.train("bp", {"x": np.arange(1, 21), "y": 500 + 25 * np.arange(1, 21)}).model
    assert model.predict({"x": [10.5]})["y"][0] == pytest.approx(762.5, abs=0.01)
    assert len(model.weights["W1"]) == 2


@pytest.mark.parametrize("seed", range(2))
def test_the_21_point_curve(seed):
    result = ann.train("bp", {"x": np.linspace(-1, 1, 21), "y": CURVE}, seed=seed)
    assert result.scores["train"]["y"]["mse"] < 1e-4
    assert len(result.model.weights["W1"]) <= 8


@pytest.mark.parametrize("task", ["classify", "regress"])
@pytest.mark.parametrize("bits", [2, 3])
def test_parity_tables_are_learnt_by_heart(bits, task):
    x = np.array(list(product([0, 1], repeat=bits)))
    table = table_of(x, x.sum(axis=1) % 2)
    for seed in range(2):
        model = ann.train("bp", table, task=task, seed=seed).model
        assert_allclose(model.predict(table)["y"], table["y"], atol=0.05)
        assert len(model.weights["W1"]) == 4


def test_8_3_8_compression():
    inputs, targets = ({f"{side}{n}": column for n, column in enumerate(np.eye(8))} for side in ("in", "out"))
    network = ann.network("bp", hidden=3, output="softmax")
    model = ann.train(network, inputs | targets, targets=list(targets), task="regress").model
    assert_allclose([model.predict(inputs)[name] for name in targets], np.eye(8), atol=0.05)


def test_two_spirals(rng):
    turn, arm = rng.uniform(1, 4 * np.pi, 800), rng.integers(2, size=800)
    x = np.column_stack([turn * np.cos(turn + np.pi * arm), turn * np.sin(turn + np.pi * arm)])
    assert held_out(x, arm, "accuracy", 300)[0] > 0.97


def test_a_simple_table_of_classes_gets_one_small_network():
    x, y = datasets.make_blobs(300, centers=[[0, 0], [5, 0], [0, 5]], random_state=0)
    accuracy, network = held_out(x, y.astype(str), "accuracy", 150)
    assert accuracy > 0.97
    assert (network.hidden, network.keep) == ((4,), "best")


def test_a_few_rows_of_a_wavy_surface_are_not_taken_for_noise(rng):
    x = rng.uniform(-1, 1, (1070, 2))
    assert held_out(x, np.sin(4 * x[:, 0]) * x[:, 1] + 0.05 * rng.normal(size=1070), "r2", 70)[0] > 0.9


def test_a_few_noisy_rows_of_a_line_are_not_learnt_by_heart(rng):
    x = rng.random((209, 1))
    assert held_out(x, x[:, 0] + 0.1 * rng.normal(size=209), "rmse", 9)[0] < 0.15


def test_pure_noise_is_not_fitted(rng):
    result = ann.train("bp", table_of(rng.normal(size=(300, 5)), rng.normal(size=300)))
    assert result.scores["train"]["y"]["r2"] < 0.06
    assert result.beats_baseline is False


def test_friedmans_function_with_useless_inputs():
    assert held_out(*datasets.make_friedman1(1500, noise=1, random_state=0), "rmse", 500)[0] < 1.2


def test_heavy_tailed_inputs(rng):
    x = rng.lognormal(0, 1.5, (1000, 3))
    assert held_out(x, np.log(x[:, 0]) + 2 * np.tanh(x[:, 1] - 1), "r2", 400)[0] > 0.98


def test_more_inputs_than_rows(rng):
    causes = rng.normal(size=(200, 4))
    x = causes @ rng.normal(size=(4, 2000)) + rng.normal(size=(200, 2000))
    assert held_out(x, causes[:, 0], "r2", 100)[0] > 0.95


def test_many_rows_go_by_mini_batches():
    rmse, network = held_out(*datasets.make_friedman1(14_000, noise=1, random_state=0), "rmse", 12_000)
    assert network.trainer.key == "adam"
    assert rmse < 1.1


def test_a_text_target_beside_a_number(rng):
    a, b = rng.uniform(-1, 1, (2, 300))
    table = {"a": a, "b": b, "side": np.where(a > b, "left", "right"), "product": a * b}
    scores = ann.train("bp", table, targets=["side", "product"]).scores["test"]
    assert scores["side"]["accuracy"] > 0.93
    assert scores["product"]["r2"] > 0.98


def test_several_numeric_targets(rng):
    a, b = rng.uniform(-1, 1, (2, 100))
    scores = ann.train("bp", {"a": a, "b": b, "u": a * b, "v": 1000 * np.exp(a)}, targets=["u", "v"]).scores["test"]
    assert min(scores["u"]["r2"], scores["v"]["r2"]) > 0.999


@pytest.mark.parametrize("rows", [1, 5, 40])
def test_a_constant_target_gives_its_value_or_a_plain_refusal(rows, rng):
    table = {"x": rng.random(rows), "y": np.full(rows, 7.5)}
    try:
        model = ann.train("bp", table, targets="y", inputs="x").model
    except ann.AnnError as refusal:
        assert "“y”" in str(refusal)
    else:
        assert_allclose(model.predict(table)["y"], 7.5)


def test_a_class_with_two_rows(rng):
    x = np.repeat([[0, 0], [4, 0], [0, 9]], [30, 30, 2], axis=0) + rng.normal(0, 0.5, (62, 2))
    result = ann.train("bp", table_of(x, np.repeat(["a", "b", "rare"], [30, 30, 2])), test=0)
    assert result.scores["train"]["y"]["accuracy"] == 1


def test_the_clock_changes_nothing(wavy, averaged, monkeypatch):
    ticks = count(step=100)
    monkeypatch.setattr("time.perf_counter", lambda: next(ticks))
    again = ann.train("bp", wavy).model.weights
    for name, array in averaged.model.weights.items():
        assert_array_equal(again[name], array)


@pytest.mark.parametrize(
    "settings",
    [
        {"hidden": (3, 2)},
        {"decay": 0.0, "restarts": 1},
        {"loss": "absolute", "transfer": "poslin"},
        {"keep": "best", "initialise": "small", "tolerance": 0.1, "balance": False},
    ],
)
def test_settings_are_respected(settings, wavy):
    network = ann.train(ann.network("bp", epochs=30, **settings), wavy).model.network
    assert {name: getattr(network, name) for name in settings} == settings
    assert network.epochs == 30


def test_training_an_average_further_keeps_its_trainer(wavy, averaged):
    before = averaged.model
    assert len(before.weights["W1"]) > before.network.hidden[0]
    further = ann.train(ann.network("bp", epochs=10), wavy, start=before)
    assert further.model.network.trainer == before.network.trainer
    assert further.model.weights["W1"].shape == before.weights["W1"].shape
    assert further.scores["test"]["y"]["rmse"] < 1.3 * averaged.scores["test"]["y"]["rmse"]


def test_training_further_twice_with_the_settings_that_made_the_average():
    table = table_of(*datasets.make_moons(100, noise=0.2, random_state=0))
    network = ann.network("bp", hidden=3, keep="average", restarts=2)
    first = ann.train(network, table).model
    third = ann.train(network, table, start=ann.train(network, table, start=first).model).model
    assert (third.network.trainer, third.network.decay) == (first.network.trainer, first.network.decay)
    assert third.weights["W1"].shape == (6, 2)


def planned(network, inputs, start=None, previous=None):
    """Settles a network for a huge table that is never stored or trained on."""
    samples = Samples(np.broadcast_to(0.0, (40, inputs)), np.linspace(-1, 1, 40)[:, None])
    problem = Problem(samples, None, (Head(0),))
    planning = Planning(np.random.default_rng(0), lambda *_: pytest.fail("too large for trials"), start, previous)
    settled = network.plan(problem, planning)
    assert settled.check(problem) == []
    return settled


@pytest.mark.parametrize(("trainer", "inputs"), [("auto", 5_000_000), ("lm", 3000), ("bfgs", 3000)])
def test_the_automatic_size_fits_in_memory(trainer, inputs):
    assert planned(ann.network("bp", trainer=trainer), inputs).hidden[0] < 8


def test_a_network_that_has_outgrown_its_trainer_gets_another(averaged):
    start = dict.fromkeys(["W1", "b1", "W2", "b2"], np.zeros(1000))
    settled = planned(ann.network("bp"), 5000, start, replace(averaged.model.network, hidden=(200,)))
    assert (settled.hidden, settled.trainer.key) == ((1000,), "lbfgs")


def rmse_on(table, rows):
    result = ann.train("bp", table, test=np.isin(np.arange(table.rows), rows))
    return result.scores["test"][list(table)[-1]]["rmse"]


@pytest.mark.parametrize(("name", "goal"), [("concrete", 5.3), ("energy", 0.45), ("yacht", 0.40)])
def test_regression_goals_on_the_first_splits(name, goal, real_data):
    table = ann.read_table(real_data / "benchmark" / f"{name}.csv")
    splits = json.loads((real_data / "benchmark" / "test_rows.json").read_text())[name]
    assert np.mean([rmse_on(table, rows) for rows in splits[:3]]) <= goal


def test_red_wine_is_not_overfitted(real_data):
    table = ann.read_table(real_data / "winequality-red.csv")
    assert np.mean([rmse_on(table, range(first, table.rows, 3)) for first in range(3)]) < 0.66


@pytest.mark.parametrize(("name", "goal"), [("cancer1", 2.3), ("diabetes1", 24.1), ("glass1", 32.7)])
def test_proben1_goals(name, goal, real_data):
    table = dict(ann.read_table(real_data / "benchmark" / f"{name}.csv"))
    test = table.pop("part") == "test"
    right = [ann.train("bp", table, test=test, seed=seed).scores["test"]["class"]["accuracy"] for seed in range(4)]
    assert 100 * (1 - np.mean(right)) <= goal


def test_optdigits_goal(real_data):
    train, test = (ann.read_table(real_data / f"optdigits.{part}") for part in ("tra", "tes"))
    assert ann.train("bp", train, task="classify", test=test).scores["test"]["column 65"]["accuracy"] >= 0.965
