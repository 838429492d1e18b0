"""Training on centred inputs of equal spread, while the network's own weights keep to the user's scaling."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Weights, thinned
from annstudio.core.steps import Step, Steps
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import relayed

ROWS_LOOKED_AT = 5000
DEVIATIONS = 1.5
"""This many standard deviations become 1, so that evenly spread inputs still run from about −1 to 1."""


class InputView(ABC):
    """A linear change of the inputs, which a first layer can absorb exactly."""

    @abstractmethod
    def rows(self, x: Array) -> Array: ...

    @abstractmethod
    def span(self, x: Array) -> tuple[Array, Array]:
        """The low and high ends of the bulk of the changed rows, wherever the outliers lie."""

    @abstractmethod
    def inner(self, weights: Weights) -> Weights:
        """The weights that give the same answers on changed rows."""

    @abstractmethod
    def outer(self, inner: Weights) -> Weights:
        """The weights that give the same answers on the rows as they are."""

    def problem(self, problem: Problem) -> Problem:
        train, held = problem.train, problem.validation
        return Problem(Samples(self.rows(train.x), train.t), held and Samples(self.rows(held.x), held.t), problem.heads)

    def follow(self, steps: Steps, inner: Weights, weights: Weights) -> Steps:
        """Pass on the steps that train `inner`, keeping `weights` equivalent to it."""

        def kept_up(step: Step) -> Step:
            weights.update(self.outer(inner))
            return step

        return relayed(steps, kept_up)


@dataclass(frozen=True, eq=False)
class Balance(InputView):
    """balanced = (x − centre) / spread"""

    centre: Array
    spread: Array

    @classmethod
    def of(cls, x: Array) -> Self:
        rows = x[thinned(len(x), ROWS_LOOKED_AT)]
        lower, upper = np.quantile(rows, (0.25, 0.75), axis=0)
        # A column that mostly holds one value goes by its range: by its deviation, its rare values would be huge.
        spread = np.where(upper > lower, DEVIATIONS * rows.std(axis=0), np.ptp(x, axis=0) / 2)
        return cls(rows.mean(axis=0), np.where(spread > 0, spread, 1))

    def rows(self, x: Array) -> Array:
        balanced = x - self.centre
        balanced /= self.spread
        return balanced

    def span(self, x: Array) -> tuple[Array, Array]:
        return self.rows(x.min(axis=0)).clip(min=-1), self.rows(x.max(axis=0)).clip(max=1)

    def inner(self, weights: Weights) -> Weights:
        return {**weights, "W1": weights["W1"] * self.spread, "b1": weights["b1"] + weights["W1"] @ self.centre}

    def outer(self, inner: Weights) -> Weights:
        first = inner["W1"] / self.spread
        return {**inner, "W1": first, "b1": inner["b1"] - first @ self.centre}
