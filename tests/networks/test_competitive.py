"""The competitive layer."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.tables import WINE
from annstudio.training.experiment import Experiment


def by_hand(rows, w, rate):
    table = {f"p{at}": column for at, column in enumerate(np.transpose(rows))}
    network = ann.network("competitive", conscience=False, rate=rate, epochs=1)
    return ann.train(network, table, inputs=list(table), scaling="none", start={"W": w}).model


def test_one_step_of_the_kohonen_rule():
    # The two further rows lie on the other units, and so move nothing.
    w = [[0.7071, -0.7071], [0.7071, 0.7071], [-1, 0]]
    model = by_hand([[0.1961, 0.9806], w[0], w[2]], w, 0.5)
    np.testing.assert_allclose(model.weights["W"], [w[0], [0.4516, 0.8438], w[2]], atol=1e-4)
    assert model.predict({"p0": [0.1961], "p1": [0.9806]})["cluster"].tolist() == [2]


def test_one_epoch_of_a_kohonen_layer():
    rows = [[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]]
    model = by_hand(rows, [[0.2, 0.6, 0.5, 0.9], [0.8, 0.4, 0.7, 0.3]], 0.6)
    expected = [[0.032, 0.096, 0.68, 0.984], [0.968, 0.304, 0.112, 0.048]]
    np.testing.assert_allclose(model.weights["W"], expected, atol=1e-9)


@pytest.mark.parametrize(("conscience", "clusters"), [(True, 2), (False, 1)])
def test_the_conscience_wakes_a_dead_unit(conscience, clusters):
    table = {"x": np.random.default_rng(0).normal(np.tile([0, 5], 50), 0.3)}
    network = ann.network("competitive", conscience=conscience, rate=0.3)
    result = ann.train(network, table, scaling="none", start={"W": [[2], [60]]})
    assert result.scores["train"]["cluster"]["clusters"] == clusters
    assert ("1 unit wins no row" in str(result.verdict)) != conscience


def test_the_conscience_does_not_force_equal_sizes():
    sizes = [300, 40, 15]
    x, y = np.random.default_rng(0).normal(np.repeat([(0, 0), (8, 0), (3, 9)], sizes, axis=0), 0.7).T
    result = ann.train("competitive", table := {"x": x, "y": y})
    assert result.chosen["units"] == "3"
    assert sorted(np.unique(result.model.predict(table)["cluster"], return_counts=True)[1]) == sorted(sizes)


def test_it_fits_as_closely_as_k_means():
    result = ann.train(ann.network("competitive", units=5), WINE())
    x = result.dataset.problem.train.x
    theirs = KMeans(5, n_init=10, random_state=0).fit(x).inertia_ / len(x)
    assert result.model.network.measure(result.dataset.problem.train, ())(result.model.weights) < 1.02 * theirs


def test_more_units_than_rows_are_refused():
    with pytest.raises(ann.AnnError, match="5 units are more than the 3 training rows"):
        ann.train(ann.network("competitive", units=5), {"x": [1, 5, 2]})


@pytest.mark.parametrize("seed", range(10))
def test_the_nine_points_part_by_shape_unless_scaling_is_off(seed):
    def parted(run):
        result = Experiment(run.network, run.table(), replace(run.setup, seed=seed)).train()
        clusters = result.model.predict(run.table())["cluster"]
        return (clusters == clusters[0]).tolist() == [True] * 6 + [False] * 3

    assert [parted(run) for run in example("competitive-shapes").runs] == [True, True, False]


def test_the_conscience_example_finds_every_cloud_only_with_one():
    helped, unhelped = (result.scores["train"]["cluster"] for result in example("competitive-conscience").train())
    assert helped["explained"] > 0.97 and unhelped["explained"] < 0.92


def test_earthquakes_are_graded_and_their_magnitude_predicted():
    grades, magnitudes = example("earthquake").train()
    table = example("earthquake").runs[0].table()
    assert "synthetic" in table.name and "magnitude" not in grades.model.inputs.names
    clusters = grades.model.predict(table)["cluster"]
    means = sorted(table["magnitude"][clusters == grade].mean() for grade in (1, 2, 3))
    assert np.diff(means).min() > 0.8 and grades.verdict.tone == "good"
    assert magnitudes.scores["test"]["magnitude"]["r2"] > 0.95
