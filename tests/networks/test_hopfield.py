"""The Hopfield network against printed examples, and the outcomes of its experiments."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.memories import FONT
from annstudio.networks.memory.hopfield import Hopfield
from annstudio.training.tasks.memory.store import Store, flipped
from annstudio.training.tasks.memory.surface import random_paths


def table_of(patterns):
    return {f"a{cell + 1}": column for cell, column in enumerate(np.transpose(patterns))}


def designed(patterns, **settings):
    return ann.train(ann.network("hopfield", **settings), table_of(patterns)).model


def states(model, probe):
    return model.network.trace(model.weights, np.array(probe, float)).states


def test_newhop_with_three_neurons():
    stored = [[-1, -1, 1], [1, -1, 1]]
    model = designed(stored, rule="newhop")
    np.testing.assert_allclose(model.weights["W"], np.diag([1.1618, 0.2231, 0.2231]), atol=5e-5)
    np.testing.assert_allclose(model.weights["b"], [0, -0.8546, 0.8546], atol=5e-5)
    assert [states(model, pattern).tolist() for pattern in stored] == [[pattern] for pattern in stored]
    assert states(model, [-0.9, -0.8, 0.7])[1].tolist() == [-1, -1, 1]


def test_newhop_with_two_neurons_has_a_saddle_at_the_origin():
    model = designed([[1, -1], [-1, 1]], rule="newhop")
    np.testing.assert_allclose(model.weights["W"], [[0.6925, -0.4694], [-0.4694, 0.6925]], atol=5e-5)
    np.testing.assert_allclose(model.weights["b"], 0, atol=5e-5)
    answers = model.predict(table_of([[start, start] for start in (-1, -0.5, 0, 0.5, 1)]))
    assert answers["a1"].tolist() == answers["a2"].tolist() == [0] * 5
    assert set(answers["reached"]) == {"spurious"} and "2 cells neither on nor off" in answers["warning"][0]


def test_newhop_with_five_neurons_has_spurious_stable_points():
    model = designed([[1, -1, -1, 1, -1], [1, 1, -1, 1, -1], [-1, 1, -1, 1, 1], [1, -1, 1, 1, 1]], rule="newhop")
    printed = [[1, 1, -1, 1, -1], [-1, -1, -1, 1, 1], [1, 1, 1, 1, 1], [1, -1, 1, 1, 1]]
    assert [states(model, state).tolist() for state in printed] == [[state] for state in printed]
    assert model.predict(table_of(printed))["reached"].tolist() == ["pattern 2", "spurious", "spurious", "pattern 4"]


def test_the_textbooks_orange():
    weights = {"W": np.diag([0.2, 1.2, 0.2]), "b": np.array([0.9, 0, -0.9])}
    trace = Hopfield(rule="newhop", update="synchronous").trace(weights, np.array([-1.0, -1, -1]))
    np.testing.assert_allclose(trace.states[1:], [[0.7, -1, -1], [1, -1, -1]], atol=1e-12)


def test_hebb_sums_outer_products_and_stores_the_negatives_too():
    model = designed([[1, 1, -1, -1], [1, -1, 1, -1]], rule="hebb")
    assert model.weights["W"].tolist() == [[0, 0, 0, -0.5], [0, 0, -0.5, 0], [0, -0.5, 0, 0], [-0.5, 0, 0, 0]]
    assert "the negative of “pattern 1”" in model.predict(table_of([[-1, -1, 1, 1]]))["warning"][0]


def test_updating_all_at_once_can_cycle_where_one_at_a_time_rests():
    for update, rests in (("synchronous", False), ("asynchronous", True)):
        model = designed([[1, 1]], rule="hebb", update=update)
        assert model.network.trace(model.weights, np.array([1.0, -1])).at_rest is rests


@pytest.mark.parametrize(
    "settings",
    [{"rule": "hebb"}, {"rule": "projection"}, {"rule": "newhop"}, {"rule": "newhop", "update": "asynchronous"}],
)
def test_energy_never_rises(settings):
    model = ann.train(ann.network("hopfield", **settings), FONT()).model
    for probe in flipped(model.weights["cues"], 30, np.random.default_rng(1)):
        energies = model.network.energy(model.weights, states(model, probe))
        assert np.diff(energies).max() <= 1e-9 and energies[-1] < energies[0]


def test_two_points_example_ends_each_path_at_the_nearer_point():
    (result,) = example("hopfield-two-points").train()
    paths = random_paths(Store.of(result.model))
    assert result.scores["train"]["patterns"]["accuracy"] == 1 and len(paths) == 15
    assert all((path[-1] == np.sign(path[0].sum())).all() for path in paths)


def test_digits_example():
    few, hebb, projection = example("hopfield-digits").train()
    names = np.tile(FONT()["digit"], 30)
    probes = flipped(np.tile(projection.model.weights["cues"], (30, 1)), 12, np.random.default_rng(2))
    table = dict(zip(projection.model.inputs.names, probes.T > 0, strict=True))
    assert np.mean(projection.model.predict(table)["reached"] == names) >= 0.95
    assert np.mean(hebb.model.predict(table)["reached"] == "spurious") > 0.5
    assert (few.verdict.tone, hebb.verdict.tone, projection.verdict.tone) == ("good", "bad", "good")
    assert "More is stored than can be recalled" in str(hebb.verdict)


def test_a_memory_so_full_that_it_holds_everything_is_not_praised():
    result = ann.train("hopfield", table_of(np.random.default_rng(0).choice([-1, 1], (40, 24))))
    assert result.verdict.tone == "mixed" and "More is stored than can be recalled" in str(result.verdict)
