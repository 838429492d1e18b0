"""Tables as CSV that opens correctly in Excel."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, is_date, is_number
from annstudio.core.text import msg
from annstudio.files.writing import PathName, replacing

_CELLS_AT_ONCE = 100_000
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def save_csv(table: Table, path: PathName) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page and garbles Chinese.
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
        write_csv(table, text)
        text.detach()


def write_csv(table: Table, file: TextIO, line_end: str = "\r\n") -> None:
    file.write(",".join(map(_quoted, table)) + line_end)
    columns = list(table.values())
    numeric = [at for at, column in enumerate(columns) if is_number(column)]
    units = {at: _coarsest_unit(column) for at, column in enumerate(columns) if is_date(column)}
    spell = _many_numbers if table.rows * len(numeric) > 2 * _CELLS_AT_ONCE else _numbers
    size = max(50, _CELLS_AT_ONCE // max(len(table), 1))
    for first in range(0, table.rows, size):
        checkpoint(msg("Writing…"), first / table.rows)
        block = [column[first : first + size] for column in columns]
        cells = np.empty((len(block), len(block[0])), object)
        if numeric:
            values = np.array([block[at] for at in numeric], float)
            cells[numeric] = np.where(np.isnan(values), "", spell(values.ravel()).reshape(values.shape))
        for at, column in enumerate(block):
            if not is_number(column):
                cells[at] = _dates(column, units[at]) if at in units else _texts(column)
        # A lone blank cell is quoted, or its row would be lost as an empty line.
        file.write("".join((",".join(row) or '""') + line_end for row in cells.T.tolist()))


def tab_separated(rows: Iterable[Sequence[str]]) -> str:
    """Cells for the clipboard, as spreadsheets paste them."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula; a leading apostrophe keeps it text."""
    return f"'{cell}" if len(cell) > 1 and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _quoted(cell: str) -> str:
    """Semicolons and tabs are quoted too: where they separate cells, a formula could hide behind one."""
    cell = as_text(cell)
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def _texts(column: Array) -> list[str]:
    cells = column.tolist()
    spelt = {cell: _quoted(cell) for cell in set(cells)}
    return [spelt[cell] for cell in cells]


def _numbers(values: Array) -> Array:
    return np.array([repr(value).removesuffix(".0") for value in values.tolist()], object)


def _many_numbers(values: Array) -> Array:
    """The same shortest digits several times faster, which on a long table repays the import."""
    import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]

    numbers = pa.Array.from_buffers(pa.float64(), len(values), [None, pa.py_buffer(values)])
    return np.array(numbers.cast(pa.string()).to_pylist(), object)


def _coarsest_unit(dates: Array) -> str:
    """One layout for the whole column, with no more of the time of day than it needs."""
    known = dates[~np.isnat(dates)]
    return next((unit for unit in ("D", "m", "s") if np.all(known == known.astype(f"M8[{unit}]"))), "ms")


def _dates(dates: Array, unit: str) -> list[str]:
    spelt = np.datetime_as_string(dates.astype(f"M8[{unit}]")).tolist()
    return ["" if date == "NaT" else date.replace("T", " ") for date in spelt]
