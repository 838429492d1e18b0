import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.preprocessing import scale

from annstudio.networks.multilayer.bp_reduce import Factors, Pca
from annstudio.networks.multilayer.bp_resize import without_idlest
from annstudio.networks.multilayer.bp_weights import averaged
from annstudio.numerics.evolution import genetic, swarm
from annstudio.numerics.factors import Components

RNG = np.random.default_rng(0)
X = RNG.normal(size=(600, 3)) @ RNG.normal(size=(3, 9)) + RNG.normal(size=(600, 9)) * RNG.uniform(0.5, 1.2, 9)
X = X * np.logspace(-2, 3, 9) + 7


def assert_same_but_for_size_and_sign(ours, theirs, tolerance):
    assert_allclose(abs(np.mean(scale(ours) * scale(theirs), axis=0)), 1, atol=tolerance)


def test_principal_components_are_scikit_learns():
    theirs = PCA(0.95).fit(scale(X))
    assert_allclose(Components.of(scale(X)).variances[:3] * 600 / 599, theirs.explained_variance_[:3])
    assert_same_but_for_size_and_sign(Pca().scores(X).rows(X), theirs.transform(scale(X)), 1e-10)


def test_factors_are_scikit_learns():
    theirs = FactorAnalysis(3, tol=1e-8, svd_method="lapack").fit(scale(X))
    loadings, unique = Components.of(scale(X)).factors(3)
    assert_allclose(unique, theirs.noise_variance_, atol=0.01)
    assert_allclose(loadings.T @ loadings + np.diag(unique), theirs.get_covariance(), atol=0.005)
    assert_same_but_for_size_and_sign(Factors().scores(X).rows(X), theirs.transform(scale(X)), 0.005)


@pytest.mark.parametrize("reduction", [Pca, Factors])
def test_copies_and_constants_add_no_scores(reduction):
    x = np.column_stack([X[:, :2], 2 * X[:, 0], np.full(600, 0.1)])
    assert_allclose(reduction(components=4).scores(x).rows(x).std(axis=0), [2 / 3, 2 / 3, 0, 0], atol=1e-6)
    assert not reduction().scores(x[:, 3:]).rows(x[:, 3:]).any()


def rastrigin(x):
    return float(np.sum(x**2 - 10 * np.cos(2 * np.pi * x) + 10))


@pytest.mark.parametrize("search", [genetic, swarm])
@pytest.mark.parametrize("seed", range(3))
def test_searches_find_known_minima(search, seed):
    rng = np.random.default_rng(seed)
    bowl = search(lambda x: np.sum((x - np.arange(5)) ** 2), rng.uniform(-5, 5, (40, 5)), 120, rng)
    assert_allclose(bowl, np.arange(5), atol=0.02)
    assert_allclose(search(rastrigin, rng.uniform(-5, 5, (60, 2)), 100, rng), 0, atol=0.01)


@pytest.mark.parametrize("search", [genetic, swarm])
@pytest.mark.parametrize("generations", [0, 5])
def test_searches_keep_the_best_point_and_pass_over_overflow(search, generations):
    points = np.array([[9.0, 9], [0, 0], [3, -2]])
    found = search(lambda x: np.nan if x[0] > 5 else rastrigin(x), points, generations, np.random.default_rng(0))
    assert found.tolist() == [0, 0]


def layer(units, seed=0):
    rng = np.random.default_rng(seed)
    shapes = {"W1": (units, 2), "b1": units, "W2": (2, units), "b2": 2}
    return {name: rng.normal(size=shape) for name, shape in shapes.items()}


POINTS = RNG.normal(size=(2, 300))


def hidden(weights):
    return np.tanh(weights["W1"] @ POINTS + weights["b1"][:, None])


def answers(weights):
    return weights["W2"] @ hidden(weights) + weights["b2"][:, None]


def test_a_silent_a_constant_and_a_twin_unit_go_without_changing_the_answers():
    weights = layer(6)
    weights["W2"][:, 0] = 0
    weights["W1"][2] = 0
    weights["W1"][4], weights["b1"][4] = -weights["W1"][5], -weights["b1"][5]
    pruned = without_idlest(weights, hidden(weights), 3)
    assert_allclose(abs(pruned["b1"]), abs(weights["b1"][[1, 3, 5]]))
    assert_allclose(answers(pruned), answers(weights), atol=0.005)


def test_the_unit_removed_is_the_one_that_least_squares_misses_least():
    weights = layer(5, seed=3)
    wanted = answers(weights).T
    others = (np.vstack([np.delete(hidden(weights), unit, axis=0), np.ones(300)]).T for unit in range(5))
    least = min(np.linalg.lstsq(rest, wanted)[1].sum() for rest in others)
    pruned = without_idlest(weights, hidden(weights), 1)
    assert np.square(answers(pruned).T - wanted).sum() == pytest.approx(least, rel=0.01)


def test_networks_of_different_sizes_can_be_averaged():
    small, large = layer(2), layer(5, seed=1)
    assert_allclose(answers(averaged([small, large])), (answers(small) + answers(large)) / 2)
