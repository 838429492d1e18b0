"""Patterns laid out side by side as one image."""

from collections.abc import Sequence

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis, Image
from annstudio.networks.memory.grid import Grid

ACROSS = Axis(hidden=True)
DOWN = Axis(hidden=True, inverted=True)
_FINE_PIXELS = 160


def drawn(grid: Grid, pattern: Array, left: float = 0, top: float = 0, ruled: bool = False) -> Image:
    """On is ink, off is paper, and unknown is grey. `ruled` leaves a gap round each cell."""
    values = grid.image(pattern)
    if ruled and (size := _FINE_PIXELS // max(values.shape)) > 3:
        cell = np.ones((2 * size, 2 * size))
        cell[-1] = cell[:, -1] = np.nan
        values = np.kron(values, cell)
    return Image(values, (left, left + grid.columns, top, top + grid.rows), "ink", (-1, 1))


def strip(grid: Grid, patterns: Sequence[Array] | Array, pitch: int, top: float) -> Image:
    """Patterns in a line, one every `pitch` cells."""
    values = np.full((grid.rows, pitch * len(patterns)), np.nan)
    for at, pattern in enumerate(patterns):
        left = at * pitch + (pitch - grid.columns) // 2
        values[:, left : left + grid.columns] = grid.image(pattern)
    return Image(values, (0, values.shape[1], top, top + grid.rows), "ink", (-1, 1))
