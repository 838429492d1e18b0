"""Collects the rows of data into columns, keeping each distinct text once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, count

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.text import counted, msg
from annstudio.data.reading.cells import Cell, is_mark, plain_number, tidy
from annstudio.data.reading.footer import without_footer
from annstudio.data.reading.grid import Block, Coded, Grid, Plan, Row
from annstudio.data.reading.layout import Layout, is_decoration, no_data
from annstudio.data.reading.limits import require_size
from annstudio.data.reading.notes import Notes
from annstudio.data.reading.options import LAST_LINE, ReadOptions

_FOOTER_ROWS = 30
_MANY_WORDS = 5000
_DECORATION_STARTS = tuple("#/`~%-=_+:─━")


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

    def _add(self, count: int, values: Array | None, positions: Array | None) -> None:
        """`positions` has -1 for a number. Either array is None if there is nothing of its sort."""
        if values is not None:
            end = self._count + count
            if end > len(self._numbers):
                self.reserve(max(end, 3 * self._count // 2))
            self._numbers[self._filled : self._count] = np.nan
            self._numbers[self._count : end] = values
            self._filled = end
        if positions is not None:
            self._rows.append((self._count + np.flatnonzero(positions >= 0)).astype(np.int32))
            self._codes.append(positions[positions >= 0])
        self._count += count

    def reserve(self, rows: int) -> None:
        """Room made in one go spares copying the numbers as they grow."""
        if rows > len(self._numbers):
            self._numbers, earlier = np.empty(rows), self._numbers[: self._filled]
            self._numbers[: self._filled] = earlier


class Gatherer:
    def __init__(self, grid: Grid, layout: Layout, plan: Plan, options: ReadOptions, notes: Notes) -> None:
        self._grid, self._layout, self._plan, self._notes = grid, layout, plan, notes
        self._stretches = options.stretches()
        self.piles = [Pile() for _ in plan.numeric]
        self._lines: list[Array] = []
        self._count = 0
        self._held: list[Row] = []
        """The latest rows, which wait here in case they turn out to be the footer."""
        self._decorations: list[int] = []
        self._headers: list[int] = []
        self._short: list[int] = []

    def gather(self, head: list[Row], ended: bool, preview: bool) -> Array:
        """Fills the piles, and returns the line of each row."""
        self._held = self._data(head)
        more = not (ended or preview)
        for pile in compress(self.piles, self._plan.numeric) if more and not self._stretches else ():
            pile.reserve(int(1.2 * self._grid.expected_rows()))
        last_wanted = max((last for _, last in self._stretches), default=LAST_LINE)
        line = head[-1].line
        while more and line < last_wanted:
            checkpoint(msg("Reading the rows"), self._grid.done)
            self._add(self._held[:-_FOOTER_ROWS])
            del self._held[:-_FOOTER_ROWS]
            if block := self._grid.block(self._plan):
                self._add(self._held)
                self._held = []
                self._add_block(block)
                line = block.first_line + block.count - 1
            elif more := bool(rows := self._grid.rows()):
                self._held += self._data(rows)
                line = rows[-1].line
        last = self._held
        if not self._stretches and (ended or not preview):
            earlier, last = last[:-_FOOTER_ROWS], last[-_FOOTER_ROWS:]
            last = earlier + without_footer(last, None if self._count else earlier, self._layout.shape, self._notes)
        has_footer = len(last) < len(self._held)
        self._add(last)
        if not self._count:
            raise no_data()
        lines = np.concatenate(self._lines)
        self._notes.guesses["rows"] = f"{lines[0]}-{lines[-1] if has_footer else ''}"
        self._report(lines)
        return lines

    def _data(self, rows: list[Row]) -> list[Row]:
        layout, kept = self._layout, []
        header = layout.header
        for row in rows:
            if row.line < layout.first_line:
                continue
            if self._stretches and not any(first <= row.line <= last for first, last in self._stretches):
                continue
            first = row.cells[0] if row.cells else ""
            if not isinstance(first, str):
                kept.append(row)
            elif row.is_empty:
                # A quoted empty cell is how a single column shows a blank.
                if self._grid.separator == "" and row.cells:
                    kept.append(row)
            elif header and tidy(first) == header.texts[0] and len(header.filled) > 1 and row.texts == header.texts:
                self._headers.append(row.line)
            elif (first.startswith(_DECORATION_STARTS) or not first.strip()) and _decorates(row, layout):
                self._decorations.append(row.line)
            else:
                kept.append(row)
        return kept

    def _add(self, rows: list[Row]) -> None:
        if not rows:
            return
        width = len(self.piles)
        cells = [row.cells if len(row.cells) == width else self._fitted(row) for row in rows]
        plan = self._plan
        for place, (pile, numeric, column) in enumerate(
            zip(self.piles, plan.numeric, zip(*cells, strict=True), strict=True)
        ):
            known = len(pile.words)
            pile.add_cells(column, numeric, plan.decimal)
            if numeric and known < len(pile.words) < 100:
                plan.marks.update(word for word in pile.words if is_mark(word.strip()) or word.isspace())
            if place % 200 == 199:
                checkpoint()
        self._count_in(np.array([row.line for row in rows]))

    def _add_block(self, block: Block) -> None:
        lines = np.arange(block.first_line, block.first_line + block.count)
        wanted: Array | slice = slice(None)
        if self._stretches:
            wanted = np.any([(first <= lines) & (lines <= last) for first, last in self._stretches], axis=0)
        for pile, column in zip(self.piles, block.columns, strict=True):
            pile.add_column(Coded(column.codes[wanted], column.words) if isinstance(column, Coded) else column[wanted])
        self._count_in(lines[wanted])

    def _count_in(self, lines: Array) -> None:
        self._lines.append(lines)
        self._count += len(lines)
        require_size(self._count, len(self.piles))

    def _fitted(self, row: Row) -> list[Cell]:
        width = len(self.piles)
        if any(row.texts[width:]) or self._grid.separator == " ":
            raise DataError(
                msg(
                    "Line {line} has {found} cells where {width} are expected: “{text}”. Correct the line, or choose "
                    "the separator, the header line or the lines to use (separator=, header=, rows=).",
                    line=row.line,
                    found=len(row.cells),
                    width=width,
                    text=row.quoted,
                )
            )
        if any(self._layout.names[len(row.cells) :]) or len(row.cells) <= max(self._layout.shape.used, default=0):
            self._short.append(row.line)
        return [*row.cells[:width], *[""] * (width - len(row.cells))]

    def _report(self, lines: Array) -> None:
        notes = self._notes
        if self._headers:
            notes.tell(msg("Skipped the header where it comes again, on line {lines}.", lines=self._headers))
        if self._decorations:
            notes.tell(msg("Skipped the comment or ruled line on line {lines}.", lines=self._decorations))
        if self._short:
            notes.doubt(
                counted(
                    len(self._short),
                    "Line {lines} has too few cells. Its last columns were left blank.",
                    "Lines {lines} have too few cells. Their last columns were left blank.",
                    lines=self._short,
                )
            )
        # Here an empty line may be a blank value, and skipping it moves every later row.
        if len(self.piles) == 1 and not self._stretches:
            gaps = set((lines[:-1][np.diff(lines) > 1] + 1).tolist()) - set(self._decorations)
            if 0 < len(gaps) < len(lines) - 1 or len(gaps) == 1:
                notes.doubt(msg("Skipped the empty line {lines}. For a blank value, write NA.", lines=sorted(gaps)))


def _decorates(row: Row, layout: Layout) -> bool:
    start = next(cell for cell in row.cells if not isinstance(cell, str) or tidy(cell))
    # Most rows that come this far only start with a negative number.
    if not isinstance(start, str) or (start.strip()[-1:].isdigit() and start.strip()[0] != "#"):
        return False
    return is_decoration(row, layout.shape.width)
