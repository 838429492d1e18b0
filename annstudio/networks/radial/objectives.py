"""What the shared trainers lower: the error of a whole RBF network, and a GRNN's leave-one-out error."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights, thinned
from annstudio.core.progress import checkpoint
from annstudio.data.dataset import Samples
from annstudio.networks.radial.repeats import Distinct
from annstudio.networks.radial.spread import HALF_HEIGHT
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.distances import Centres
from annstudio.numerics.objective import Objective

_MOST_PAIRS = 6_000_000
_FEWEST_LEFT_OUT = 1000
_NEGLIGIBLE = -60.0


class SquaredMisses(Objective):
    """The mean of (output − target)² over some rows, taken a block at a time."""

    def __init__(self, rows: Indices, outputs: int, width: int) -> None:
        super().__init__(len(rows) * outputs)
        self._rows, self._outputs, self._width = rows, outputs, width

    @abstractmethod
    def misses(self, x: Array, rows: Indices) -> Array:
        """output − target, rows x outputs."""

    @abstractmethod
    def jacobians(self, x: Array, rows: Indices) -> Iterator[tuple[Array, Array]]:
        """For each output: ∂output/∂x as rows x weights, and its misses."""

    def squares_and_slope(self, x: Array, rows: Indices) -> tuple[float, Array]:
        """eᵀe and Jᵀe"""
        squares, slope = 0.0, np.zeros(len(x))
        for jacobian, miss in self.jacobians(x, rows):
            squares += miss @ miss
            slope += miss @ jacobian
        return squares, slope

    def error(self, x: Array) -> float:
        return sum(float(np.square(self.misses(x, rows)).sum()) for rows in self._blocks()) / self.terms

    def error_gradient(self, x: Array) -> tuple[float, Array]:
        squares, slopes = zip(*(self.squares_and_slope(x, rows) for rows in self._blocks()), strict=True)
        return sum(squares) / self.terms, 2 * np.sum(slopes, axis=0) / self.terms

    def normal_equations(self, x: Array) -> tuple[Array, Array]:
        curvature, slope = np.zeros((len(x), len(x))), np.zeros(len(x))
        for rows in self._blocks():
            for jacobian, miss in self.jacobians(x, rows):
                curvature += jacobian.T @ jacobian
                slope += miss @ jacobian
        return curvature, slope

    def batches(self, x: Array, gradient: Array, size: int, rng: np.random.Generator) -> Iterator[float]:
        for rows in np.split(rng.permutation(self._rows), range(size, len(self._rows), size)):
            checkpoint()
            squares, slope = self.squares_and_slope(x, rows)
            gradient[:] = 2 * slope / (len(rows) * self._outputs)
            yield squares / self.terms

    def _blocks(self) -> Iterator[Indices]:
        return (self._rows[block] for block in row_blocks(len(self._rows), self._width))


class BellObjective(SquaredMisses):
    """y = W a + b with aⱼ = exp(−‖p − cⱼ‖² ln 2 / sⱼ²). The vector holds c, ln s (so s stays positive), W and b."""

    def __init__(self, samples: Samples, units: int) -> None:
        super().__init__(np.arange(len(samples.x)), samples.t.shape[1], units)
        self._x, self._t = np.ascontiguousarray(samples.x), samples.t
        self._cuts = np.cumsum([units * samples.x.shape[1], units, units * samples.t.shape[1]])

    @staticmethod
    def packed(weights: Weights) -> Array:
        return np.concatenate([weights["centres"].flat, np.log(weights["spreads"]), weights["W"].flat, weights["b"]])

    def named(self, x: Array) -> Weights:
        """The parts of a vector or of its gradient. That for the spreads stays in logarithms."""
        centres, logs, w, b = np.split(x.astype(float), self._cuts)
        return {"centres": centres.reshape(len(logs), -1), "spreads": logs, "W": w.reshape(len(b), -1), "b": b}

    def unpacked(self, x: Array) -> Weights:
        parts = self.named(x)
        return parts | {"spreads": np.exp(parts["spreads"])}

    def groups(self, x: Array) -> Indices:
        return np.searchsorted(self._cuts, np.arange(len(x)), side="right")

    def _forward(self, x: Array, rows: Indices) -> tuple[Weights, Array, Array, Array, Array]:
        """The weights, each unit's b², (b·d)², the activations and the misses."""
        weights = self.unpacked(x)
        sharpness = np.square(HALF_HEIGHT / weights["spreads"])
        depth = Centres(weights["centres"]).squared_distances(self._x[rows]) * sharpness
        bells = np.exp(-depth)
        return weights, sharpness, depth, bells, bells @ weights["W"].T + weights["b"] - self._t[rows]

    def misses(self, x: Array, rows: Indices) -> Array:
        return self._forward(x, rows)[-1]

    def squares_and_slope(self, x: Array, rows: Indices) -> tuple[float, Array]:
        weights, sharpness, depth, bells, misses = self._forward(x, rows)
        delta = 2 * (misses @ weights["W"]) * bells
        centres = sharpness[:, None] * (delta.T @ self._x[rows] - delta.sum(axis=0)[:, None] * weights["centres"])
        parts = [centres.ravel(), np.einsum("ij,ij->j", delta, depth), (misses.T @ bells).ravel(), misses.sum(axis=0)]
        return float(np.vdot(misses, misses)), np.concatenate(parts)

    def jacobians(self, x: Array, rows: Indices) -> Iterator[tuple[Array, Array]]:
        weights, sharpness, depth, bells, misses = self._forward(x, rows)
        offsets = sharpness[:, None] * (self._x[rows, None] - weights["centres"])
        for own, w, miss in zip(np.eye(self._outputs), weights["W"], misses.T, strict=True):
            delta = 2 * w * bells
            centres = (delta[:, :, None] * offsets).reshape(len(rows), -1)
            yield np.hstack([centres, delta * depth, np.kron(own, bells), np.tile(own, (len(rows), 1))]), miss


