"""Patterns that are being painted, on their way from a table and back to one."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.table import Table, cell_text, texts, uniquely_named
from annstudio.core.text import msg, tr
from annstudio.data.setup import Setup
from annstudio.networks.memory.base import MOST_PATTERNS
from annstudio.networks.memory.grid import Grid, cell_names
from annstudio.training.tasks.memory.patterns import pattern_codings, pattern_roles

LONGEST_SIDE = 40


@dataclass
class Painting:
    """Each pattern lies in the corner of a full-sized sheet, so that a grid can shrink and grow without loss."""

    rows: int
    columns: int
    names: list[str]
    sheets: list[Array]
    off: float = 0.0

    @classmethod
    def empty(cls) -> "Painting":
        painting = cls(8, 8, [], [])
        painting.add()
        return painting

    @classmethod
    def of(cls, table: Table) -> "Painting":
        """Raises an AnnError unless the table holds patterns that can be painted."""
        if table.rows > MOST_PATTERNS:
            raise DataError(msg("The table has too many rows to paint."))
        roles = pattern_roles(table, Setup(), pairs=False)
        coding = pattern_codings(table, Setup(), roles)[0]
        grid = Grid.of(coding.names)
        if max(grid.rows, grid.columns) > LONGEST_SIDE:
            raise DataError(msg("These patterns have too many cells to paint."))
        painting = cls(grid.rows, grid.columns, [], [], coding.codes[0].low)
        for at, pattern in enumerate(coding.code(coding.read(table))):
            painting.add()
            painting.cells(at)[:] = grid.image(pattern) > 0
        if roles.label:
            painting.names = [cell_text(name) for name in table[roles.label]]
        return painting

    def cells(self, at: int) -> Array:
        """A view to paint into."""
        return self.sheets[at][: self.rows, : self.columns]

    def add(self, like: int | None = None) -> None:
        self.sheets.append(np.zeros((LONGEST_SIDE, LONGEST_SIDE), bool) if like is None else self.sheets[like].copy())
        numbered = (tr("pattern {n}", n=number) for number in count(len(self.sheets)))
        self.names.append(next(name for name in numbered if name not in self.names))

    def remove(self, at: int) -> None:
        del self.names[at], self.sheets[at]

    def table(self) -> Table:
        cells = np.array([self.cells(at).ravel() for at in range(len(self.sheets))])
        if cells.shape[1] < 2:
            raise DataError(msg("A pattern needs at least two cells. Make the grid larger."))
        if not cells.any():
            raise DataError(msg("Nothing is painted yet. Click some cells of the grid."))
        names = [name.strip() or tr("pattern {n}", n=at + 1) for at, name in enumerate(self.names)]
        columns = zip(cell_names(self.rows, self.columns), np.where(cells, 1.0, self.off).T, strict=True)
        return Table(uniquely_named([(tr("name"), texts(names)), *columns]), name=tr("painted patterns"))
