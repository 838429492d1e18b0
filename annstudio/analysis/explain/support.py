"""Whether rows lie among the training rows. Each input can be within its range while their mix is unheard of."""

from weakref import WeakKeyDictionary

import numpy as np

from annstudio.analysis.explain.variants import Rows, Variants
from annstudio.core.arrays import Array, thinned
from annstudio.core.table import Table
from annstudio.data.coding import Coding
from annstudio.data.dataset import Dataset
from annstudio.numerics.distances import Centres

_PROBES = 200
_MOST_NUMBERS = 1_000_000
_ROWS_PER_UNIT = 10
"""With fewer, a direction may seem thin by chance."""
_MOST_STRETCH = 100
_NEVER_FAR = 0.05
"""As a share of an input's range."""

_supports: WeakKeyDictionary[Dataset, "Support"] = WeakKeyDictionary()


class Support:
    """Distances are whitened: where inputs go together, a small step that parts them counts as a long one."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self._widths = np.ptp(rows, axis=0)
        self._widths[self._widths == 0] = np.inf
        self._stretch = _stretch(rows / self._widths)
        self._placed = self._place(rows)
        self._known = Centres(self._placed)
        gaps = self._known.squared_distances(self._placed[thinned(len(rows), _PROBES)])
        # A row and its copies are not its neighbours.
        gaps[gaps < 1e-8] = np.inf
        usual, wide = np.sqrt(np.quantile(gaps.min(axis=1), [0.5, 0.95], method="lower"))
        self.gap = float(usual)
        """The median distance from a training row to its nearest neighbour."""
        self.far = max(2 * float(wide), _NEVER_FAR)

    @np.errstate(over="ignore", invalid="ignore")
    def unlike(self, x: Rows) -> Array:
        return ~(self.distance(x) <= self.far)

    def distance(self, x: Rows) -> Array:
        """To the nearest training row."""
        if not isinstance(x, Variants):
            return np.sqrt(self._known.squared_distances(self._place(x)).min(axis=1))
        row, units = self._place(x.rows), len(self._widths)
        [squares], shifts = self._known.squared_distances(row), x.shifts[:, 0] / self._widths[x.units]
        added = np.einsum("cu,cuk->ck", shifts, self._stretch[x.units])
        moves = np.square(shifts).sum(axis=1) + np.square(added).sum(axis=1)
        # A training row that is farther than the nearest by more than twice the longest move cannot become nearest.
        near = np.flatnonzero(~(np.sqrt(squares) > np.sqrt(squares.min()) + 2 * np.sqrt(moves.max())))
        gaps = row - self._placed[near]
        crossed = (gaps[:, x.units] * shifts).sum(axis=2) + gaps[:, units:] @ added.T
        return np.sqrt(np.maximum(squares[near, None] + 2 * crossed + moves, 0).min(axis=0))

    def _place(self, x: Array) -> Array:
        scaled = x / self._widths
        return np.hstack([scaled, scaled @ self._stretch])


def support_of(dataset: Dataset) -> Support:
    if (support := _supports.get(dataset)) is None:
        x = dataset.parts["train"].x
        support = _supports[dataset] = Support(x[thinned(len(x), _most_rows(dataset.inputs))])
    return support


def support_in(table: Table, inputs: Coding) -> Support:
    return Support(inputs.code(inputs.read(table), thinned(table.rows, _most_rows(inputs))))


def _most_rows(inputs: Coding) -> int:
    """As many as can be searched quickly."""
    return max(_MOST_NUMBERS // max(len(inputs.units), 100), 1000)


def _stretch(rows: Array) -> Array:
    """Units x directions: further coordinates, with which the rows spread as widely in every direction as in any."""
    count, units = rows.shape
    if count < _ROWS_PER_UNIT * units or not np.ptp(rows, axis=0).any():
        return np.empty((units, 0))
    centred = rows - rows.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    return directions * np.sqrt(1 / np.maximum(variances / variances[-1], _MOST_STRETCH**-2) - 1)
