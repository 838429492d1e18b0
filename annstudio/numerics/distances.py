"""Distances between rows and centres, as one matrix product, and the k-means that builds on them."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.numerics.blocks import row_blocks

_TILE_CENTRES = 256
_LEAST_POWER = -600.0
_UNDERFLOWING = 1e-200


class Centres:
    """Centres prepared once for many distances: ‖p − c‖² = ‖p‖² − 2 p·c + ‖c‖²."""

    def __init__(self, centres: Array) -> None:
        # Measured from their own mean, or large offsets would cancel every digit of the distance.
        self._origin = centres.mean(axis=0)
        own = centres - self._origin
        self._terms = np.vstack([-2 * own.T, np.einsum("ij,ij->i", own, own), np.ones(len(own))])

    def squared_distances(self, x: Array) -> Array:
        """rows x centres"""
        squares = self._extended(x) @ self._terms
        return np.maximum(squares, 0, out=squares)

    def weighted_means(self, x: Array, values: Array, lift: Array | float) -> Array:
        """For each row, the mean of `values` (centres x columns) under the weights exp(lift − ‖p − c‖²)."""
        terms = -self._terms
        terms[-2] += lift
        values = np.column_stack([values, np.ones(len(values))])
        sums = np.zeros((len(x), values.shape[1]))
        for block in row_blocks(len(x), _TILE_CENTRES):
            rows, own = self._extended(x[block]), sums[block]
            # exp is several times slower where it underflows.
            underflows = 2 * rows[:, -1].max() + 2 * self._terms[-2].max() > -_LEAST_POWER
            for first in range(0, len(values), _TILE_CENTRES):
                tile = slice(first, first + _TILE_CENTRES)
                net = rows @ terms[:, tile]
                if underflows:
                    np.maximum(net, _LEAST_POWER, out=net)
                own += np.exp(net, out=net) @ values[tile]
            # Far from every centre all weights vanish, so there they are measured against the largest.
            if (far := ~((own[:, -1] > _UNDERFLOWING) & (own[:, -1] < np.inf))).any():
                net = rows[far, :-1] @ terms[:-1]
                own[far] = np.exp(np.maximum(net - net.max(axis=1, keepdims=True), _LEAST_POWER)) @ values
        return sums[:, :-1] / sums[:, -1:]

    def _extended(self, x: Array) -> Array:
        rows = x - self._origin
        return np.column_stack([rows, np.ones(len(rows)), np.einsum("ij,ij->i", rows, rows)])


def nearest(x: Array, centres: Array) -> tuple[Indices, Array]:
    """Each row's nearest centre, and its squared distance from it."""
    prepared = Centres(centres)
    winners, squares = np.empty(len(x), np.intp), np.empty(len(x))
    for rows in row_blocks(len(x), len(centres)):
        distances = prepared.squared_distances(x[rows])
        winners[rows] = best = distances.argmin(axis=1)
        squares[rows] = distances[np.arange(len(best)), best]
    return winners, squares


def sums_by(winners: Indices, x: Array, units: int) -> tuple[Array, Array]:
    """For each unit, the sum of the rows that it won, and how many they are."""
    sums = np.column_stack([np.bincount(winners, column, units) for column in x.T])
    return sums, np.bincount(winners, minlength=units)


def spread_out_rows(x: Array, count: int, rng: np.random.Generator) -> Array:
    """k-means++: each further row is drawn with a chance that grows as its squared distance from those chosen."""
    chosen = [int(rng.integers(len(x)))]
    squares = np.full(len(x), np.inf)
    while len(chosen) < count:
        checkpoint()
        squares = np.minimum(squares, np.square(x - x[chosen[-1]]).sum(axis=1))
        total = squares.sum()
        chosen.append(int(rng.choice(len(x), p=squares / total) if 0 < total < np.inf else rng.integers(len(x))))
    return x[chosen]


def lloyd_passes(x: Array, centres: Array) -> Iterator[Array]:
    """The centres after each pass, until they rest. One that wins nothing moves to the row that is served worst."""
    while True:
        checkpoint()
        winners, squares = nearest(x, centres)
        sums, wins = sums_by(winners, x, len(centres))
        moved = sums / np.maximum(wins, 1)[:, None]
        if (idle := np.flatnonzero(wins == 0)).size:
            moved[idle] = x[np.resize(np.argsort(-squares), len(idle))]
        if np.array_equal(moved, centres):
            return
        yield (centres := moved)


def k_means(x: Array, count: int, rng: np.random.Generator, passes: int = 50) -> Array:
    centres = spread_out_rows(x, count, rng)
    return [centres, *islice(lloyd_passes(x, centres), passes)][-1]
