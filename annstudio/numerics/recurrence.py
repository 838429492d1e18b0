"""One recurrent layer, h(k) = tanh(W p(k) + U h(k−1) + b) and y(k) = V h(k) + c, with exact derivatives through time.

Sequences are laid out sequences x steps x units, and each starts from h = 0.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.compiled import CHUNK_NUMBERS, compiled, tanh
from annstudio.numerics.objective import Objective

_JACOBIAN_NUMBERS = 2**17
_TANH_WORK = 60
"""What a unit's tanh costs, in multiplications."""


@compiled
def _forward(states: Array, u: Array, b: Array) -> None:
    """states[:, k + 1] holds W p(k), and becomes h(k)."""
    units = len(u)
    for sequence in range(len(states)):
        for step in range(states.shape[1] - 1):
            before, now = states[sequence, step], states[sequence, step + 1]
            for i in range(units):
                net = now[i] + b[i]
                for j in range(units):
                    net += u[i, j] * before[j]
                now[i] = net
            for i in range(units):
                now[i] = tanh(now[i])


@compiled
def _backward(deltas: Array, states: Array, u_transposed: Array) -> None:
    """deltas[:, k] holds the direct ∂E/∂h(k), and becomes δ(k) = (1 − h(k)²)·(∂E/∂h(k) + Uᵀ δ(k+1))."""
    units = len(u_transposed)
    for sequence in range(len(states)):
        for step in range(states.shape[1] - 2, -1, -1):
            now, after, state = deltas[sequence, step], deltas[sequence, step + 1], states[sequence, step + 1]
            for i in range(units):
                slope = now[i]
                for j in range(units):
                    slope += u_transposed[i, j] * after[j]
                now[i] = slope * (1 - state[i] * state[i])


@compiled
def _carry_slopes(slopes: Array, jacobian: Array, p: Array, states: Array, u: Array, v: Array) -> None:
    """Real-time recurrent learning: slopes = ∂h/∂(W, U, b) moves on a step for each row of p, and gives ∂y = V ∂h."""
    (units, count), inputs = slopes.shape, p.shape[1]
    fresh = np.empty_like(slopes)
    for step in range(len(p)):
        for i in range(units):
            own = fresh[i]
            for n in range(count):
                own[n] = 0
            for j in range(inputs):
                own[i * inputs + j] = p[step, j]
            for j in range(units):
                own[units * inputs + i * units + j] = states[step, j]
            own[count - units + i] = 1
            for j in range(units):
                weight, other = u[i, j], slopes[j]
                for n in range(count):
                    own[n] += weight * other[n]
        for i in range(units):
            gain = 1 - states[step + 1, i] ** 2
            for n in range(count):
                slopes[i, n] = gain * fresh[i, n]
            for output in range(len(v)):
                weight, row = v[output, i], jacobian[step, output]
                for n in range(count):
                    row[n] += weight * slopes[i, n]


