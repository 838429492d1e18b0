"""The error of a stack of layers on a set of rows, with its gradient and Jacobian by backpropagation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from threading import get_ident
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.numerics.blocks import block_rows, row_blocks, row_major
from annstudio.numerics.layers import Layers, Parameters, product
from annstudio.numerics.losses import Loss, cross_entropy
from annstudio.numerics.objective import Objective
from annstudio.numerics.threads import side_by_side

R = TypeVar("R")
Pass = tuple[slice, list[Array], list[Array]]
"""Some rows, with each layer's net inputs and inputs."""

_JACOBIAN_NUMBERS = 2**18
_BLOCKS_AT_ONCE = 8
_HELD_NUMBERS = 2**19
_KEPT_NUMBERS = 2**19
_WORTH_SINGLE_PRECISION = 40
"""With fewer weights, rounding the signals takes as long as it saves."""
_SHUFFLED_NUMBERS = 2**17


class LayerObjective(Objective):
    def __init__(self, layers: Layers, losses: Sequence[Loss], x: Array, t: Array, decay: float = 0.0) -> None:
        """`losses` pairs with `layers.outputs`; x and t are rows x columns. Biases do not decay."""
        self.layers = layers
        self.x, self.t = x, t
        self._kept: tuple[bytes, dict[int, Pass]] = (b"", {})
        self._buffers: dict[int, Array] = {}
        self._keeps = len(x) * sum(layers.sizes[1:]) <= _KEPT_NUMBERS
        size = block_rows(layers.count, max(_JACOBIAN_NUMBERS, 512 * layers.count))
        self._blocks = [slice(first, min(first + size, len(x))) for first in range(0, len(x), size)]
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
        return sum(self._over_blocks(x, lambda own: self._loss(own[1][-1], self.t[own[0]].T)[0])) / self.terms

    def error_gradient(self, x: Array) -> tuple[float, Array]:
        parameters = self.layers.views(x)
        gradient, part = np.zeros(len(x)), np.empty(len(x))
        slopes = self.layers.views(part)
        total = 0.0
        for rows in row_blocks(len(self.x), max(self.layers.sizes)):
            total += self._backpropagate(parameters, self.x[rows].T, self.t[rows].T, slopes, 1 / self.terms)
            gradient += part
        return total / self.terms, gradient

    def normal_equations(self, x: Array) -> tuple[Array, Array]:
        return self._normal_equations(x, np.float64)

    def rough_normal_equations(self, x: Array) -> tuple[Array, Array]:
        return self._normal_equations(x, np.float32 if len(x) >= _WORTH_SINGLE_PRECISION else np.float64)

    def _normal_equations(self, x: Array, precision: DTypeLike) -> tuple[Array, Array]:
        def of_block(own: Pass) -> tuple[Array, Array]:
            return _summed((part @ part.T, slope) for part, slope in self._jacobians_of(x, own, precision))

        return _summed(self._over_blocks(x, of_block))

    def groups(self, x: Array) -> Indices:
        """A group for the weights from each input, one for each later layer's weights, and one per layer's biases."""
        groups, inputs = np.empty(len(x), np.intp), self.layers.sizes[0]
        for layer, (weights, bias) in enumerate(self.layers.views(groups)):
            weights[:] = inputs + 2 * layer - 1 if layer else np.arange(inputs)
            bias[:] = inputs + 2 * layer
        return groups

    def jacobians(self, x: Array, precision: DTypeLike = np.float64) -> Iterator[tuple[Array, Array]]:
        """For each block of rows and each output: J = ∂output/∂x as weights x rows, and J e in full precision."""
        for own in self._over_blocks(x, lambda own: own):
            yield from self._jacobians_of(x, own, precision)

    def _jacobians_of(self, x: Array, own: Pass, precision: DTypeLike) -> Iterator[tuple[Array, Array]]:
        (rows, nets, inputs), parameters, slope = own, self.layers.views(x), np.empty(len(x))
        jacobian, slopes = self._room((len(x), rows.stop - rows.start), precision), self.layers.views(slope)
        parts, rounded = self.layers.views(jacobian), [signal.astype(precision, copy=False) for signal in inputs]
        for seed, miss in self._seeds(nets[-1], self.t[rows].T):
            for layer, delta in self.layers.backward(parameters, nets, inputs, seed):
                weights, bias = parts[layer]
                bias[:] = delta
                np.multiply(bias[:, None], rounded[layer], out=weights)
                if jacobian.dtype != slope.dtype:
                    np.dot(delta, (inputs[layer] * miss).T, out=slopes[layer][0])
                    np.dot(delta, miss, out=slopes[layer][1])
            yield jacobian, jacobian @ miss if jacobian.dtype == slope.dtype else slope

    def _room(self, shape: tuple[int, int], precision: DTypeLike) -> Array:
        """Each thread uses one buffer over and over, since fresh memory takes longer to get than to fill."""
        if (buffer := self._buffers.get(thread := get_ident())) is None:
            buffer = self._buffers[thread] = np.empty(shape[0] * self._blocks[0].stop)
        return buffer.view(precision)[: shape[0] * shape[1]].reshape(shape)

    def _seeds(self, last: Array, t: Array) -> Iterator[tuple[Array, Array]]:
        """For each output: its slope by every net input of the last layer, and output − target."""
        for units, transfer, _ in self._heads:
            assert transfer.back is not None
            net = last[units]
            outputs = transfer.apply(net)
            for unit in range(units.start, units.stop):
                seed = np.zeros(last.shape)
                seed[unit] = 1
                seed[units] = transfer.back(seed[units], net, outputs)
                yield seed, outputs[unit - units.start] - t[unit]

    def _over_blocks(self, x: Array, work: Callable[[Pass], R]) -> Iterator[R]:
        """Each block is passed forwards first. A small table's are kept: the Jacobian is wanted where a step ended."""
        if (point := x.tobytes()) != self._kept[0]:
            self._kept = point, {}
        kept, parameters = self._kept[1], self.layers.views(x)

        def forwards_and_work(rows: slice) -> R:
            own = kept.get(rows.start) or (rows, *self.layers.forward(parameters, self.x[rows].T))
            if self._keeps:
                kept[rows.start] = own
            return work(own)

        return side_by_side(forwards_and_work, self._blocks, min(_BLOCKS_AT_ONCE, _HELD_NUMBERS // len(x) ** 2))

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
        return row_major(self.x, np.float32), row_major(self.t, np.float32)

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
        # A product with ones adds up rows several times faster than a sum does.
        ones = _ones(last.shape[1], last.dtype)
        for layer, delta in self.layers.backward(parameters, nets, inputs, last * scale):
            weights, bias = slopes[layer]
            product(delta, inputs[layer].T, weights)
            delta.dot(ones, bias)
        return error


def _summed(pairs: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    first = next(pairs := iter(pairs))
    curvature, slope = first[0].astype(np.float64, copy=False), first[1].copy()
    for more_curvature, more_slope in pairs:
        curvature += more_curvature
        slope += more_slope
    return curvature, slope


@lru_cache(maxsize=16)
def _ones(count: int, precision: DTypeLike) -> Array:
    return np.ones(count, precision)
