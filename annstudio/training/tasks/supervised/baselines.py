"""The simple predictors that a network has to beat. Both learn from the training rows alone."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from annstudio.core.arrays import Array, thinned
from annstudio.data.dataset import Problem
from annstudio.numerics import losses
from annstudio.numerics.heads import Head
from annstudio.numerics.layer_objective import LayerObjective
from annstudio.numerics.layers import Layers
from annstudio.numerics.linear_algebra import least_squares
from annstudio.numerics.threads import threads_for
from annstudio.numerics.trainers import Lbfgs
from annstudio.numerics.transfer import TRANSFERS

Predictor = Callable[[Array], Array]
"""From coded inputs to one head's coded outputs."""

_MOST_NUMBERS = 2_000_000
_MOST_EPOCHS = 100


def guess(problem: Problem, head: Head) -> Predictor:
    """The mean, which for classes decodes to the commonest one."""
    mean = problem.train.t[:, head.units].mean(axis=0)
    return lambda x: np.tile(mean, (len(x), 1))


def lines(problem: Problem, x: Array) -> list[Array]:
    """What the linear model answers to `x`, for each head. One solution serves all the targets that are numbers."""
    numbers = [head for head in problem.heads if not head.classes]
    if len(numbers) < 2:
        return [linear(problem, head)(x) for head in problem.heads]
    together = _fitted(problem, problem.train.t[:, [head.start for head in numbers]], 0)(x)
    columns = iter(together.T[:, :, None])
    return [linear(problem, head)(x) if head.classes else next(columns) for head in problem.heads]


def linear(problem: Problem, head: Head) -> Predictor:
    """Least squares for a number, and logistic regression for classes."""
    return _fitted(problem, problem.train.t[:, head.units], head.classes)


def _fitted(problem: Problem, t: Array, classes: int) -> Predictor:
    x, width = problem.train.x, t.shape[1]
    if not classes and problem.inputs <= 500:
        with threads_for(0):
            weights, bias = least_squares(x, t)
        return lambda rows: rows @ weights.T + bias

    # Enough rows to settle a linear model, so that the baseline never takes longer than the network.
    rows = thinned(len(x), max(2000, min(10_000, _MOST_NUMBERS // problem.inputs)))
    centre, spread = x[rows].mean(axis=0), x[rows].std(axis=0)
    spread[spread == 0] = np.inf
    transfer = TRANSFERS["purelin" if not classes else "logsig" if classes == 2 else "softmax"]
    layers = Layers((problem.inputs, width), transfer, [(slice(0, width), transfer)])
    loss = losses.cross_entropy if classes else losses.squared
    objective = LayerObjective(layers, [loss], (x[rows] - centre) / spread, t[rows], decay=0.5 / len(rows))
    flat = np.zeros(layers.count)
    with threads_for(0):
        list(islice(Lbfgs(min_gradient=1e-4).minimise(flat, objective, np.random.default_rng(0)), _MOST_EPOCHS))
    [(weights, bias)] = layers.views(flat)
    return lambda rows: transfer.apply((((rows - centre) / spread) @ weights.T + bias).T).T
