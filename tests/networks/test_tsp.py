"""The Hopfield-Tank network: short tours, and never an invalid one."""

from itertools import permutations

import numpy as np
import pytest

import annstudio as ann
from annstudio.core.progress import Cancelled
from annstudio.examples import example
from annstudio.examples.stochastic import TOWNS
from annstudio.networks.stochastic.tsp import energy, relax, tour_in
from annstudio.training.experiment import Experiment


def length(table, axes):
    places = np.column_stack([table[axis] for axis in axes])
    return np.linalg.norm(places - np.roll(places, 1, axis=0), axis=1).sum()


def shortest(table, axes):
    places = np.column_stack([table[axis] for axis in axes])
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    tours = np.array([(0, *rest, 0) for rest in permutations(range(1, len(places)))], np.int8)
    return distances[tours[:, :-1], tours[:, 1:]].sum(axis=1).min()


def test_a_step_goes_down_the_energys_slope():
    rng = np.random.default_rng(0)
    distances, u = rng.random((5, 5)), rng.normal(size=(5, 5))
    distances, v = (distances + distances.T) * (1 - np.eye(5)), (1 + np.tanh(u)) / 2
    nudges = 1e-6 * np.eye(25).reshape(25, 5, 5)
    slopes = [(energy(v + nudge, distances, 0.3) - energy(v - nudge, distances, 0.3)) / 2e-6 for nudge in nudges]
    moved = u.copy()
    relax(moved, v, distances, 0.3, 1)
    np.testing.assert_allclose((u - moved).ravel(), 0.5 * np.array(slopes), atol=1e-7)


def test_only_a_permutation_is_a_tour():
    assert tour_in(np.eye(4)[:, [2, 0, 3, 1]]).tolist() == [0, 3, 1, 2]
    assert tour_in(np.eye(4)[:, [2, 0, 2, 1]]) is None and tour_in(0.4 * np.eye(4)) is None


def test_example_is_within_five_percent_of_the_optimum():
    (result,) = example("hopfield-tsp").train()
    axes = result.model.inputs.names
    assert sorted(result.table["town"]) == sorted(TOWNS()["town"])
    assert result.scores["train"]["tour"]["length"] == pytest.approx(length(result.table, axes))
    assert length(result.table, axes) <= 1.05 * shortest(TOWNS(), axes)


@pytest.mark.parametrize("seed", range(5))
def test_the_courses_ten_cities(real_data, seed):
    tour = ann.train("tsp", ann.read_table(real_data / "ten_cities.csv"), seed=seed).table
    assert tour.rows == 10 and 2.913726 < length(tour, "xy") <= 1.05 * 2.913727


@pytest.mark.parametrize(
    "cities",
    [
        {"x": [0, 1, 0], "y": [0, 0, 1]},
        {"x": [0, 4, 1, 3, 2], "y": [7] * 5},
        {"x": [0, 0, 5, 5, 2, 900], "y": [0, 0, 1, 4, 6, 800]},
        {"x": np.array([0, 1, 0, 1, 3]) * 1e-9, "y": np.array([0, 1, 1, 0, 2]) * 1e-9},
        {"No.": [1, 2, 3, 4, 5], "x": [0, 9, 1, 8, 4], "y": [0, 5, 6, 1, 9], "name": ["a", "", "c", "d", "e"]},
    ],
)
def test_awkward_maps(cities):
    result = ann.train("tsp", cities)
    assert result.model.inputs.names == ["x", "y"] and result.table.rows == len(cities["x"])
    assert length(result.table, "xy") <= 1.05 * shortest(cities, "xy")


def test_twenty_cities_on_a_circle_are_visited_in_turn():
    angles = np.random.default_rng(0).permutation(20) * np.pi / 10
    tour = ann.train("tsp", {"x": np.cos(angles), "y": np.sin(angles)}).table
    assert length(tour, "xy") == pytest.approx(40 * np.sin(np.pi / 20))


@pytest.mark.parametrize(("start", "found"), [(1, False), (3, True)])
def test_a_stopped_run_gives_its_best_valid_tour_or_none(start, found):
    def stop(epoch):
        if (epoch.start, epoch.number) == (start, 1):
            raise Cancelled

    experiment = Experiment(ann.network("tsp"), TOWNS(), ann.Setup())
    run = experiment.run()
    with pytest.raises(Cancelled):
        run.train(stop)
    result = experiment.result(run.outcome())
    assert (result.table is not None) is found and ("no valid tour yet" in str(result.verdict)) is not found


def test_no_city_is_held_out():
    assert ann.train(ann.network("tsp", restarts=5), TOWNS(), test=0.3).table.rows == 10


def test_a_network_that_drops_cities_presents_no_tour():
    result = ann.train(ann.network("tsp", distance_weight=10, restarts=2), TOWNS())
    assert result.table is None and result.verdict.tone == "bad"


@pytest.mark.parametrize(
    ("cities", "reason"),
    [
        ({"x": np.arange(51), "y": np.zeros(51)}, "up to 50 cities"),
        ({"x": [0, 1, 1], "y": [0, 1, 1]}, "at least three cities"),
        ({"x": [0, 1, 2], "y": [0, None, 1]}, "Row 2 is blank"),
        ({"x": [0, 1, 2]}, "two or three columns"),
        (dict(zip("abcd", 1 - np.eye(4), strict=True)), "two or three columns"),
    ],
)
def test_refusals(cities, reason):
    with pytest.raises(ann.AnnError, match=reason):
        ann.train("tsp", cities)
