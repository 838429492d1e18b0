"""What the commands have in common: reading a table, and printing."""

import argparse
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from annstudio.core.errors import SettingError
from annstudio.core.table import Table
from annstudio.core.text import Text, msg
from annstudio.data.reading import read_table
from annstudio.files.csv_file import save_csv, write_csv

_MOST_LAID_OUT = 500
"""Longer tables are only aligned: wrapping ten thousand rows takes seconds."""


def declare_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a table: CSV, text, a workbook or a .mat file")
    declare_reading(parser)


def declare_reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--read",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="override a guess about the file, such as sheet=2",
    )


def read_data(arguments: argparse.Namespace) -> Table:
    return read_table(arguments.data, **assignments(arguments.read))


def assignments(items: Iterable[str]) -> dict[str, str]:
    pairs = {}
    for item in items:
        name, equals, value = item.partition("=")
        if not equals:
            raise SettingError(msg("“{text}” needs the form NAME=VALUE.", text=item))
        pairs[name.strip()] = value
    return pairs


def tell(notes: Iterable[Text]) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr)


def write_table(table: Table, path: str | None) -> None:
    if path:
        save_csv(table, path)
    else:
        write_csv(table, sys.stdout, line_end="\n")


def print_json(content: Mapping[str, Any]) -> None:
    print(json.dumps(_plain(content), indent=2, ensure_ascii=False))


def print_table(headers: Sequence[Text], rows: Iterable[Sequence[Text]]) -> None:
    from rich import box, cells, console, table, text

    if len(rows := list(rows)) > _MOST_LAID_OUT:
        lines = [[str(cell) for cell in row] for row in (headers, *rows)]
        widths = [max(map(cells.cell_len, column)) for column in zip(*lines, strict=True)]
        print(*("   ".join(map(cells.set_cell_size, line, widths)).rstrip() for line in lines), sep="\n")
        return

    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        grid.add_column(text.Text(str(header)), overflow="fold")
    for row in rows:
        grid.add_row(*(text.Text(str(cell)) for cell in row))
    console.Console(width=None if sys.stdout.isatty() else 160).print(grid)


def _plain(value: Any) -> Any:
    """JSON has no NaN, so an undefined score becomes null."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
