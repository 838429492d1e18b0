"""Turns any mapping of names to columns (lists, arrays, a pandas DataFrame) into a Table."""

import datetime
import re
from collections.abc import Iterator
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.table import Table, cell_text, texts, uniquely_named
from annstudio.core.text import msg

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,14}|(?=\.\d))(\.\d*)?([eE][-+]?\d+)?", re.ASCII)
"""Without leading zeros or endless digits, which mark a code."""
_MOST_NUMBERED_LABELS = 20


def as_table(source: Any) -> Table:
    if isinstance(source, Table):
        return source
    if not hasattr(source, "items"):
        raise DataError(
            msg(
                "A table must map column names to columns, as a dict or a DataFrame does, but this is a {kind}. "
                "To open a file, use read_table.",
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
    if isinstance(cells, Iterator | np.ma.MaskedArray):
        cells = list(cells) if isinstance(cells, Iterator) else cells.tolist()
    # A plain list stays as objects, or numpy would turn [1, "a"] into text unseen.
    column = np.atleast_1d(np.asarray(cells, dtype=None if hasattr(cells, "dtype") else object))
    if column.ndim > 1 or column.dtype.kind in "cV":
        raise _not_a_column(name)
    if column.dtype.kind == "m":
        column = column / np.timedelta64(1, "s")
    elif column.dtype.kind not in "biufM":
        try:
            column = _from_objects(name, column.tolist())
        except OverflowError as error:
            raise DataError(msg("“{name}” holds a number too large to work with. Rescale it.", name=name)) from error
    if column.dtype.kind in "biuf":
        column = column.astype(np.float64)
        column[np.isinf(column)] = np.nan
    return column


def _from_objects(name: str, cells: list[Any]) -> Array:
    kinds = set(map(type, cells))
    if kinds <= {int, float, bool, type(None)}:
        return np.array(cells, dtype=float)
    if kinds == {str} and not _NUMBER.fullmatch(next(filter(None, map(str.strip, cells)), "0")):
        return np.array(list(map(str.strip, cells)), object)
    if any(issubclass(kind, list | tuple | dict | set | np.ndarray | complex) for kind in kinds):
        raise _not_a_column(name)
    cells = [cell.strip() or None if isinstance(cell, str) else _plain(cell) for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {float, bool}:
        return np.array(cells, dtype=float)
    if all(issubclass(kind, datetime.date | np.datetime64) for kind in kinds):
        return np.array(cells, "M8[ms]")
    words = [cell for cell in dict.fromkeys(cells) if cell is not None and not isinstance(cell, float)]
    odd = next((word for word in words if not (isinstance(word, str) and _NUMBER.fullmatch(word))), None)
    # Numbers that came as text, as from csv.reader, are numbers. A few whole ones are labels, as their quotes say.
    if odd is None and (float in kinds or len(words) > _MOST_NUMBERED_LABELS or "." in "".join(words)):
        return np.array([np.nan if cell is None else float(cell) for cell in cells])
    if float in kinds and 2 * sum(isinstance(cell, float) for cell in cells) > len(cells) - cells.count(None):
        raise DataError(
            msg(
                "“{name}” holds numbers, but row {row} has “{text}”. Give a number there, or None for a blank.",
                name=name,
                row=cells.index(odd) + 1,
                text=str(odd),
            )
        )
    return texts("" if cell is None else cell_text(cell) if isinstance(cell, float) else cell for cell in cells)


def _plain(cell: Any) -> Any:
    """None for a blank, a float for any number, seconds for a duration, and UTC for a time with a zone."""
    # pandas' NA is neither equal nor unequal to itself, so anything but a plain "equal" means blank.
    if cell is None or str(cell == cell) != "True":
        return None
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return float(np.timedelta64(cell) / np.timedelta64(1, "s"))
    if isinstance(cell, Real | Decimal):
        return float(cell)
    if isinstance(cell, datetime.datetime) and cell.tzinfo:
        return cell.astimezone(datetime.UTC).replace(tzinfo=None)
    return cell.decode(errors="replace").strip() if isinstance(cell, bytes) else cell


def _not_a_column(name: str) -> DataError:
    return DataError(msg("“{name}” must be a single column of numbers, dates or text.", name=name))
