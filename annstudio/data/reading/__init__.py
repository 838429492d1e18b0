"""Reads tables from files and pasted cells, as people leave them.

Every format becomes a grid of cells. One layout step finds the table in it, and one cell parser gives the values.
"""

import math
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annstudio.core.table import Table
from annstudio.data.reading.cells import is_mark, number, tidy
from annstudio.data.reading.dates import in_seconds_if_whole, written_date
from annstudio.data.reading.options import ReadOptions
from annstudio.data.reading.reader import Reading, first_lines, read
from annstudio.data.reading.sources import SUFFIXES

__all__ = [
    "SUFFIXES",
    "ReadOptions",
    "Reading",
    "first_lines",
    "parse_date",
    "parse_number",
    "read",
    "read_pasted",
    "read_table",
]


def read_table(path: str | PathLike[str], **overrides: Any) -> Table:
    """The table in a file. `overrides` are the fields of ReadOptions."""
    return read(Path(path), ReadOptions().changed(overrides)).table


def read_pasted(text: str, /, **overrides: Any) -> Table:
    """The table in cells that were copied from a spreadsheet, or typed."""
    return read(text, ReadOptions().changed(overrides)).table


def parse_number(text: str) -> float | None:
    """One typed cell: NaN for a blank or a missing mark, None for no number. 1,234 could be two, so it is None."""
    text = tidy(text)
    if not text or is_mark(text):
        return math.nan
    point, comma = number(text, "point"), number(text, "comma")
    if point is None:
        return comma
    return None if comma not in (None, point) and ("," in text or "，" in text) else point


def parse_date(text: str) -> np.datetime64 | None:
    """One typed cell: NaT for a blank or a missing mark, None for no date or for one such as 01/02/2026."""
    text = tidy(text)
    if not text or is_mark(text):
        return np.datetime64("NaT", "s")
    meanings = set(written_date(text).values())
    return in_seconds_if_whole(np.array(list(meanings), "datetime64[us]"))[0] if len(meanings) == 1 else None