class LeaveOneOut(SquaredMisses):
    """Stored rows answered from all the others. The vector holds ln(spread / each input's own spread)."""

    def __init__(self, stored: Distinct, spread: float) -> None:
        asked = np.repeat(np.arange(len(stored.x)), stored.witnesses)
        asked = asked[thinned(len(asked), max(_FEWEST_LEFT_OUT, _MOST_PAIRS // len(stored.x)))]
        super().__init__(asked, stored.t.shape[1], len(stored.x))
        self._x, self._t = (stored.x - stored.x.mean(axis=0)) * (HALF_HEIGHT / spread), stored.t
        self._lift = np.log(stored.counts)
        with np.errstate(divide="ignore"):
            self._own_lift = np.log(stored.counts * (1 - 1 / stored.witnesses))

    def _shares(self, centres: Array, rows: Indices) -> Array:
        """rows x stored rows, not yet divided by their sum. ‖p‖² is the same along a row, so it cancels."""
        squares = np.einsum("ij,ij->i", centres, centres)
        net = (2 * centres[rows]) @ centres.T
        net += self._lift - squares
        net[np.arange(len(rows)), rows] = squares[rows] + self._own_lift[rows]
        net -= net.max(axis=1, keepdims=True)
        # Numbers on the edge of underflow are many times slower to work with.
        return np.exp(np.maximum(net, _NEGLIGIBLE, out=net), out=net)

    def misses(self, x: Array, rows: Indices) -> Array:
        shares = self._shares(self._x * np.exp(x), rows)
        return shares @ self._t / shares.sum(axis=1, keepdims=True) - self._t[rows]

    def jacobians(self, x: Array, rows: Indices) -> Iterator[tuple[Array, Array]]:
        """∂y/∂xₖ = −2 Σⱼ shareⱼ (tⱼ − y) (pₖ − cⱼₖ)², with the square multiplied out."""
        centres = self._x * np.exp(x)
        shares = self._shares(centres, rows)
        shares /= shares.sum(axis=1, keepdims=True)
        powers = np.hstack([centres, centres**2])
        plain = shares @ powers
        for t in self._t.T:
            y = shares @ t
            first, second = np.hsplit(shares @ (t[:, None] * powers) - y[:, None] * plain, 2)
            yield 4 * centres[rows] * first - 2 * second, y - t[rows]
