"""Rows from a sheet of an xlsx, xls or ods workbook."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import islice
from typing import Any, BinaryIO

from annstudio.core.errors import AnnError, DataError, way_out
from annstudio.core.progress import checkpoint
from annstudio.core.table import folded
from annstudio.core.text import msg
from annstudio.data.reading.cells import VALUES, Cell
from annstudio.data.reading.grid import Grid, Row, unreadable
from annstudio.data.reading.limits import MOST_SHEET_CELLS, require_size
from annstudio.data.reading.notes import Notes
from annstudio.data.reading.workbook_size import require_bounded

ZIP_START = b"PK\x03\x04"
OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"


def workbook_grid(file: BinaryIO, name: str, wanted: str | None, notes: Notes) -> Grid:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _refusing_damage(name):
        if file.read(4) == ZIP_START:
            require_bounded(file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in listed]
        if wanted is None:
            visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
            sheet = _first_table(book, visible or names, notes)
        else:
            sheet = _loaded(book, _named(wanted, names))
    notes.guesses["sheet"] = sheet.name
    grid = Grid(_rows(sheet), sheet.height)
    grid.sheets = tuple(names)
    return grid


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    from python_calamine import PasswordError

    try:
        yield
    except AnnError:
        raise
    except PasswordError as error:
        raise DataError(msg("“{name}” is locked with a password. Save a copy without one.", name=name)) from error
    except BaseException as error:
        # A panic in the library's Rust code is no Exception, and has no class to import.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise unreadable(name, error) from error
        raise


def _named(wanted: str, names: list[str]) -> str:
    if matches := [name for name in names if name == wanted] or [x for x in names if folded(x) == folded(wanted)]:
        return matches[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise DataError(msg("There is no sheet “{name}”. {hint}", name=wanted, hint=way_out(wanted, names)))


def _loaded(book: Any, name: str) -> Any:
    from python_calamine import MergedCellsNotSupported

    checkpoint(msg("Opening the sheet “{name}”", name=name))
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    require_size(sheet.height, sheet.width, MOST_SHEET_CELLS)
    return sheet


def _first_table(book: Any, names: list[str], notes: Notes) -> Any:
    """The first sheet with rows of numbers, or else the fullest: a cover or a page of notes often comes first."""
    best, best_rank, filled, tables = None, (False, 0), [], 0
    for name in names:
        sheet = _loaded(book, name)
        head = list(islice((row for row in _rows(sheet) if not row.is_empty), 20 if sheet.width > 200 else 100))
        with_values = sum(any(kind in VALUES for kind in row.kinds[:200]) for row in head)
        is_table = with_values >= 2 and 2 * with_values >= len(head)
        tables += is_table
        filled += [name] * bool(head)
        rank = (is_table, 0 if is_table else sum(len(row.filled) for row in head))
        if rank > best_rank:
            best, best_rank = sheet, rank
    if best is None:
        raise DataError(msg("The workbook is empty."))
    if others := [name for name in filled if name != best.name]:
        say = notes.tell if tables == 1 else notes.doubt
        say(
            msg(
                "Read the sheet “{name}”, and not {others}. You can choose another sheet.",
                name=best.name,
                others=others,
            )
        )
    return best


def _rows(sheet: Any) -> Iterator[Row]:
    if sheet.start is None:
        return
    left = sheet.start[1]
    # A label merged down a column holds for each of its rows.
    merged_down: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, right) in _merges(sheet):
        if column == right and 0 <= column - left < sheet.width:
            merged_down.setdefault(top, []).append((column - left, bottom))
    carried: list[tuple[int, int, Cell]] = []
    for index, values in enumerate(sheet.iter_rows(preserve_errors=True)):
        cells = [value if type(value) in (float, str) else _cell(value) for value in values]
        carried = [merge for merge in carried if merge[1] >= index]
        for place, _, cell in carried:
            cells[place] = cell
        carried += [(place, bottom, cells[place]) for place, bottom in merged_down.get(index, ())]
        yield Row(index + 1, cells)


def _merges(sheet: Any) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    from python_calamine import CalamineError

    try:
        return sheet.merged_cell_ranges or []
    except CalamineError:  # ods has none to give
        return []


def _cell(value: Any) -> Cell:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int):
        return float(value)
    return str(value) if isinstance(value, date | time | timedelta) else str(value.value)
