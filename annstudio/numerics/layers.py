"""A stack of fully connected layers, forwards and backwards. Signals are laid out units x rows, as in the textbooks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from annstudio.core.arrays import Array
from annstudio.numerics.transfer import Transfer

Parameters = list[tuple[Array, Array]]


_LARGE = 4096


def product(left: Array, right: Array, out: Array | None = None) -> Array:
    """dot is the quicker to start, and at outer products. matmul neither clears its output nor copies a slice."""
    if right.size > _LARGE and len(right) > 1:
        return np.matmul(left, right, out)
    return left.dot(right, out)


@dataclass(frozen=True)
class Layers:
    sizes: Sequence[int]
    """Inputs, each hidden layer, outputs."""
    hidden: Transfer
    outputs: Sequence[tuple[slice, Transfer]]

    @property
    def count(self) -> int:
        return sum((before + 1) * units for before, units in pairwise(self.sizes))

    def views(self, flat: Array) -> Parameters:
        """Each layer's W and b within `flat`, whose first axis runs over W1, b1, W2, b2, ..."""
        parameters = []
        first = 0
        for before, units in pairwise(self.sizes):
            middle = first + units * before
            parameters.append(
                (flat[first:middle].reshape(units, before, *flat.shape[1:]), flat[middle : middle + units])
            )
            first = middle + units
        return parameters

    def forward(self, parameters: Parameters, x: Array) -> tuple[list[Array], list[Array]]:
        """Every layer's net input n = W a + b, and every layer's input a. The last net input is left to the caller."""
        nets: list[Array] = []
        inputs = [x]
        for weights, bias in parameters:
            if nets:
                inputs.append(self.hidden.apply(nets[-1]))
            net = product(weights, inputs[-1])
            net += bias[:, None]
            nets.append(net)
        return nets, inputs

    def backward(
        self, parameters: Parameters, nets: list[Array], inputs: list[Array], delta: Array
    ) -> Iterator[tuple[int, Array]]:
        """Each layer's δ = dE/dn from the last one's, last layer first: δ ← f′(n) · Wᵀ δ."""
        back = self.hidden.back
        assert back is not None
        for layer in range(len(parameters) - 1, 0, -1):
            yield layer, delta
            delta = back(product(parameters[layer][0].T, delta), nets[layer - 1], inputs[layer])
        yield 0, delta
