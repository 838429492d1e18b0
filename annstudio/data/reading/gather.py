"""Collects the rows of data into columns, passing over the lines among them that are not data."""

from itertools import compress

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.text import counted, msg
from annstudio.data.reading.cells import Cell, is_mark, tidy
from annstudio.data.reading.footer import without_footer
from annstudio.data.reading.grid import Block, Coded, Grid, Plan, Row
from annstudio.data.reading.layout import Layout, is_decoration, no_data
from annstudio.data.reading.limits import require_size
from annstudio.data.reading.notes import Notes
from annstudio.data.reading.options import ReadOptions
from annstudio.data.reading.pile import Pile

_FOOTER_ROWS = 30
_DECORATION_STARTS = tuple("#/`~%-=_+:─━")


class Gatherer:
    def __init__(self, grid: Grid, layout: Layout, plan: Plan, options: ReadOptions, notes: Notes) -> None:
        self._grid, self._layout, self._plan, self._notes = grid, layout, plan, notes
        self._stretches, self._last_line = options.stretches(), options.last_line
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
        line = head[-1].line
        while more and line < self._last_line:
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
