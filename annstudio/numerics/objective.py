"""What a trainer sees of a network: an error as a function of one flat vector of weights."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.steps import Step


class Objective(ABC):
    """cost = error + Σ decay·x². Subclasses give the error; the penalty is added here."""

    def __init__(self, terms: int, decay: Array | None = None) -> None:
        self.terms = terms
        """How many single errors the mean is over."""
        self.decay = decay

    @abstractmethod
    def error(self, x: Array) -> float: ...

    @abstractmethod
    def error_gradient(self, x: Array) -> tuple[float, Array]: ...

    @abstractmethod
    def normal_equations(self, x: Array) -> tuple[Array, Array]:
        """JᵀJ and Jᵀe as plain sums, for the single errors e and their Jacobian J."""

    def rough_normal_equations(self, x: Array) -> tuple[Array, Array]:
        """The same, but JᵀJ need only have single precision, where that is quicker."""
        return self.normal_equations(x)

    @abstractmethod
    def batches(self, x: Array, gradient: Array, size: int, rng: np.random.Generator) -> Iterator[float]:
        """One shuffled pass. For each batch, fill `gradient` at the current x, and yield its part of the mean error."""

    def groups(self, x: Array) -> Indices:
        """A number for each weight. Those with the same number play the same part, and can share a decay."""
        return np.zeros(len(x), np.intp)

    def penalty(self, x: Array) -> float:
        return 0.0 if self.decay is None else float(self.decay @ (x * x))

    def cost(self, x: Array) -> float:
        return self.error(x) + self.penalty(x)

    def cost_gradient(self, x: Array) -> tuple[float, Array]:
        error, gradient = self.error_gradient(x)
        if self.decay is None:
            return error, gradient
        return error + self.penalty(x), gradient + 2 * self.decay * x

    def step(self, x: Array, cost: float, gauges: Mapping[str, float]) -> Step:
        return Step(cost - self.penalty(x), cost, gauges)


def flattened(weights: Weights) -> Array:
    return np.concatenate([array.ravel() for array in weights.values()])


def share_memory(weights: Weights) -> Array:
    """Make the named weights views of one flat vector, so that they follow as a trainer changes it."""
    flat = flattened(weights)
    first = 0
    for name, array in weights.items():
        weights[name] = flat[first : first + array.size].reshape(array.shape)
        first += array.size
    return flat
