"""Reads tables from files and pasted cells."""

import csv
import io
import math
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError, FileError
from annstudio.core.table import Table, texts, uniquely_named
from annstudio.core.text import msg
from annstudio.data.reading.options import ReadOptions

__all__ = ["SUFFIXES", "ReadOptions", "Reading", "parse_date", "parse_number", "read", "read_pasted", "read_table"]

SUFFIXES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Reading:
    table: Table
    guessed: ReadOptions
    sheets: tuple[str, ...]
    raw: list[list[str]]
    doubtful: bool


def parse_number(text: str) -> float | None:
    try:
        return math.nan if text.strip() in ("", "NA", "?") else float(text)
    except ValueError:
        return None


def parse_date(text: str) -> np.datetime64 | None:
    try:
        return np.datetime64(text, "s")
    except ValueError:
        return None


def read(source: Path | str, options: ReadOptions, preview: bool = False) -> Reading:
    try:
        text = source if isinstance(source, str) else source.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise FileError(msg("“{name}” cannot be read: {reason}", name=str(source), reason=str(error))) from error
    separator = max(",;\t", key=text.count)
    rows = [row for row in csv.reader(io.StringIO(text, newline=None), delimiter=separator) if row]
    if not rows:
        raise DataError(msg("There is no table to read."))
    headed = all(parse_number(cell) is None for cell in rows[0])
    names = [cell.strip() if headed else f"column {place}" for place, cell in enumerate(rows[0], 1)]
    columns: list[Array] = []
    blanked = []
    for cells in zip(*rows[headed:], strict=False):
        numbers = [parse_number(cell) for cell in cells]
        labels = texts(cell.strip() for cell in cells)
        blanked.append({"NA": np.flatnonzero(labels == "NA")} if None in numbers and "NA" in cells else {})
        columns.append(np.where(labels == "NA", "", labels) if None in numbers else np.array(numbers))
    table = Table(
        uniquely_named(zip(names, columns, strict=False)),
        name="" if isinstance(source, str) else source.name,
        blanked={name: marks for name, marks in zip(names, blanked, strict=False) if marks},
    )
    return Reading(table, options, (), rows[:100], False)


def read_table(path: str | PathLike[str], **overrides: Any) -> Table:
    return read(Path(path), ReadOptions().changed(overrides)).table


def read_pasted(text: str, **overrides: Any) -> Table:
    return read(text, ReadOptions().changed(overrides)).table
