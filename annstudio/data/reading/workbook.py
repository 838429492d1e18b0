"""Rows from a sheet of an xlsx, xls or ods workbook."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import islice
from typing import Any, BinaryIO

import numpy as np

from annstudio.core.errors import AnnError, DataError, way_out
from annstudio.core.progress import checkpoint
from annstudio.core.table import folded
from annstudio.core.text import msg
from annstudio.data.reading.cells import VALUES, Cell
from annstudio.data.reading.grid import Grid, Row, unreadable
from annstudio.data.reading.limits import MOST_SHEET_CELLS, require_size, require_unpacked_size
from annstudio.data.reading.notes import Notes

ZIP_START = b"PK\x03\x04"
OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
_LONGEST_ADDRESS = 17
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^>]*)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")


def workbook_grid(file: BinaryIO, name: str, wanted: str | None, notes: Notes) -> Grid:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _refusing_damage(name):
        if file.read(4) == ZIP_START:
            _require_bounded(file)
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


def _require_bounded(file: BinaryIO) -> None:
    """The library lays a sheet out as one rectangle, so a single far cell could take all the memory."""
    with zipfile.ZipFile(file) as archive:
        require_unpacked_size(total := sum(entry.file_size for entry in archive.infolist()))
        if "xl/workbook.bin" in archive.namelist():
            raise DataError(msg("Binary workbooks (xlsb) are not read. Save it as xlsx."))
        done = 0

        def pieces(entry: zipfile.ZipInfo) -> Iterator[bytes]:
            """Each ends between two tags."""
            nonlocal done
            rest = b""
            with archive.open(entry) as part:
                while piece := part.read(1 << 19):
                    done += len(piece)
                    checkpoint(msg("Opening the workbook"), done / total)
                    whole, end, rest = (rest[-4096:] + piece).rpartition(b">")
                    yield whole + end

        for entry in archive.infolist():
            extents = _ods_extents if entry.filename == "content.xml" else _xlsx_extents
            for rows, columns in extents(pieces(entry)):
                require_size(rows, columns, MOST_SHEET_CELLS)


def _xlsx_extents(pieces: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    rows = columns = 0
    for piece in pieces:
        own_rows, own_columns = _farthest_filled(piece)
        rows, columns = max(rows, own_rows), max(columns, own_columns)
        yield rows, columns


def _farthest_filled(piece: bytes) -> tuple[int, int]:
    """Among tags such as <c r="AB12">, unless they are closed at once. A pattern would take longer than the reading."""
    raw = np.frombuffer(piece + bytes(_LONGEST_ADDRESS + 2), np.uint8)
    signs, ends = np.flatnonzero(raw == ord("=")), np.flatnonzero(raw == ord(">"))
    signs = signs[(raw[signs - 1] == ord("r")) & (raw[signs - 2] == ord(" "))]
    at = signs[raw[ends[np.searchsorted(ends, signs)] - 1] != ord("/")] + 2
    numbers = []
    for first, last, base, zero in (("A", "Z", 26, "@"), ("0", "9", 10, "0")):
        number = np.zeros(len(at))
        for _ in range(_LONGEST_ADDRESS):
            if not (inside := ((sign := raw[at]) >= ord(first)) & (sign <= ord(last))).any():
                break
            number = np.where(inside, base * number + sign - ord(zero), number)
            at += inside
        numbers.append(number)
    columns, rows = numbers
    cells = (columns > 0) & (rows > 0) & ((raw[at] == ord('"')) | (raw[at] == ord("'")))
    return int(rows[cells].max(initial=0)), int(columns[cells].max(initial=0))


def _ods_extents(pieces: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    """Rows and cells are stored once with a count, and all the sheets are laid out together."""
    earlier = rows = columns = row = column = 0
    for piece in pieces:
        for tag, attributes in _ODS_TAG.findall(piece):
            repeats = int(count[1]) if (count := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"-row":
                row, column = row + repeats, 0
            elif tag == b"-cell":
                column += repeats
                if b"value" in attributes or b"formula" in attributes:
                    rows, columns = earlier + row, max(columns, column)
            else:
                earlier, row = rows, 0
        yield rows, columns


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
