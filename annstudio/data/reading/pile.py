"""One column while it is being read: its numbers in one array, and each distinct text once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from annstudio.core.arrays import Array
from annstudio.data.reading.cells import Cell, plain_number
from annstudio.data.reading.grid import Coded

_MANY_WORDS = 5000


@dataclass
class Pile:
    """The cells of one column so far. Each is either a number or the position of its text among `words`."""

    words: list[str] = field(default_factory=list)
    """Each text once, except in a column of codes or times, where it does not pay to look for the few repeats."""
    _positions: dict[str, int] = field(default_factory=dict)
    _count: int = 0
    _numbers: Array = field(default_factory=lambda: np.empty(0))
    """NaN for a text. It has room to spare, and is filled as far as `_filled`."""
    _filled: int = 0
    _rows: list[Array] = field(default_factory=lambda: [np.empty(0, np.int32)])
    _codes: list[Array] = field(default_factory=lambda: [np.empty(0, np.int32)])

    def add_cells(self, cells: Sequence[Cell], numeric: bool, decimal: str | None) -> None:
        types = set(map(type, cells))
        if not numeric and float not in types:
            self._add(len(cells), None, self._placed(list(map(str, cells))))
            return
        numbers: Sequence[Cell | None] = cells
        if str in types:
            numbers = [(plain_number(x, decimal) if numeric else None) if isinstance(x, str) else x for x in cells]
        values = np.array(numbers, np.float64)
        codes = None
        if len(others := np.flatnonzero(~np.isfinite(values))):
            values[others] = np.nan
            codes = np.full(len(cells), -1, np.int32)
            codes[others] = self._placed([str(cells[at]) for at in others.tolist()])
        self._add(len(cells), values, codes)

    def add_column(self, column: Array | Coded) -> None:
        if isinstance(column, Coded):
            if len(column.words) > max(_MANY_WORDS, 0.98 * len(column.codes)):
                positions = np.arange(len(self.words), len(self.words) + len(column.words), dtype=np.int32)
                self.words += column.words
            else:
                positions = self._placed(column.words)
            self._add(len(column.codes), None, positions[column.codes])
        else:
            self._add(len(column), column, None)

    def _placed(self, texts: Sequence[str]) -> Array:
        known = self._positions
        fresh = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(fresh, count(len(self.words))))
        self.words += fresh
        return np.fromiter(map(known.__getitem__, texts), np.int32, len(texts))

    def joined(self) -> tuple[Array | None, Array, Array]:
        """The numbers, the rows that hold text, and its positions."""
        if self._filled:
            self._add(0, np.empty(0), None)
        numbers = self._numbers[: self._count] if self._filled else None
        return numbers, np.concatenate(self._rows), np.concatenate(self._codes)

    def _add(self, rows: int, values: Array | None, positions: Array | None) -> None:
        """`positions` has -1 for a number. Either array is None if there is nothing of its sort."""
        if values is not None:
            end = self._count + rows
            if end > len(self._numbers):
                self.reserve(max(end, 3 * self._count // 2))
            self._numbers[self._filled : self._count] = np.nan
            self._numbers[self._count : end] = values
            self._filled = end
        if positions is not None:
            self._rows.append((self._count + np.flatnonzero(positions >= 0)).astype(np.int32))
            self._codes.append(positions[positions >= 0])
        self._count += rows

    def reserve(self, rows: int) -> None:
        """Room made in one go spares copying the numbers as they grow."""
        if rows > len(self._numbers):
            self._numbers, earlier = np.empty(rows), self._numbers[: self._filled]
            self._numbers[: self._filled] = earlier
