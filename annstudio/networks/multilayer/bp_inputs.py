"""Training on centred inputs of equal spread, while the network's own weights keep to the user's scaling."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Weights, thinned
from annstudio.core.steps import Steps

_ROWS_LOOKED_AT = 5000
_DEVIATIONS = 1.5
"""This many standard deviations become 1, so that evenly spread inputs still run from about −1 to 1."""


@dataclass(frozen=True, eq=False)
class Balance:
    """balanced = (x − centre) / spread. A first layer can absorb this exactly."""

    centre: Array
    spread: Array

    @classmethod
    def of(cls, x: Array) -> Self:
        rows = x[thinned(len(x), _ROWS_LOOKED_AT)]
        lower, upper = np.quantile(rows, (0.25, 0.75), axis=0)
        # A column that mostly holds one value goes by its range: by its deviation, its rare values would be huge.
        spread = np.where(upper > lower, _DEVIATIONS * rows.std(axis=0), np.ptp(x, axis=0) / 2)
        return cls(rows.mean(axis=0), np.where(spread > 0, spread, 1))

    def rows(self, x: Array) -> Array:
        balanced = x - self.centre
        balanced /= self.spread
        return balanced

    def inner(self, weights: Weights) -> Weights:
        """The weights that give the same answers on balanced rows."""
        return {**weights, "W1": weights["W1"] * self.spread, "b1": weights["b1"] + weights["W1"] @ self.centre}

    def outer(self, inner: Weights) -> Weights:
        """The weights that give the same answers on the rows as they are."""
        first = inner["W1"] / self.spread
        return {**inner, "W1": first, "b1": inner["b1"] - first @ self.centre}

    def follow(self, steps: Steps, inner: Weights, weights: Weights) -> Steps:
        """Pass on the steps that train `inner`, keeping `weights` equivalent to it."""
        while True:
            try:
                step = next(steps)
            except StopIteration as end:
                return end.value
            weights.update(self.outer(inner))
            yield step
