"""The quicker ways that only long tables take, against the plain formulas in double precision."""

from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import chisquare
from sklearn.linear_model import SGDRegressor

import annstudio as ann
from annstudio.data.coding import NumberCode
from annstudio.data.dataset import Samples
from annstudio.networks.radial import growing
from annstudio.networks.single_layer.row_order import row_order
from annstudio.numerics.distances import Centres
from annstudio.numerics.heads import Head
from annstudio.numerics.trainers import Lm


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def layered(x, t, hidden):
    heads = [Head(at) for at in range(t.shape[1])]
    return ann.network("bp", trainer="lm", hidden=hidden).objective(Samples(x, t), heads)


def test_rough_normal_equations_round_only_the_curvature(rng):
    objective = layered(rng.uniform(-1, 1, (6000, 3)), rng.random((6000, 2)), (8, 4))
    x = rng.uniform(-1, 1, objective.layers.count)
    (curvature, slope), (rough, same) = objective.normal_equations(x), objective.rough_normal_equations(x)
    assert 1e-10 < abs(rough - curvature).max() / curvature.max() < 1e-6
    assert_allclose(same, slope, rtol=1e-10)


def test_a_kept_forward_pass_is_not_used_once_the_weights_change(rng):
    rows = rng.uniform(-1, 1, (50, 3)), rng.random((50, 1))
    objective, x = layered(*rows, 4), rng.uniform(-1, 1, 21)
    objective.error(x)
    x[0] += 1
    assert_array_equal(objective.normal_equations(x)[1], layered(*rows, 4).normal_equations(x)[1])


def test_lm_goes_on_past_single_precision(rng):
    inputs = rng.uniform(-1, 1, (500, 4))
    hidden, output = rng.normal(size=(4, 8)), rng.normal(size=(8, 1))
    objective = layered(inputs, np.tanh(inputs @ hidden) @ output, 8)
    x = np.concatenate([hidden.T.ravel(), np.zeros(8), output.ravel(), [0]]) + 0.05 * rng.normal(size=49)
    *_, last = islice(Lm(mu=1, min_gradient=0).minimise(x, objective, rng), 100)
    assert last.error < 1e-24


@pytest.mark.parametrize("size", [1, 5, 100])
def test_weighted_means_of_many_rows(size, rng):
    centres, x, values = (
        size * rng.uniform(-1, 1, (4100, 4)),
        size * rng.uniform(-1, 1, (5000, 4)),
        rng.random((4100, 2)),
    )
    x[0], x[200], lift = 1.9 * size, 50 * size, np.log(rng.integers(1, 5, 4100))
    exact = softmax(lift - cdist(x[:500], centres, "sqeuclidean"), axis=1) @ values
    assert_allclose(Centres(centres).weighted_means(x, values, lift)[:500], exact, atol=1e-5)


@pytest.mark.parametrize(("inputs", "ridge"), [(2, 0), (2, 1e-6), (8, 0), (8, 0.1)])
def test_single_precision_ranks_the_same_units_first(inputs, ridge, rng, monkeypatch):
    x = rng.uniform(-1, 1, (1100, inputs))
    responses, t = np.exp(-cdist(x, x, "sqeuclidean")), np.sin(3 * x[:, :2]) + 0.1 * rng.normal(size=(1100, 2))
    *_, (chosen, w, b, error) = growing.grown(responses, t, 40, ridge)
    assert error == pytest.approx(np.mean(np.square((w @ responses[chosen]).T + b - t)))
    monkeypatch.setattr(growing, "_WORTH_SINGLE_PRECISION", np.inf)
    *_, (exactly, _, _, least) = growing.grown(responses, t, 40, ridge)
    assert chosen == exactly and error == pytest.approx(least)


@pytest.mark.parametrize("size", [1, 1e50])
def test_lms_on_a_long_table(size, rng):
    x, rate = size * rng.uniform(-1, 1, (60_000, 20)), 1e-4 / size**2
    y = x @ rng.normal(size=20) / size + rng.normal(size=len(x))
    settings = {"learning_rate": "constant", "eta0": rate, "max_iter": 2, "tol": None, "shuffle": False}
    peer = SGDRegressor(penalty=None, **settings).fit(x, y)
    network = ann.network("linear", trainer="lms", epochs=2, **{"trainer.rate": rate, "trainer.order": "file"})
    result = ann.train(network, {**dict(enumerate(x.T)), "y": y}, scaling="none", test=0)
    assert_allclose(size * result.model.weights["W"][0], size * peer.coef_, atol=1e-7)
    assert result.history["train"][-1] == pytest.approx(np.mean(np.square(peer.predict(x) - y)))


def test_a_long_shuffle_meets_every_row_once_and_anywhere(rng):
    order = row_order(50_000, True, rng)
    assert_array_equal(np.sort(order), np.arange(50_000))
    assert chisquare(np.histogram2d(order, np.arange(50_000), 20)[0].ravel()).pvalue > 0.01


@pytest.mark.parametrize("count", [1, 2, 7, 1000, 1001])
def test_the_fill_is_the_median(count, rng):
    values = rng.normal(size=count)
    assert NumberCode.fit("x", np.append(values, np.nan), "minmax", "median", (-1, 1)).fill == np.median(values)
