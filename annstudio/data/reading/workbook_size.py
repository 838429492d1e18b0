"""Measures the sheets of a zipped workbook without loading them, to refuse those that are too large."""

import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.reading.limits import MOST_SHEET_CELLS, require_size, require_unpacked_size

_LONGEST_ADDRESS = 17
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^>]*)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")


def require_bounded(file: BinaryIO) -> None:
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