class Recurrent(NamedTuple):
    """The weights, in the order in which they lie in a flat vector."""

    W: Array
    U: Array
    b: Array
    V: Array
    c: Array

    @staticmethod
    def shapes(inputs: int, units: int, outputs: int) -> list[tuple[int, ...]]:
        return [(units, inputs), (units, units), (units,), (outputs, units), (outputs,)]

    @classmethod
    def viewing(cls, flat: Array, inputs: int, units: int, outputs: int) -> Self:
        parts, first = [], 0
        for shape in cls.shapes(inputs, units, outputs):
            parts.append(flat[first : (first := first + math.prod(shape))].reshape(shape))
        return cls(*parts)

    def states(self, p: Array) -> Array:
        """One step more than p: the zeros that each sequence starts from come first."""
        states = np.zeros((len(p), p.shape[1] + 1, len(self.b)))
        for group, first, end, own in self.tiles(p):
            states[group, first : end + 1] = own
        return states

    def tiles(self, p: Array) -> Iterator[tuple[slice, int, int, Array]]:
        """The states in parts that fit the cache, of whole sequences or of a stretch of one: which, from, and up to."""
        (sequences, steps, inputs), units = p.shape, len(self.b)
        # Compiled code checks no bounds, and a damaged file may hold arrays of other sizes.
        u, b = np.ascontiguousarray(self.U).reshape(units, units), np.ascontiguousarray(self.b).reshape(units)
        length = max(1, CHUNK_NUMBERS // (units * (units + _TANH_WORK)))
        count = max(1, length // max(steps, 1))
        for at in range(0, sequences, count):
            group, before = slice(at, min(at + count, sequences)), np.zeros((1, units))
            for first in range(0, steps, length):
                checkpoint()
                end = min(first + length, steps)
                own = np.empty((group.stop - at, end - first + 1, units))
                net = np.dot(p[group, first:end].reshape(-1, inputs), self.W.T)
                own[:, 0], own[:, 1:] = before, net.reshape(len(own), -1, units)
                _forward(own, u, b)
                before = own[:, -1]
                yield group, first, end, own

    def outputs(self, states: Array) -> Array:
        return states @ self.V.T + self.c

    def deltas(self, states: Array, steps: Indices, direct: Array, after: Array | float = 0.0) -> Array:
        """Backpropagation through time, from ∂E/∂h at these steps to ∂E/∂net at every step. `after` is the next δ."""
        deltas = np.zeros_like(states)
        deltas[:, steps], deltas[:, -1] = direct, after
        _backward(deltas, states, np.ascontiguousarray(self.U.T))
        return deltas[:, :-1]


class RecurrentObjective(Objective):
    """The mean squared error at some steps of each sequence. The other steps only shape the state."""

    def __init__(self, units: int, p: Array, steps: Indices, t: Array, decay: float = 0.0) -> None:
        """t is sequences x `steps` x outputs. Biases do not decay."""
        self.p, self.steps, self.t = np.ascontiguousarray(p), steps, t
        self._sizes = (p.shape[2], units, t.shape[2])
        penalties = [np.full(math.prod(shape), decay * (len(shape) - 1)) for shape in Recurrent.shapes(*self._sizes)]
        super().__init__(t.size, np.concatenate(penalties) if decay else None)

    def error(self, x: Array) -> float:
        layer, total = Recurrent.viewing(x, *self._sizes), 0.0
        for group, first, end, own in layer.tiles(self.p):
            scored = self._scored(first, end)
            misses = layer.outputs(own.take(self.steps[scored] + 1 - first, axis=1)) - self.t[group, scored]
            total += float(np.vdot(misses, misses))
        return total / self.t.size

    def _scored(self, first: int, end: int) -> slice:
        return slice(*self.steps.searchsorted((first, end)))

    def error_gradient(self, x: Array) -> tuple[float, Array]:
        return self._backpropagate(x, self.p, self.t)

    def normal_equations(self, x: Array) -> tuple[Array, Array]:
        curvature, slope = np.zeros((len(x), len(x))), np.zeros(len(x))
        for jacobian, miss in self.jacobians(x):
            curvature += jacobian.T @ jacobian
            slope += miss @ jacobian
        return curvature, slope

    def batches(self, x: Array, gradient: Array, size: int, rng: np.random.Generator) -> Iterator[float]:
        """A batch is of whole sequences, since cutting one would cut its gradient short."""
        order = rng.permutation(len(self.p))
        for first in range(0, len(order), size):
            own = order[first : first + size]
            error, gradient[:] = self._backpropagate(x.astype(float), self.p[own], self.t[own])
            yield error * len(own) / len(order)

    def groups(self, x: Array) -> Indices:
        """A group for the weights from each input, and one for each of U, b, V and c."""
        groups, inputs = np.empty(len(x), np.intp), self._sizes[0]
        for at, part in enumerate(Recurrent.viewing(groups, *self._sizes)):
            part[:] = inputs + at - 1 if at else np.arange(inputs)
        return groups

    def jacobians(self, x: Array) -> Iterator[tuple[Array, Array]]:
        """Blocks of ∂output/∂x as errors x weights, each with its output − target."""
        layer = Recurrent.viewing(x, *self._sizes)
        states, (outputs, units) = layer.states(self.p), layer.V.shape
        # One scored step needs one pass back. Many are cheaper carried forward together.
        blocks = self._by_passes_back if len(self.steps) == 1 else self._carried_forward
        for jacobian, h, t in blocks(layer, states, len(x)):
            first = len(x) - outputs * (units + 1)
            for output in range(outputs):
                jacobian[:, output, first + output * units : first + (output + 1) * units] = h
                jacobian[:, output, output - outputs] = 1
            yield jacobian.reshape(-1, len(x)), (layer.outputs(h) - t).ravel()

    def _by_passes_back(self, layer: Recurrent, states: Array, count: int) -> Iterator[tuple[Array, Array, Array]]:
        for block in row_blocks(len(states), count * len(layer.V), _JACOBIAN_NUMBERS):
            own = states[block]
            jacobian = np.zeros((len(own), len(layer.V), count))
            for output, weights in enumerate(layer.V):
                deltas = layer.deltas(own, self.steps, weights).swapaxes(1, 2)
                parts = (deltas @ self.p[block], deltas @ own[:, :-1], deltas.sum(axis=2))
                inner = np.hstack([part.reshape(len(own), -1) for part in parts])
                jacobian[:, output, : inner.shape[1]] = inner
            yield jacobian, own[:, self.steps[0] + 1], self.t[block, 0]

    def _carried_forward(self, layer: Recurrent, states: Array, count: int) -> Iterator[tuple[Array, Array, Array]]:
        for p, own, t in zip(self.p, states, self.t, strict=True):
            slopes = np.zeros((len(layer.b), count - layer.V.size - layer.c.size))
            for block in row_blocks(len(p), count * len(layer.V), _JACOBIAN_NUMBERS):
                jacobian = np.zeros((block.stop - block.start, len(layer.V), count))
                _carry_slopes(slopes, jacobian, p[block], own[block.start :], layer.U, layer.V)
                scored = self._scored(block.start, block.stop)
                yield jacobian[self.steps[scored] - block.start], own[self.steps[scored] + 1], t[scored]

    def _backpropagate(self, x: Array, p: Array, t: Array) -> tuple[float, Array]:
        layer, (inputs, units, outputs) = Recurrent.viewing(x, *self._sizes), self._sizes
        gradient, total = np.zeros(len(x)), 0.0
        after: Array | float = 0.0
        for group, first, end, own in reversed(list(layer.tiles(p))):
            checkpoint()
            scored = self._scored(first, end)
            steps = self.steps[scored] - first
            h = own.take(steps + 1, axis=1).reshape(-1, units)
            misses = layer.outputs(h) - t[group, scored].reshape(-1, outputs)
            seeds = misses * (2 / t.size)
            direct = np.dot(seeds, layer.V).reshape(len(own), len(steps), units)
            deltas = layer.deltas(own, steps, direct, after)
            after, deltas = deltas[:, 0] if first else 0.0, deltas.reshape(-1, units).T
            parts = (
                deltas @ p[group, first:end].reshape(-1, inputs),
                deltas @ own[:, :-1].reshape(-1, units),
                deltas @ np.ones(deltas.shape[1]),
                seeds.T @ h,
                seeds.sum(axis=0),
            )
            gradient += np.concatenate([part.ravel() for part in parts])
            total += float(np.vdot(misses, misses))
        return total / t.size, gradient
