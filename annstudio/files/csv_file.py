"""Tables as CSV that opens correctly in Excel."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TextIO

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, is_date, is_number
from annstudio.core.text import msg
from annstudio.files.writing import PathName, replacing

_CELLS_AT_ONCE = 100_000
_MANY_NUMBERS = 200_000
_NEEDS_CARE = re.compile(r"\0[-=+@\s]")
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
    units = {at: _coarsest_unit(column) for at, column in enumerate(columns) if is_date(column)}
    spell = _many_numbers if table.rows * sum(map(is_number, columns)) > _MANY_NUMBERS else _numbers
    size = max(50, _CELLS_AT_ONCE // max(len(table), 1))
    for first in range(0, table.rows, size):
        checkpoint(msg("Writing…"), first / table.rows)
        block, spelt = [column[first : first + size] for column in columns], []
        for numeric, places in groupby(range(len(block)), lambda at: is_number(columns[at])):
            if numeric:
                spelt.append(spell(np.array([block[at] for at in places], float).T))
            else:
                spelt += [_dates(block[at], units[at]) if at in units else _texts(block[at]) for at in places]
        # A lone blank cell is quoted, or its row would be lost as an empty line.
        file.write(line_end.join([line or '""' for line in map(",".join, zip(*spelt, strict=True))]) + line_end)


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
    joined = "\0".join(["", *cells])
    if not (_NEEDS_QUOTES.search(joined) or _NEEDS_CARE.search(joined)):
        return cells
    spelt = {cell: _quoted(cell) for cell in set(cells)}
    return list(map(spelt.__getitem__, cells))


def _numbers(rows: Array) -> list[str]:
    """Each row's numbers, with commas between them."""
    return [",".join([repr(value).removesuffix(".0") for value in row]).replace("nan", "") for row in rows.tolist()]


def _many_numbers(rows: Array) -> list[str]:
    """The same shortest digits several times faster, which on a long table repays the import."""
    import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
    from pyarrow import compute

    # From buffers, since the usual way spends half a second on importing pandas wherever that is installed.
    numbers = pa.Array.from_buffers(pa.float64(), rows.size, [None, pa.py_buffer(rows.ravel())])
    firsts = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    cells = [numbers.cast(pa.string())]
    lists = pa.Array.from_buffers(pa.list_(pa.string()), len(rows), [None, pa.py_buffer(firsts)], children=cells)
    [comma] = pa.Array.from_buffers(
        pa.string(), 1, [None, pa.py_buffer(np.arange(2, dtype=np.int32)), pa.py_buffer(b",")]
    )
    return [line.replace("nan", "") for line in compute.binary_join(lists, comma).to_pylist()]


def _coarsest_unit(dates: Array) -> str:
    """One layout for the whole column, with no more of the time of day than it needs."""
    known = dates[~np.isnat(dates)]
    return next((unit for unit in ("D", "m", "s", "ms") if np.all(known == known.astype(f"M8[{unit}]"))), "us")


def _dates(dates: Array, unit: str) -> list[str]:
    spelt = np.datetime_as_string(dates.astype(f"M8[{unit}]")).tolist()
    return "\n".join(spelt).replace("NaT", "").replace("T", " ").split("\n")
