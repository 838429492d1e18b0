"""Changing a table. Each change gives a new table that shares the untouched columns, so undoing is free."""

from collections.abc import Collection, Mapping

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError
from annstudio.core.table import Table, blanks, is_date, is_text
from annstudio.core.text import msg
from annstudio.data.reading import parse_date, parse_number


def with_cell(table: Table, name: str, row: int, text: str) -> Table:
    """The table with one cell as typed. Empty text makes it blank."""
    name = table.require(name)
    column = table[name]
    value: object = text.strip()
    if is_date(column):
        if (value := parse_date(text)) is None:
            raise DataError(
                msg("“{name}” holds dates, and “{text}” is none. Type it as 2026-01-31.", name=name, text=text)
            )
        column = column.astype(np.promote_types(column.dtype, np.asarray(value).dtype))
    elif not is_text(column) and (value := parse_number(text)) is None:
        raise DataError(msg("“{name}” holds numbers, and “{text}” is none. Type it as 1234.5.", name=name, text=text))
    column = column.copy()
    column[row] = value
    still_blank = blanks(column)
    still_blank[row] = False
    marks = {mark: rows[still_blank[rows]] for mark, rows in table.blanked.get(name, {}).items()}
    return _revised(table, {**table, name: column}, {**table.blanked, name: marks})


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


def _revised(table: Table, columns: Mapping[str, Array], blanked: Mapping[str, Mapping[str, Indices]]) -> Table:
    return Table(columns, name=table.name, messages=table.messages, blanked=blanked)
