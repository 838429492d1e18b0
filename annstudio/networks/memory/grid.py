"""Where a pattern's cells lie when it is drawn."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices

_PLACE = re.compile(r"(.*?)r(\d{1,3})[ _]?c(\d{1,3})", re.IGNORECASE)
_LONGEST_LINE = 8


@dataclass(frozen=True, eq=False)
class Grid:
    cells: Indices
    """Rows x columns, top row first: the cell at each place, or −1 where there is none."""

    @classmethod
    def of(cls, names: Sequence[str]) -> "Grid":
        """Names like r1c1 give the places. Otherwise the cells fill a nearly square grid, row by row."""
        count = len(names)
        places = [(int(found[2]), int(found[3])) for name in names if (found := _PLACE.fullmatch(name.strip()))]
        if len(set(places)) == count:
            rows, columns = (np.array(places) - np.min(places, axis=0)).T
        else:
            rows, columns = np.divmod(np.arange(count), _guessed_width(count))
        cells = np.full((rows.max() + 1, columns.max() + 1), -1)
        cells[rows, columns] = np.arange(count)
        return cls(cells)

    @property
    def rows(self) -> int:
        return self.cells.shape[0]

    @property
    def columns(self) -> int:
        return self.cells.shape[1]

    def image(self, pattern: Array) -> Array:
        """NaN where there is no cell."""
        return np.append(pattern, np.nan)[self.cells]

    def cell_at(self, x: float, y: float) -> int | None:
        """The cell under a point, measured in cells from the top left corner."""
        if 0 <= x < self.columns and 0 <= y < self.rows and (cell := int(self.cells[int(y), int(x)])) >= 0:
            return cell
        return None


def cell_names(rows: int, columns: int, prefix: str = "") -> list[str]:
    return [f"{prefix}r{row + 1}c{column + 1}" for row in range(rows) for column in range(columns)]


def stem(name: str) -> str:
    """What a cell's name shares with the others of its pattern: "x" for x3, and "in " for "in r2c4"."""
    found = _PLACE.fullmatch(name.strip())
    return found[1] if found else name.rstrip("0123456789")


def _guessed_width(count: int) -> int:
    """Taller than wide, as letters are. A short pattern is one line."""
    if count <= _LONGEST_LINE:
        return count
    widest = math.isqrt(count)
    return next((width for width in range(widest, 0, -1) if count % width == 0 and count <= 2 * width**2), widest)
