import numpy as np
import pytest
from numpy.testing import assert_allclose

import annstudio as ann
from annstudio.numerics.initial import nguyen_widrow
from annstudio.numerics.transfer import TRANSFERS


def drawn(units, low, high, transfer="tansig"):
    return nguyen_widrow(units, np.array(low), np.array(high), TRANSFERS[transfer], np.random.default_rng(0))


@pytest.mark.parametrize(("transfer", "half_range"), [("tansig", 2), ("logsig", 4)])
def test_nguyen_widrow_lengths_and_biases(transfer, half_range):
    weights, bias = drawn(9, [-1, -1], [1, 1], transfer)
    length = half_range * 0.7 * 3
    assert_allclose(np.linalg.norm(weights, axis=1), length)
    assert_allclose(bias, length * np.linspace(-1, 1, 9) * np.sign(weights[:, 0]), atol=1e-12)


def test_nguyen_widrow_folds_in_the_ranges_and_skips_constant_inputs():
    plain_weights, plain_bias = drawn(5, [-1, -1], [1, 1])
    weights, bias = drawn(5, [0, 7, -30], [10, 7, -10])
    k = np.array([2 / 10, 2 / 20])
    assert_allclose(weights[:, [0, 2]], plain_weights * k)
    assert_allclose(bias, plain_bias + plain_weights @ (1 - k * [10, -10]))
    assert not weights[:, 1].any()


def test_nguyen_widrow_gives_a_single_unit_no_bias():
    assert drawn(1, [-1], [1])[1] == 0


def test_nguyen_widrow_is_uniform_for_an_unbounded_function():
    assert 0.95 < abs(drawn(200, [0], [0.01], "purelin")[0]).max() <= 1


@pytest.mark.parametrize(("method", "bound"), [("uniform", 1), ("small", 2.4 / 6), ("glorot", (6 / 106) ** 0.5)])
def test_uniform_bounds(method, bound):
    table = dict(zip("abcdefy", np.random.default_rng(0).random((7, 20)), strict=True))
    network = ann.network("bp", trainer="gd", hidden=100, epochs=0, initialise=method)
    assert 0.98 * bound < abs(ann.train(network, table).model.weights["W1"]).max() <= bound
