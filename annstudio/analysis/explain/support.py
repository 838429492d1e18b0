"""Whether rows lie among the training rows. Each input can be within its range while their mix is unheard of."""

import numpy as np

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

    def distance(self, x: Array) -> Array:
        """To the nearest training row, where 95% of those are within 1 of their own nearest neighbour."""
        return np.sqrt(self._known.squared_distances(x / self._widths).min(axis=1) / self._usual)
