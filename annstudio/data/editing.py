"""Changing a table. Each change gives a new table that shares the untouched columns, so undoing is free."""

import csv
import io
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import partial

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError
from annstudio.core.table import Table, blanks, is_date, is_text
from annstudio.core.text import msg
from annstudio.data.reading import parse_date, parse_number
from annstudio.data.reading.pieces import each


def with_cell(table: Table, name: str, row: int, text: str) -> Table:
    """The table with one cell as typed. Empty text makes it blank."""
    if not 0 <= row < table.rows:
        raise DataError(msg("The table has no row {row}. They count from 0 to {last}.", row=row, last=table.rows - 1))
    return _with_cells(table, table.require(name), row, [text])


def with_pasted(table: Table, name: str, row: int, text: str) -> Table:
    """The table with cells from a spreadsheet laid over it, from this column and row on."""
    lines = [line or [""] for line in csv.reader(io.StringIO(text, newline=None), delimiter="\t")]
    names = list(table)[list(table).index(table.require(name)) :]
    if row + len(lines) > table.rows or any(len(line) > len(names) or len(line) != len(lines[0]) for line in lines):
        raise DataError(msg("The copied cells do not fit here. To open them as a new table, use the Edit menu."))
    for title, cells in zip(names, zip(*lines, strict=True), strict=False):
        table = _with_cells(table, title, row, cells)
    return table


def _with_cells(table: Table, name: str, first: int, cells: Sequence[str]) -> Table:
    column, rows = table[name], slice(first, first + len(cells))
    values = np.array(each(partial(_value, column, name), cells), dtype=object if is_text(column) else None)
    column = column.astype(np.promote_types(column.dtype, values.dtype))
    column[rows] = values
    still_blank = blanks(column)
    still_blank[rows] = False
    marks = {mark: own[still_blank[own]] for mark, own in table.blanked.get(name, {}).items()}
    return _revised(table, {**table, name: column}, {**table.blanked, name: marks})


def _value(column: Array, name: str, text: str) -> object:
    if is_text(column):
        return text.strip()
    if (value := parse_date(text) if is_date(column) else parse_number(text)) is not None:
        return value
    if is_date(column):
        raise DataError(msg("“{name}” holds dates, and “{text}” is none. Type it as 2026-01-31.", name=name, text=text))
    raise DataError(msg("“{name}” holds numbers, and “{text}” is none. Type it as 1234.5.", name=name, text=text))


def without_rows(table: Table, rows: Indices) -> Table:
    kept = np.ones(table.rows, bool)
    kept[rows] = False
    if not kept.any():
        raise DataError(msg("That would leave no rows."))
    return table.take(np.flatnonzero(kept))


def without_columns(table: Table, names: Collection[str]) -> Table:
    dropped = {table.require(name) for name in names}
    if len(dropped) == len(table):
        raise DataError(msg("That would leave no columns."))
    blanked = {name: marks for name, marks in table.blanked.items() if name not in dropped}
    return _revised(table, {name: column for name, column in table.items() if name not in dropped}, blanked)


def identity(column: Array) -> Hashable:
    """Equal for columns that are the very same cells in memory, as those that a change has left alone are."""
    return column.__array_interface__["data"][0], column.shape, column.strides, column.dtype


def _revised(table: Table, columns: Mapping[str, Array], blanked: Mapping[str, Mapping[str, Indices]]) -> Table:
    return Table(columns, name=table.name, messages=table.messages, blanked=blanked)
