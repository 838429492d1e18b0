"""How a self-organising map learns and is measured. The neighbourhood is h = exp(−d² / 2σ²), d being grid distance."""

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.numerics.blocks import block_rows, row_blocks
from annstudio.numerics.compiled import compiled, fetch_ahead
from annstudio.numerics.lattice import Lattice

_WORTH_SINGLE_PRECISION = 10**6
_BLOCK_NUMBERS = 2**18


class Matcher:
    """Rows prepared once for the search of their nearest cells, which is nearly all of a map's work."""

    def __init__(self, x: Array, cells: int, exact: bool = False) -> None:
        self._origin = x.mean(axis=0)
        self._unit = float(np.max([x.max(axis=0) - self._origin, self._origin - x.min(axis=0)])) or 1.0
        single = not exact and len(x) * cells > _WORTH_SINGLE_PRECISION
        self._rows = np.empty((len(x), x.shape[1] + 1), np.float32 if single else float)
        self._lengths = np.empty(len(x))
        for rows in row_blocks(*x.shape):
            own = (x[rows] - self._origin) / self._unit
            self._rows[rows, :-1], self._rows[rows, -1] = own, 1
            self._lengths[rows] = np.einsum("ij,ij->i", own, own)

    def match(self, w: Array, gauged: Indices) -> tuple[Indices, Array, Indices]:
        """Each row's nearest cell and its distance, and the second nearest of the `gauged` rows, which are in order."""
        own = (w - self._origin) / self._unit
        terms = np.vstack([-2 * own.T, np.einsum("ij,ij->i", own, own)]).astype(self._rows.dtype)
        winners, squares = np.empty(len(self._rows), np.intp), self._lengths.copy()
        seconds = np.empty(len(gauged), np.intp)
        room = np.empty((min(block_rows(len(w), _BLOCK_NUMBERS), len(winners)), len(w)), terms.dtype)
        for rows in row_blocks(len(winners), len(w), _BLOCK_NUMBERS):
            scores = np.matmul(self._rows[rows], terms, out=room[: rows.stop - rows.start])
            winners[rows] = best = scores.argmin(axis=1)
            own_cells = np.arange(len(best)), best
            squares[rows] += scores[own_cells]
            first, end = gauged.searchsorted((rows.start, rows.stop))
            if first < end:
                scores[own_cells] = np.inf
                asked = scores if end - first == len(scores) else scores[gauged[first:end] - rows.start]
                seconds[first:end] = asked.argmin(axis=1)
        return winners, self._unit * np.sqrt(np.maximum(squares, 0)), seconds


def map_errors(w: Array, x: Array, lattice: Lattice) -> tuple[float, float]:
    """The mean distance to the nearest cell, and the share of rows whose two nearest cells do not touch."""
    distance = torn = 0.0
    for rows in row_blocks(len(x), x.shape[1], _BLOCK_NUMBERS):
        first, distances, second = Matcher(x[rows], len(w), exact=True).match(w, np.arange(rows.stop - rows.start))
        distance, torn = distance + float(distances.sum()), torn + float(np.sum(~lattice.touching(first, second)))
    return distance / len(x), torn / len(x)


def batch_step(w: Array, sums: Array, wins: Array, lattice: Lattice, radius: float) -> None:
    """wᵢ = Σⱼ hᵢⱼ sumⱼ / Σⱼ hᵢⱼ winsⱼ. A cell out of reach of every winner stays."""
    blurred = lattice.blurred(np.column_stack([sums, wins]), radius)
    np.divide(blurred[:, :-1], blurred[:, -1:], out=w, where=blurred[:, -1:] > 0)


@compiled
def online_pass(w: Array, x: Array, order: Indices, places: Array, rate: float, radius: float) -> None:
    """For each row, every cell moves by Δw = α·h·(p − w), with h taken from the nearest cell."""
    cells, inputs = w.shape
    for at, row in enumerate(order):
        fetch_ahead(x, order, at)
        winner, least = 0, np.inf
        for cell in range(cells):
            square = 0.0
            for i in range(inputs):
                square += (x[row, i] - w[cell, i]) ** 2
            if square < least:
                winner, least = cell, square
        for cell in range(cells):
            apart = (places[cell, 0] - places[winner, 0]) ** 2 + (places[cell, 1] - places[winner, 1]) ** 2
            # Beyond six radii, h is under 2e-8.
            if apart <= 36 * radius**2:
                step = rate * np.exp(-apart / (2 * radius**2)) if apart else rate
                for i in range(inputs):
                    w[cell, i] += step * (x[row, i] - w[cell, i])
