"""The grid of a self-organising map. Cells are numbered along each row in turn, as in MATLAB's gridtop and hextop."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array, Indices


@dataclass(frozen=True)
class Lattice:
    rows: int
    columns: int
    hexagonal: bool

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @cached_property
    def _halves(self) -> tuple[Indices, Indices]:
        """Each cell's row, and its place across in half steps."""
        row, column = np.divmod(np.arange(self.cells), self.columns)
        return row, 2 * column + self.hexagonal * (row % 2)

    @property
    def _row_gap(self) -> float:
        return np.sqrt(3) / 2 if self.hexagonal else 1.0

    @cached_property
    def positions(self) -> Array:
        """cells x 2, with neighbours one unit apart."""
        row, half = self._halves
        return np.column_stack([half / 2, row * self._row_gap])

    @cached_property
    def links(self) -> Indices:
        """Every pair of cells that share a side, links x 2."""
        cell = np.arange(self.cells)
        pairs = np.vstack(
            [np.column_stack([cell, cell + step]) for step in sorted({1, *(self.columns + np.arange(-1, 2))} - {0})]
        )
        pairs = pairs[pairs[:, 1] < self.cells]
        return pairs[self.distances(*pairs.T) < 1.00001]

    def distances(self, first: Indices, second: Indices) -> Array:
        return np.linalg.norm(self.positions[first] - self.positions[second], axis=1)

    def touching(self, first: Indices, second: Indices) -> Array:
        """Whether cells meet at a side or, on a square grid, at a corner."""
        return self.distances(first, second) < 1.5

    def blurred(self, values: Array, radius: float) -> Array:
        """Σⱼ exp(−dᵢⱼ² / 2σ²) vⱼ for each cell i. The bell factors by direction, so no cells x cells matrix is made."""
        if not radius:
            return values
        row, half = self._halves
        grid = np.zeros((self.rows, 2 * self.columns, values.shape[1]))
        grid[row, half] = values
        down, across = _bell(self.rows, self._row_gap / radius), _bell(2 * self.columns, 0.5 / radius)
        return (across @ (down @ grid.reshape(self.rows, -1)).reshape(grid.shape))[row, half]

    def borders(self, groups: Array) -> tuple[Array, Array]:
        """The sides between cells of different groups, as x and y with NaN between the sides."""
        first, second = self.positions[self.links[groups[self.links[:, 0]] != groups[self.links[:, 1]]].T]
        middle = (first + second) / 2
        half_side = (second - first)[:, ::-1] * (-1, 1) * (0.5 / np.sqrt(3) if self.hexagonal else 0.5)
        return segments(middle - half_side, middle + half_side)


def segments(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Pairs of points as the x and y of one broken line."""
    x, y = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2).T
    return x, y


def _bell(count: int, step: float) -> Array:
    places = np.arange(count) * step
    # Cut off before the tail turns subnormal, which is slow and carries no digits.
    exponents = 0.5 * np.square(places[:, None] - places)
    return np.exp(-np.minimum(exponents, 200)) * (exponents < 200)
