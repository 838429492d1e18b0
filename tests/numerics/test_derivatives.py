"""Backpropagation against finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import annstudio as ann
from annstudio.data.dataset import Samples
from annstudio.numerics import losses
from annstudio.numerics.heads import Head
from annstudio.numerics.layer_objective import LayerObjective
from annstudio.numerics.layers import Layers
from annstudio.numerics.stages import forward
from annstudio.numerics.transfer import TRAINABLE, TRANSFERS, Transfer

HEADS = {
    "number": [Head(0)],
    "numbers": [Head(0), Head(1), Head(2)],
    "two classes": [Head(0, 2)],
    "four classes": [Head(0, 4)],
    "mixed": [Head(0, 3), Head(3), Head(4, 2)],
}


def case(heads, rows=12, **settings):
    rng = np.random.default_rng(1)
    columns = [
        head.code(rng.integers(head.classes, size=rows)) if head.classes else rng.random((rows, 1)) for head in heads
    ]
    network = ann.network("bp", **{"trainer": "scg", "hidden": 4, **settings})
    objective = network.objective(Samples(rng.uniform(-1, 1, (rows, 3)), np.hstack(columns)), heads)
    return network, objective, rng.uniform(-0.8, 0.8, objective.layers.count)


def slopes(function, x):
    return np.array([(function(x + nudge) - function(x - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(x))])


def answers(network, objective, heads, x):
    """By the stages that predict, which share no code with the layers that train."""
    weights = {}
    for number, layer in enumerate(objective.layers.views(x), 1):
        weights[f"W{number}"], weights[f"b{number}"] = layer
    return forward(network.stages(weights, heads), objective.x)


def assert_derivatives(heads, **settings):
    network, objective, x = case(heads, **settings)
    cost, gradient = objective.cost_gradient(x)
    assert cost == pytest.approx(objective.cost(x))
    assert_allclose(gradient, slopes(objective.cost, x), atol=1e-7)

    expected = slopes(lambda point: answers(network, objective, heads, point).T.ravel(), x)
    assert_allclose(np.hstack([block.copy() for block, _ in objective.jacobians(x)]), expected, atol=1e-7)

    single = x.astype(np.float32)
    batch_gradient = np.empty_like(single)
    parts = [(error, batch_gradient.copy()) for error in objective.batches(single, batch_gradient, 4, rng())]
    assert sum(error for error, _ in parts) == pytest.approx(objective.error(x), rel=1e-5)
    assert_allclose(np.mean([part for _, part in parts], axis=0), slopes(objective.error, x), atol=1e-5)


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("hidden", [(4,), (4, 3), (3, 2, 3)])
@pytest.mark.parametrize("transfer", TRAINABLE)
def test_every_hidden_transfer_at_every_depth(transfer, hidden):
    assert_derivatives(HEADS["mixed"], transfer=transfer, hidden=hidden, decay=0.01)


@pytest.mark.parametrize("loss", [None, "squared", "absolute"])
@pytest.mark.parametrize("heads", HEADS)
@pytest.mark.parametrize("output", [None, *TRAINABLE])
def test_every_output_transfer_loss_and_mix_of_heads(output, heads, loss):
    assert_derivatives(HEADS[heads], output=output, loss=loss)


def test_errors_are_the_textbook_means():
    heads = HEADS["four classes"]
    for loss, formula in [
        ("squared", lambda a, t: np.mean((a - t) ** 2)),
        ("absolute", lambda a, t: np.mean(abs(a - t))),
        (None, lambda a, t: -np.mean(np.log(a[t == 1]))),
    ]:
        network, objective, x = case(heads, loss=loss)
        assert objective.error(x) == pytest.approx(formula(answers(network, objective, heads, x), objective.t))


def test_decay_spares_the_biases():
    _, objective, x = case(HEADS["number"], decay=0.5)
    assert objective.penalty(x) == pytest.approx(0.5 * sum(np.sum(w**2) for w, _ in objective.layers.views(x)))


def test_sums_over_many_blocks_of_rows():
    heads = HEADS["numbers"]
    network, objective, x = case(heads, rows=9000)
    jacobian = slopes(lambda point: answers(network, objective, heads, point).ravel(), x)
    miss = (answers(network, objective, heads, x) - objective.t).ravel()
    curvature, slope = objective.normal_equations(x)
    assert_allclose(curvature, jacobian @ jacobian.T, atol=1e-4)
    assert_allclose(slope, jacobian @ miss, atol=1e-4)
    assert_allclose(objective.error_gradient(x)[1], 2 * jacobian @ miss / miss.size, atol=1e-7)


def test_hagans_jacobian():
    square = Transfer("square", TRANSFERS["purelin"].title, np.square, lambda d, n, a: 2 * d * n)
    layers = Layers((1, 1, 1), square, [(slice(0, 1), TRANSFERS["purelin"])])
    rows = np.array([[1.0], [2.0]])
    [(jacobian, _)] = LayerObjective(layers, [losses.squared], rows, rows).jacobians(np.array([1.0, 0, 2, 1]))
    assert_allclose(-jacobian.T, [[-4, -4, -1, -1], [-16, -8, -4, -1]])


def test_local_bp_changes_only_the_paths_through_the_farthest_unit():
    _, objective, x = case(HEADS["numbers"], rows=1)
    single = x.astype(np.float32)
    gradient, expected = np.empty_like(single), objective.error_gradient(x)[1]
    next(objective.winner_paths(single, gradient, rng()))
    winner = np.linalg.norm(objective.layers.views(x)[0][0] - objective.x, axis=1).argmax()
    (w1, b1), (w2, _) = objective.layers.views(expected)
    for unit in {0, 1, 2, 3} - {winner}:
        w1[unit] = b1[unit] = w2[:, unit] = 0
    assert_allclose(gradient, expected, atol=1e-6)
