"""The error of a stack of layers on a set of rows, with its gradient and Jacobian by backpropagation."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.layers import Layers, Parameters
from annstudio.numerics.losses import Loss, cross_entropy
from annstudio.numerics.objective import Objective

_JACOBIAN_NUMBERS = 2**17
_SHUFFLED_NUMBERS = 2**17


class LayerObjective(Objective):
    def __init__(self, layers: Layers, losses: Sequence[Loss], x: Array, t: Array, decay: float = 0.0) -> None:
        """`losses` pairs with `layers.outputs`; x and t are rows x columns. Biases do not decay."""
        self.layers = layers
        self.x, self.t = x, t
        self._heads = [(units, transfer, loss) for (units, transfer), loss in zip(layers.outputs, losses, strict=True)]
        self._terms_per_row = sum(
            1 if loss is cross_entropy and transfer.key == "softmax" else units.stop - units.start
            for units, transfer, loss in self._heads
        )
        penalties = np.zeros(layers.count) if decay else None
        for weights, _ in layers.views(penalties) if penalties is not None else ():
            weights[:] = decay
        super().__init__(len(x) * self._terms_per_row, penalties)

    def error(self, x: Array) -> float:
        parameters = self.layers.views(x)
        total = 0.0
        for rows in row_blocks(len(self.x), max(self.layers.sizes)):
            nets, _ = self.layers.forward(parameters, self.x[rows].T)
            total += self._loss(nets[-1], self.t[rows].T)[0]
        return total / self.terms

    def error_gradient(self, x: Array) -> tuple[float, Array]:
        parameters = self.layers.views(x)
        gradient, part = np.zeros_like(x), np.empty_like(x)
        slopes = self.layers.views(part)
        total = 0.0
        for rows in row_blocks(len(self.x), max(self.layers.sizes)):
            total += self._backpropagate(parameters, self.x[rows].T, self.t[rows].T, slopes, 1 / self.terms)
            gradient += part
        return total / self.terms, gradient

    def normal_equations(self, x: Array) -> tuple[Array, Array]:
        curvature, slope = np.zeros((len(x), len(x))), np.zeros(len(x))
        for jacobian, miss in self.jacobians(x):
            curvature += jacobian @ jacobian.T
            slope += jacobian @ miss
        return curvature, slope

    def groups(self, x: Array) -> Indices:
        """A group for the weights from each input, one for each later layer's weights, and one per layer's biases."""
        groups, inputs = np.empty(len(x), np.intp), self.layers.sizes[0]
        for layer, (weights, bias) in enumerate(self.layers.views(groups)):
            weights[:] = inputs + 2 * layer - 1 if layer else np.arange(inputs)
            bias[:] = inputs + 2 * layer
        return groups

    def jacobians(self, x: Array) -> Iterator[tuple[Array, Array]]:
        """For each block of rows and each output: ∂output/∂x as weights x rows, and output − target."""
        parameters = self.layers.views(x)
        for rows in row_blocks(len(self.x), len(x), max(_JACOBIAN_NUMBERS, 512 * len(x))):
            nets, inputs = self.layers.forward(parameters, np.ascontiguousarray(self.x[rows].T))
            jacobian = np.empty((len(x), rows.stop - rows.start))
            slopes = self.layers.views(jacobian)
            for units, transfer, _ in self._heads:
                assert transfer.back is not None
                net = nets[-1][units]
                outputs = transfer.apply(net)
                for unit, (output, wanted) in enumerate(zip(outputs, self.t[rows, units].T, strict=True)):
                    seed = np.zeros_like(nets[-1])
                    seed[units.start + unit] = 1
                    seed[units] = transfer.back(seed[units], net, outputs)
                    for layer, delta in self.layers.backward(parameters, nets, inputs, seed):
                        np.multiply(delta[:, None], inputs[layer], out=slopes[layer][0])
                        slopes[layer][1][:] = delta
                    yield jacobian, output - wanted

    def batches(self, x: Array, gradient: Array, size: int, rng: np.random.Generator) -> Iterator[float]:
        parameters, slopes = self.layers.views(x), self.layers.views(gradient)
        for inputs, targets in self.shuffled(size, rng):
            scale = 1 / (len(inputs) * self._terms_per_row)
            yield self._backpropagate(parameters, inputs.T, targets.T, slopes, scale) / self.terms

    def winner_paths(self, x: Array, gradient: Array, rng: np.random.Generator) -> Iterator[float]:
        """Like batches of one row, but only on the paths through the hidden unit farthest from that row."""
        parameters, slopes = self.layers.views(x), self.layers.views(gradient)
        units = np.arange(self.layers.sizes[1])
        for row, target in self.shuffled(1, rng):
            error = self._backpropagate(parameters, row.T, target.T, slopes, 1 / self._terms_per_row)
            losers = units != np.square(parameters[0][0] - row).sum(axis=1).argmax()
            slopes[0][0][losers] = slopes[0][1][losers] = slopes[1][0][:, losers] = 0
            yield error / self.terms

    def shuffled(self, size: int, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
        x, t = self._single_precision
        order = rng.permutation(len(x))
        gathered = size * max(1, min(256, _SHUFFLED_NUMBERS // (size * max(self.layers.sizes))))
        for rows in np.split(order, range(gathered, len(order), gathered)):
            checkpoint()
            inputs, targets = x.take(rows, axis=0), t.take(rows, axis=0)
            for first in range(0, len(inputs), size):
                yield inputs[first : first + size], targets[first : first + size]

    @cached_property
    def _single_precision(self) -> tuple[Array, Array]:
        # The noise of a mini-batch dwarfs float32 rounding, and its products are twice as fast.
        return self.x.astype(np.float32, order="C"), self.t.astype(np.float32, order="C")

    def _loss(self, net: Array, t: Array) -> tuple[float, Array]:
        if len(self._heads) == 1:
            _, transfer, loss = self._heads[0]
            return loss(transfer, net, t)
        errors, deltas = zip(
            *(loss(transfer, net[units], t[units]) for units, transfer, loss in self._heads), strict=True
        )
        return sum(errors), np.vstack(deltas)

    def _backpropagate(self, parameters: Parameters, x: Array, t: Array, slopes: Parameters, scale: float) -> float:
        """Write scale · ∂E/∂W = δ aᵀ and scale · ∂E/∂b = Σδ into `slopes`, and return the summed error E."""
        nets, inputs = self.layers.forward(parameters, x)
        error, last = self._loss(nets[-1], t)
        for layer, delta in self.layers.backward(parameters, nets, inputs, last * scale):
            np.dot(delta, inputs[layer].T, out=slopes[layer][0])
            np.add.reduce(delta, axis=1, out=slopes[layer][1])
        return error
