"""Opens a file or pasted text as a grid. The format is told from the content, since names often mislead."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO

from annstudio.core.errors import DataError, FileError
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.reading.grid import Grid, Row
from annstudio.data.reading.limits import MOST_SHEET_CELLS, require_size
from annstudio.data.reading.matlab import MATLAB_START, matlab_grid
from annstudio.data.reading.notes import Notes
from annstudio.data.reading.options import ReadOptions
from annstudio.data.reading.text import file_grid, pasted_grid
from annstudio.data.reading.workbook import OLD_EXCEL_START, ZIP_START, workbook_grid

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".prn", ".xlsx", ".xlsm", ".xls", ".ods", ".mat")


@contextmanager
def opened(source: Path | str, options: ReadOptions, notes: Notes, preview: bool) -> Iterator[Grid]:
    if isinstance(source, str):
        yield _turned(pasted_grid(source, options, notes), options, notes)
        return
    try:
        if "\0" in str(source) or not source.exists():
            raise FileError(msg("There is no file “{path}”. Check its name and folder.", path=str(source)))
        if not source.is_file():
            raise FileError(msg("“{path}” is not a file. Choose a file that holds a table.", path=str(source)))
        with source.open("rb") as file:
            yield _grid(file, source, options, notes, preview)
    except OSError as error:
        raise FileError(
            msg(
                "“{path}” cannot be read ({reason}). If another program has it open, close it there.",
                path=str(source),
                reason=error.strerror or str(error),
            )
        ) from error
    except UnicodeError as error:
        raise DataError(
            msg(
                "“{name}” is not all in the encoding {encoding}. Choose another, as in encoding=gb18030.",
                name=source.name,
                encoding=notes.guesses.get("encoding", ""),
            )
        ) from error


def _grid(file: BinaryIO, path: Path, options: ReadOptions, notes: Notes, preview: bool) -> Grid:
    start = file.read(128)
    file.seek(0)
    if not start:
        raise DataError(msg("“{name}” is empty. Save or export it again.", name=path.name))
    if start.startswith((ZIP_START, OLD_EXCEL_START)):
        return _turned(workbook_grid(file, path.name, options.sheet, notes), options, notes)
    named_so = path.suffix.lower() == ".mat" and (0 in start[:4] or start.startswith(MATLAB_START[:4]))
    if named_so or (start.startswith(MATLAB_START) and b"MAT-file" in start):
        return matlab_grid(file, path.name, options, notes)
    return _turned(file_grid(file, options, notes, preview), options, notes)


def _turned(grid: Grid, options: ReadOptions, notes: Notes) -> Grid:
    """The grid with rows and columns swapped, if that is asked for."""
    if not options.transpose:
        return grid
    rows: list[Row] = []
    width = 0
    while batch := grid.rows():
        checkpoint(msg("Reading the rows"), grid.done)
        rows += [row for row in batch if not row.is_empty]
        width = max(width, *(len(row.cells) for row in batch))
        require_size(width, len(rows), MOST_SHEET_CELLS)
    # A title would become a column that holds nothing but its name.
    while len(rows) > 1 and width > 2 and len(rows[0].filled) == 1 and not rows[0].has_values:
        title = rows.pop(0)
        notes.tell(msg("Skipped the title on line {lines}: {texts}.", lines=title.line, texts=f"“{title.quoted}”"))
    columns = zip_longest(*(row.cells for row in rows), fillvalue="")
    turned = Grid((Row(line, cells) for line, cells in enumerate(columns, 1)), width)
    turned.separator, turned.sheets = grid.separator, grid.sheets
    return turned
