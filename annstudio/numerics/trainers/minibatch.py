"""Trainers that step after every few rows. An epoch's error is the mean over its batches, as they were met."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import msg
from annstudio.numerics.compiled import compiled
from annstudio.numerics.layer_objective import LayerObjective
from annstudio.numerics.objective import Objective
from annstudio.numerics.trainers.base import Trainer, length, momentum_setting, rate_setting

Rule = Callable[[Array, float], None]
"""Moves the weights by a batch's gradient, given the share of the rate that has not faded."""

_EPSILON = 1e-8


def _batch_setting() -> Any:
    return setting(
        32,
        msg("Batch size"),
        msg("Rows per step. 1 is online learning; more is smoother and quicker per epoch."),
        low=1,
    )


@dataclass(frozen=True, kw_only=True)
class Stochastic(Trainer):
    # Their validation error is noisy, so a few failures in a row mean little.
    patience = 20

    fade: float = setting(
        1.0,
        msg("Rate fading"),
        msg("Multiplies the rate after each epoch. A little under 1 lets the weights settle."),
        low=0.001,
        high=1,
        advanced=True,
    )

    @abstractmethod
    def rule(self, x: Array) -> Rule: ...

    @abstractmethod
    def batches(self, objective: Objective, x: Array, gradient: Array, rng: np.random.Generator) -> Iterator[float]: ...

    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps:
        yield objective.step(x, objective.cost(x), {"gradient": np.nan})
        single = x.astype(np.float32)
        gradient = np.empty_like(single)
        pull = None if objective.decay is None else (2 * objective.decay).astype(np.float32)
        rule = self.rule(single)
        share = 1.0
        while True:
            error = 0.0
            for part in self.batches(objective, single, gradient, rng):
                error += part
                if pull is not None:
                    gradient += pull * single
                rule(gradient, share)
            x[:] = single
            share *= self.fade
            # The running error lags behind the weights, so it cannot say which epoch ended best.
            yield Step(error if np.isfinite(x).all() else np.inf, None, {"gradient": length(gradient)})


@dataclass(frozen=True, kw_only=True)
class MiniBatch(Stochastic):
    rate: float = rate_setting(0.01)
    batch: int = _batch_setting()

    def batches(self, objective: Objective, x: Array, gradient: Array, rng: np.random.Generator) -> Iterator[float]:
        return objective.batches(x, gradient, self.batch, rng)


@dataclass(frozen=True, kw_only=True)
class Sgd(MiniBatch):
    """v = mc·v + lr·g"""

    key = "sgd"
    title = msg("Stochastic descent")
    summary = msg("Gradient descent with momentum on a few rows at a time. With batch size 1, this is online BP.")

    momentum: float = momentum_setting(0.9)

    def rule(self, x: Array) -> Rule:
        velocity = np.zeros_like(x)

        def move(gradient: Array, share: float) -> None:
            np.subtract(x, share * np.add(self.momentum * velocity, self.rate * gradient, out=velocity), out=x)

        return move


@dataclass(frozen=True, kw_only=True)
class Adagrad(MiniBatch):
    """lr·g / √Σg²"""

    key = "adagrad"
    title = msg("AdaGrad")
    summary = msg("Each weight's steps shrink as its gradients add up.")

    rate: float = rate_setting(0.1)

    def rule(self, x: Array) -> Rule:
        squares = np.zeros_like(x)

        def move(gradient: Array, share: float) -> None:
            np.add(squares, gradient * gradient, out=squares)
            np.subtract(x, share * self.rate * gradient / (np.sqrt(squares) + _EPSILON), out=x)

        return move


@dataclass(frozen=True, kw_only=True)
class Rmsprop(MiniBatch):
    """lr·g / √v, with v the running mean of g²."""

    key = "rmsprop"
    title = msg("RMSProp")
    summary = msg("Divides each weight's step by the recent size of its gradient.")

    rate: float = rate_setting(0.003)

    def rule(self, x: Array) -> Rule:
        squares = np.zeros_like(x)

        def move(gradient: Array, share: float) -> None:
            np.add(0.9 * squares, 0.1 * gradient * gradient, out=squares)
            np.subtract(x, share * self.rate * gradient / (np.sqrt(squares) + _EPSILON), out=x)

        return move


@compiled
def _adam_step(x: Array, gradient: Array, means: Array, squares: Array, rate: float, step: int) -> None:
    """In one pass over the weights, where numpy needs ten, which take longer than a batch's matrix products."""
    single = np.float32
    root = (1 - 0.999 ** float(step)) ** 0.5
    size, least = single(rate * root / (1 - 0.9 ** float(step))), single(_EPSILON * root)
    for i in range(len(x)):
        mean = single(0.9) * means[i] + single(0.1) * gradient[i]
        square = single(0.999) * squares[i] + single(0.001) * gradient[i] * gradient[i]
        # A dead unit's mean would fade into the subnormal numbers, which are slow.
        means[i], squares[i] = single(0) if abs(mean) < single(1e-30) else mean, square
        x[i] -= size * mean / (np.sqrt(square) + least)


@dataclass(frozen=True, kw_only=True)
class Adam(MiniBatch):
    """lr·m / √v, with m and v the running means of g and g², corrected for starting at zero."""

    key = "adam"
    title = msg("Adam")
    summary = msg("RMSProp with momentum. The usual choice for many rows or many weights.")

    rate: float = rate_setting(0.003)

    def rule(self, x: Array) -> Rule:
        means, squares, steps = np.zeros_like(x), np.zeros_like(x), count(1)

        def move(gradient: Array, share: float) -> None:
            _adam_step(x, gradient, means, squares, share * self.rate, next(steps))

        return move


@dataclass(frozen=True, kw_only=True)
class Local(Stochastic):
    key = "local"
    title = msg("Local BP")
    summary = msg("Online BP in which each row changes only the paths through one winning hidden unit.")

    rate: float = rate_setting(0.05)

    def rule(self, x: Array) -> Rule:
        def move(gradient: Array, share: float) -> None:
            np.subtract(x, share * self.rate * gradient, out=x)

        return move

    def batches(self, objective: Objective, x: Array, gradient: Array, rng: np.random.Generator) -> Iterator[float]:
        assert isinstance(objective, LayerObjective)
        return objective.winner_paths(x, gradient, rng)
