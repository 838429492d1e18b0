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
from annstudio.numerics.layer_objective import LayerObjective
from annstudio.numerics.objective import Objective
from annstudio.numerics.trainers.base import Trainer, length, momentum_setting, rate_setting

Rule = Callable[[Array], Array]
"""From a batch's gradient to the amount to subtract from the weights."""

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
    def rule(self, like: Array) -> Rule: ...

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
                single -= rule(gradient) if share == 1 else share * rule(gradient)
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

    def rule(self, like: Array) -> Rule:
        velocity = np.zeros_like(like)

        def change(gradient: Array) -> Array:
            return np.add(self.momentum * velocity, self.rate * gradient, out=velocity)

        return change


@dataclass(frozen=True, kw_only=True)
class Adagrad(MiniBatch):
    """lr·g / √Σg²"""

    key = "adagrad"
    title = msg("AdaGrad")
    summary = msg("Each weight's steps shrink as its gradients add up.")

    rate: float = rate_setting(0.1)

    def rule(self, like: Array) -> Rule:
        squares = np.zeros_like(like)

        def change(gradient: Array) -> Array:
            np.add(squares, gradient * gradient, out=squares)
            return self.rate * gradient / (np.sqrt(squares) + _EPSILON)

        return change


@dataclass(frozen=True, kw_only=True)
class Rmsprop(MiniBatch):
    """lr·g / √v, with v the running mean of g²."""

    key = "rmsprop"
    title = msg("RMSProp")
    summary = msg("Divides each weight's step by the recent size of its gradient.")

    rate: float = rate_setting(0.003)

    def rule(self, like: Array) -> Rule:
        squares = np.zeros_like(like)

        def change(gradient: Array) -> Array:
            np.add(0.9 * squares, 0.1 * gradient * gradient, out=squares)
            return self.rate * gradient / (np.sqrt(squares) + _EPSILON)

        return change


@dataclass(frozen=True, kw_only=True)
class Adam(MiniBatch):
    """lr·m / √v, with m and v the running means of g and g², corrected for starting at zero."""

    key = "adam"
    title = msg("Adam")
    summary = msg("RMSProp with momentum. The usual choice for many rows or many weights.")

    rate: float = rate_setting(0.003)

    def rule(self, like: Array) -> Rule:
        sums, squares, work = np.zeros_like(like), np.zeros_like(like), np.empty_like(like)
        steps = count(1)

        def change(gradient: Array) -> Array:
            # Running sums in place of means: their factors 0.1 and 0.001 join the corrections, which saves two passes.
            step = next(steps)
            root = ((1 - 0.999**step) / 0.001) ** 0.5
            np.add(np.multiply(sums, 0.9, out=sums), gradient, out=sums)
            np.add(np.multiply(squares, 0.999, out=squares), np.square(gradient, out=work), out=squares)
            np.add(np.sqrt(squares, out=work), _EPSILON * root, out=work)
            return np.multiply(np.divide(sums, work, out=work), self.rate * 0.1 / (1 - 0.9**step) * root, out=work)

        return change


@dataclass(frozen=True, kw_only=True)
class Local(Stochastic):
    key = "local"
    title = msg("Local BP")
    summary = msg("Online BP in which each row changes only the paths through one winning hidden unit.")

    rate: float = rate_setting(0.05)

    def rule(self, like: Array) -> Rule:
        return lambda gradient: self.rate * gradient

    def batches(self, objective: Objective, x: Array, gradient: Array, rng: np.random.Generator) -> Iterator[float]:
        assert isinstance(objective, LayerObjective)
        return objective.winner_paths(x, gradient, rng)
