"""Turns any mapping of names to columns (lists, arrays, a pandas DataFrame) into a Table."""

import datetime
from numbers import Real
from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.table import Table, texts, uniquely_named
from annstudio.core.text import msg


def as_table(source: Any) -> Table:
    if isinstance(source, Table):
        return source
    if not hasattr(source, "items"):
        raise DataError(
            msg(
                "A table must map column names to columns, but this is a {kind}. To open a file, use read_table.",
                kind=type(source).__name__,
            )
        )
    columns = uniquely_named((str(name), _column(str(name), cells)) for name, cells in source.items())
    lengths = {len(column): name for name, column in columns.items()}
    if len(lengths) > 1:
        (rows, name), (other_rows, other) = list(lengths.items())[:2]
        raise DataError(
            msg(
                "Columns must be equally long, but “{name}” has {rows} rows and “{other}” has {other_rows}.",
                name=name,
                rows=rows,
                other=other,
                other_rows=other_rows,
            )
        )
    return Table(columns)


def _column(name: str, cells: Any) -> Array:
    # A plain list stays as objects, or numpy would turn [1, "a"] into text unseen.
    column = np.atleast_1d(np.asarray(cells, dtype=None if hasattr(cells, "dtype") else object))
    if column.ndim > 1:
        raise DataError(msg("“{name}” must be a single column of values.", name=name))
    if column.dtype.kind == "O":
        column = _from_objects(name, column.tolist())
    if column.dtype.kind in "biuf":
        column = column.astype(np.float64)
        column[np.isinf(column)] = np.nan
    elif column.dtype.kind not in "MO":
        column = texts(cell.strip() for cell in column.astype(str).tolist())
    return column


def _from_objects(name: str, cells: list[Any]) -> Array:
    if {type(cell) for cell in cells} <= {int, float, bool, type(None)}:
        return np.array(cells, dtype=float)
    cells = [None if _is_blank(cell) else cell for cell in cells]
    filled = [cell for cell in cells if cell is not None]
    others = [cell for cell in filled if not isinstance(cell, Real | np.bool_)]
    if not others:
        return np.array(cells, dtype=float)
    if all(isinstance(cell, datetime.date | np.datetime64) for cell in filled):
        return np.array([cell.replace(tzinfo=None) if hasattr(cell, "tzinfo") else cell for cell in cells], "M8[ms]")
    if 2 * len(others) < len(filled):
        raise DataError(
            msg(
                "“{name}” holds numbers, but row {row} has “{text}”. Give a number there, or None for a blank.",
                name=name,
                row=cells.index(others[0]) + 1,
                text=str(others[0]),
            )
        )
    return texts("" if cell is None else str(cell).strip() for cell in cells)


def _is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    # pandas' NA is neither equal nor unequal to itself, so anything but a plain "equal" means blank.
    return cell is None or str(cell == cell) != "True"
