"""Patterns laid out on their grids, alone or side by side."""

from collections.abc import Sequence

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis, Image, Tiles
from annstudio.networks.memory.grid import Grid

ACROSS = Axis(hidden=True)
DOWN = Axis(hidden=True, inverted=True)
_MOST_TILES = 400


def drawn(grid: Grid, pattern: Array, left: float) -> Tiles | Image:
    """On is ink, off is paper, and unknown is grey. Many cells are drawn without lines between them, for speed."""
    if len(pattern) > _MOST_TILES:
        return Image(grid.image(pattern), (left, left + grid.columns, 0, grid.rows), "ink", (-1, 1))
    y, x = np.nonzero(grid.cells >= 0)
    return Tiles(left + x + 0.5, y + 0.5, pattern[grid.cells[y, x]], scale="ink", limits=(-1, 1))


def strip(grid: Grid, patterns: Sequence[Array] | Array, pitch: int, top: float) -> Image:
    """Patterns in a line, one every `pitch` cells."""
    values = np.full((grid.rows, pitch * len(patterns)), np.nan)
    for at, pattern in enumerate(patterns):
        left = at * pitch + (pitch - grid.columns) // 2
        values[:, left : left + grid.columns] = grid.image(pattern)
    return Image(values, (0, values.shape[1], top, top + grid.rows), "ink", (-1, 1))
