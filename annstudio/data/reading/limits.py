"""The largest tables that are read."""

from annstudio.core.errors import TooLargeError
from annstudio.core.text import msg

MOST_ROWS = 10_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 200_000_000
MOST_SHEET_CELLS = 50_000_000
"""A sheet is held whole while it is read, at several times the size of its numbers."""
MOST_UNPACKED_BYTES = 2 * 10**9
LONGEST_LINE = 10_000_000


def require_size(rows: float, columns: int, most_cells: int = MOST_CELLS) -> None:
    if columns > MOST_COLUMNS:
        raise TooLargeError(
            msg(
                "The table has {n} columns, and the limit is {limit}. Save only the columns that you need.",
                n=columns,
                limit=MOST_COLUMNS,
            )
        )
    if rows > MOST_ROWS or rows * columns > most_cells:
        raise TooLargeError(
            msg(
                "The table has {rows} rows or more, of {columns} columns. The limits are {most_rows} rows and "
                "{most_cells} cells. Save a part of it as CSV, or read a part of a CSV file with rows=1-100000.",
                rows=int(rows),
                columns=columns,
                most_rows=MOST_ROWS,
                most_cells=most_cells,
            )
        )


def require_unpacked_size(size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise TooLargeError(
            msg(
                "The file would unpack to more than {limit} GB. Save the table alone, as CSV.",
                limit=MOST_UNPACKED_BYTES // 10**9,
            )
        )
