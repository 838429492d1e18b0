"""Tables as CSV that opens correctly in Excel."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TextIO

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, cell_text, is_number, is_text
from annstudio.core.text import msg
from annstudio.files.writing import PathName, replacing

_CELLS_AT_ONCE = 50_000


def save_csv(table: Table, path: PathName) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page and garbles Chinese.
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")
        write_csv(table, text)
        text.detach()


def write_csv(table: Table, file: TextIO, line_end: str = "\r\n") -> None:
    writer = csv.writer(file, lineterminator=line_end)
    writer.writerow(map(as_text, table))
    size = max(1, _CELLS_AT_ONCE // max(len(table), 1))
    for first in range(0, table.rows, size):
        checkpoint(msg("Writing…"), first / table.rows)
        writer.writerows(zip(*(_cells(column[first : first + size]) for column in table.values()), strict=True))


def tab_separated(rows: Iterable[Sequence[str]]) -> str:
    """Cells for the clipboard, as spreadsheets paste them."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula; a leading apostrophe keeps it text."""
    return f"'{cell}" if len(cell) > 1 and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _cells(column: Array) -> list[str]:
    if is_text(column):
        return [as_text(cell) for cell in column.tolist()]
    if not is_number(column):
        return [cell_text(cell) for cell in column]
    cells = [repr(cell).removesuffix(".0") for cell in column.tolist()]
    for row in np.flatnonzero(np.isnan(column)):
        cells[row] = ""
    return cells
