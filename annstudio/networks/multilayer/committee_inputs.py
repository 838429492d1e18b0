"""How a committee's member may reshape its inputs: by logarithms of the skewed ones, or by cutting each into ramps."""

from itertools import pairwise

import numpy as np

from annstudio.core.arrays import Array, thinned
from annstudio.numerics.stages import Activate, Affine, Logarithm, Stage

_ROWS_LOOKED_AT = 5000
_SKEWED = 1.2
_ROUNDING = 1e-4
_EVEN = 0.1
_SCALES = 0.5 ** np.arange(1, 9)
"""As shares of a column's range, from the gentlest logarithm to the strongest."""


def logarithm_of(x: Array) -> Logarithm:
    """For each input with a long upper tail, the gentlest logarithm that evens it out. Its range stays the same."""
    rows = x[thinned(len(x), _ROWS_LOOKED_AT)]
    # No curve changes a column of two values.
    between = ((rows > rows.min(axis=0)) & (rows < rows.max(axis=0))).any(axis=0)
    columns = np.flatnonzero(between & (_skew(rows) > _SKEWED))
    origin, width = x[:, columns].min(axis=0), np.ptp(x[:, columns], axis=0)
    shares = (rows[:, columns] - origin) / width
    even = np.array([_skew(np.arcsinh(shares / scale)) < _EVEN for scale in _SCALES])
    even[-1] = True
    scale = _SCALES[even.argmax(axis=0)]
    return Logarithm(columns, origin, scale * width, width / np.arcsinh(1 / scale))


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def _skew(rows: Array) -> Array:
    centred = rows - rows.mean(axis=0)
    squares = centred * centred
    return (squares * centred).mean(axis=0) / squares.mean(axis=0) ** 1.5


def knots_of(x: Array, most: int) -> Array:
    """The input, the low end and the high end of each ramp. They join an input's values, or else its quantiles."""
    ramps: list[tuple[int, float, float]] = []
    for number, column in enumerate(x.T):
        values = np.append(column[thinned(len(x), _ROWS_LOOKED_AT)], (column.min(), column.max()))
        if len(knots := np.unique(values)) > most + 1:
            knots = np.unique(np.quantile(values, np.linspace(0, 1, most + 1), method="nearest"))
        ramps += [(number, low, high) for low, high in pairwise(knots) if high - low > _ROUNDING * np.ptp(knots)]
    return np.array(ramps or [(0, -1, 1)]).T


def ramp_stages(knots: Array, inputs: int) -> list[Stage]:
    """Each ramp rises from −1 to 1 between its ends, and is flat beyond. One weight can then bend one stretch."""
    columns, low, high = knots
    slopes = (np.arange(inputs) == columns[:, None]) * (2 / (high - low))[:, None]
    return [Affine(slopes, (low + high) / (low - high)), Activate("satlins")]
