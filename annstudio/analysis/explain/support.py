"""Whether rows lie among the training rows. Each input can be within its range while their mix is unheard of."""

import numpy as np

from annstudio.analysis.explain.variants import Rows, Variants
from annstudio.core.arrays import Array, thinned
from annstudio.numerics.distances import Centres

_PROBES = 200


class Support:
    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self._widths = np.ptp(rows, axis=0)
        self._widths[self._widths == 0] = np.inf
        self._known = Centres(rows / self._widths)
        gaps = self._known.squared_distances(rows[thinned(len(rows), _PROBES)] / self._widths)
        # A row and its copies are not its neighbours.
        gaps[gaps < 1e-10] = np.inf
        self._usual = np.quantile(gaps.min(axis=1), 0.95, method="lower")

    def distance(self, x: Rows) -> Array:
        """To the nearest training row, where 95% of those are within 1 of their own nearest neighbour."""
        return np.sqrt(self._least_squares(x) / self._usual)

    def _least_squares(self, x: Rows) -> Array:
        if not isinstance(x, Variants):
            return self._known.squared_distances(x / self._widths).min(axis=1)
        [row], widths = x.rows, self._widths[x.units]
        [squares], shifts = self._known.squared_distances(x.rows / self._widths), x.shifts[:, 0] / widths
        # A training row that is farther than the nearest by more than twice the longest move cannot become nearest.
        reach = np.sqrt(squares.min()) + 2 * np.linalg.norm(shifts, axis=1).max()
        near = np.flatnonzero(~(np.sqrt(squares) > reach))
        gaps = (row[x.units] - self.rows[near][:, x.units]) / widths
        return np.maximum(squares[near, None] + (shifts * (2 * gaps + shifts)).sum(axis=2), 0).min(axis=0)
