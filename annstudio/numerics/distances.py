"""Distances between rows and centres, as one matrix product, and the k-means that builds on them."""

import math
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

import numpy as np
from numpy.typing import DTypeLike

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.numerics.blocks import row_blocks

_TILE_CENTRES = 256
_LEAST_POWER = -900.0
_WORTH_SINGLE_PRECISION = 2e7
"""Pairs of a row and a centre. Fewer take no time to speak of in double precision."""
_DEEPEST_IN_SINGLE = 1000
"""While no exponent can be larger, single precision gives each weight about five digits."""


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

    def bells(self, x: Array, sharpness: Array | float) -> Array:
        """exp(−(sharpness · distance)²), rows x centres."""
        answers, terms = np.empty((len(x), self._terms.shape[1])), self._terms * -np.square(sharpness)
        extended, zeros = self._extended(x), np.zeros(answers.shape[1])
        for rows in row_blocks(*answers.shape):
            net = np.matmul(extended[rows], terms, out=answers[rows])
            np.exp(np.minimum(net, zeros, out=net), out=net)
        return answers

    def weighted_means(self, x: Array, values: Array, lift: Array | float, scale: Array | float = 1.0) -> Array:
        """For each row, the mean of `values` (centres x columns) under the weights exp(lift − ‖scale·p − c‖²)."""
        terms = -self._terms
        terms[-2] += lift - np.max(lift)
        # Powers of two are quicker than those of e.
        terms *= math.log2(math.e)
        values = np.column_stack([values, np.ones(len(values))])
        many, reach = len(x) * len(values) >= _WORTH_SINGLE_PRECISION, float(-terms[-2].min())
        many = many and abs(values).max() < 1e15
        means, tiles = np.empty((len(x), values.shape[1] - 1)), cache(partial(_tiles, terms, values))
        for block in row_blocks(len(x), _TILE_CENTRES):
            rows = self._extended(x[block] * scale)
            deepest = 2 * (math.log2(math.e) * rows[:, -1].max() + reach)
            single = many and deepest < _DEEPEST_IN_SINGLE
            precision, least = (np.float32, -100.0) if single else (np.float64, _LEAST_POWER)
            sums = _tiled_sums(rows.astype(precision), tiles(precision), least if deepest > -least else None)
            # Far from every centre all weights vanish, so there they are measured against the largest.
            if (far := ~((sums[:, -1] > 2 ** (0.6 * least)) & (sums[:, -1] < np.inf))).any():
                net = rows[far, :-1] @ terms[:-1]
                sums[far] = np.exp2(np.maximum(net - net.max(axis=1, keepdims=True), _LEAST_POWER)) @ values
            means[block] = sums[:, :-1] / sums[:, -1:]
        return means

    def _extended(self, x: Array) -> Array:
        rows = x - self._origin
        return np.column_stack([rows, np.ones(len(rows)), np.einsum("ij,ij->i", rows, rows)])


def _tiles(terms: Array, values: Array, precision: DTypeLike) -> list[tuple[Array, Array]]:
    cuts = range(_TILE_CENTRES, len(values), _TILE_CENTRES)
    pairs = zip(np.split(terms.T, cuts), np.split(values, cuts), strict=True)
    return [(own.astype(precision, "C"), wanted.T.astype(precision, "C")) for own, wanted in pairs]


def _tiled_sums(rows: Array, tiles: list[tuple[Array, Array]], least: float | None) -> Array:
    """Σ 2^(row · terms) · values. Powers are raised to `least`, since they are several times slower to underflow."""
    columns, sums = np.ascontiguousarray(rows.T), np.zeros((len(tiles[0][1]), len(rows)))
    room = np.empty((len(tiles[0][0]), len(rows)), rows.dtype)
    floor = None if least is None else np.full_like(room, least)
    for terms, values in tiles:
        net = np.matmul(terms, columns, out=room[: len(terms)])
        if floor is not None:
            np.maximum(net, floor[: len(terms)], out=net)
        sums += values @ np.exp2(net, out=net)
    return sums.T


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
