"""The steps of one reading, in order: open, lay out, gather, convert."""

import dataclasses
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError, SettingError
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, is_number, is_text, uniquely_named
from annstudio.core.text import msg
from annstudio.data.reading.cells import Kind, is_mark, plain_number
from annstudio.data.reading.columns import Column
from annstudio.data.reading.conventions import decimal_shown_by, settle_decimal
from annstudio.data.reading.gather import Gatherer
from annstudio.data.reading.grid import Grid, Plan, Row
from annstudio.data.reading.layout import Layout, find_layout
from annstudio.data.reading.limits import require_size
from annstudio.data.reading.notes import Notes
from annstudio.data.reading.options import LAST_LINE, ReadOptions
from annstudio.data.reading.sources import opened
from annstudio.data.reading.values import Converter

_RAW_LINES = 100
_HEAD_ROWS = 1000
_HEAD_CELLS = 40_000
_FEWEST_HEAD_ROWS = 8


@dataclass(frozen=True)
class Reading:
    table: Table
    guessed: ReadOptions
    """The options as given, with the reader's choice wherever they left one."""
    sheets: tuple[str, ...]
    """The sheets of a workbook, or the variables of a MATLAB file."""
    raw: list[list[str]]
    """The first lines, cut into cells: raw[0] is line 1, and all are equally long."""
    doubtful: bool
    """Something could well be meant another way, so the user should look."""


class _PlanBroken(Exception):
    """Columns that began as numbers turned out to be labels, whose spelling was not kept."""

    def __init__(self, names: set[str]) -> None:
        self.names = names


def read(source: Path | str, options: ReadOptions, preview: bool = False) -> Reading:
    """Reads a file, or text that was pasted. A preview reads only the first rows."""
    unplanned: set[str] = set()
    while True:
        try:
            return _read(source, options, preview, unplanned)
        except _PlanBroken as broken:
            unplanned |= broken.names


def first_lines(source: Path | str, options: ReadOptions) -> tuple[list[list[str]], tuple[str, ...]]:
    """A Reading's `raw` and `sheets`, which can be had even where no table can."""
    with opened(source, options, Notes(), True) as grid:
        return _raw(_head(grid, options)[0]), grid.sheets


def _read(source: Path | str, options: ReadOptions, preview: bool, unplanned: set[str]) -> Reading:
    notes = Notes()
    pasted = isinstance(source, str)
    with opened(source, options, notes, preview) as grid:
        head, ended = _head(grid, options)
        if not (filled := [row for row in head if not row.is_empty]):
            raise DataError(msg("There is nothing but empty lines to read."))
        layout = find_layout(filled, options, grid.separator, pasted, notes)
        if not preview and all(last == LAST_LINE for _, last in options.stretches()):
            require_size(grid.expected_rows(), len(layout.names))
        body = [row for row in filled if row.line >= layout.first_line]
        # Copied cells were chosen one by one, but the bars of a typed table also stand at its edges.
        keeps_margins = pasted and grid.separator != "|"
        names = _distinct_names(layout, 0 if keeps_margins else min(row.filled[0] for row in body))
        forced = _forced_kinds(names, options)
        kept_as_words = unplanned | {name for name, kind in forced.items() if kind is not Kind.NUMBER}
        plan, proven = _plan(names, body, grid, options, set(names) if ended or preview else kept_as_words)
        gatherer = Gatherer(grid, layout, plan, options, notes)
        lines = gatherer.gather(head, ended, preview)
    columns = [Column.of(name, pile, lines, options) for name, pile in zip(names, gatherer.piles, strict=True)]
    columns = _without_margins(columns, layout, keep_all=keeps_margins)
    kinds = {column.name: forced.get(column.name) or column.likely_kind() for column in columns}
    numeric = [column for column in columns if kinds[column.name] is Kind.NUMBER]
    planned = {name for name, is_planned in zip(names, plan.numeric, strict=True) if is_planned}
    partial = preview and not ended
    decimal = plan.decimal
    if not proven and not any(_has_fractions(column.numbers) for column in numeric if column.name in planned):
        decimal = settle_decimal(numeric, grid.separator, partial, notes)
    _tell_decimal(decimal, numeric, options, notes)
    converter = Converter(decimal or "point", partial, notes)
    arrays = converter.convert(columns, kinds, set(forced))
    if broken := {name for name in planned & arrays.keys() if is_text(arrays[name])}:
        raise _PlanBroken(broken)
    for title in (title for title, cells in arrays.items() if options.missing and is_number(cells)):
        # Only the marks are kept for numbers, not their rows: a model has to know them, but never restores them.
        converter.blanked[title] = {
            **dict.fromkeys(options.missing, np.empty(0, np.intp)),
            **converter.blanked.get(title, {}),
        }
    name = "" if isinstance(source, str) else source.name
    table = Table(arrays, name=name, messages=notes.messages, blanked=converter.blanked)
    guesses = {option: value for option, value in notes.guesses.items() if getattr(options, option) is None}
    return Reading(table, dataclasses.replace(options, **guesses), grid.sheets, _raw(head), notes.doubtful)


def _head(grid: Grid, options: ReadOptions) -> tuple[list[Row], bool]:
    """The first rows of the file and of the chosen lines, and whether those are all."""
    start = max(options.header or 1, min((first for first, _ in options.stretches()), default=1))
    head: list[Row] = []
    before: deque[Row] = deque(maxlen=_FEWEST_HEAD_ROWS)
    rows = cells = 0
    while rows < _FEWEST_HEAD_ROWS or (rows < _HEAD_ROWS and cells < _HEAD_CELLS):
        checkpoint(msg("Reading the rows"), grid.done)
        if not (batch := grid.rows()):
            return head + list(before), True
        for row in batch:
            if row.line > _RAW_LINES and row.line != options.header and (row.line < start or row.is_empty):
                before += [] if row.is_empty else [row]
                continue
            require_size(0, len(row.cells))
            head += [*before, row]
            before.clear()
            if row.line >= start and not row.is_empty:
                rows, cells = rows + 1, cells + len(row.cells)
        if batch[-1].line >= max(options.last_line, _RAW_LINES):
            return head, True
    return head, False


def _distinct_names(layout: Layout, margin: int) -> list[str]:
    """One for every place. Unnamed columns are counted from the first after the empty ones of the margin."""
    wanted = [name or f"column {place - margin + 1}" for place, name in enumerate(layout.names)]
    return list(uniquely_named((name, None) for name in wanted))


def _forced_kinds(names: list[str], options: ReadOptions) -> dict[str, Kind]:
    known = Table({name: np.empty(0) for name in names})
    forced: dict[str, Kind] = {}
    for kind, listed in ((Kind.NUMBER, options.numbers), (Kind.TEXT, options.text), (Kind.DATE, options.dates)):
        for name in map(known.require, listed):
            if forced.setdefault(name, kind) is not kind:
                raise SettingError(msg("“{column}” is given two types. Choose one.", column=name))
    return forced


def _plan(
    names: list[str], body: list[Row], grid: Grid, options: ReadOptions, kept_as_words: set[str]
) -> tuple[Plan, bool]:
    """The plan for a long text, and whether its decimal mark is certain."""
    if grid.separator is None or kept_as_words.issuperset(names):
        return Plan([False] * len(names), options.decimal), options.decimal is not None
    rows = [row for row in body if len(row.cells) == len(names)][:200]
    columns = list(zip(*(row.texts for row in rows), strict=True)) or [()] * len(names)
    numbers = (text for row in rows for text, kind in zip(row.texts, row.kinds, strict=True) if kind is Kind.NUMBER)
    shown = options.decimal or decimal_shown_by(numbers, grid.separator)
    decimal = shown or ("point" if grid.separator == "," else None)
    numeric = []
    for name, texts in zip(names, columns, strict=True):
        filled = [text for text in texts if text and not is_mark(text)]
        plain = sum(plain_number(x, decimal) is not None and not (len(x) > 15 and x.isdigit()) for x in filled)
        numeric.append(name not in kept_as_words and plain > 0.9 * len(filled))
    return Plan(numeric, decimal), shown is not None


def _has_fractions(numbers: Array | None) -> bool:
    return numbers is not None and bool(np.any(numbers - np.floor(numbers) > 0))


def _without_margins(columns: list[Column], layout: Layout, keep_all: bool) -> list[Column]:
    """Drops columns with neither a name nor a cell. In a row without a header, such a gap is a blank value."""
    used = [at for at, column in enumerate(columns) if layout.names[at] or not column.is_empty]
    if layout.header is not None:
        return [columns[at] for at in used]
    return columns if keep_all or not used else columns[used[0] : used[-1] + 1]


def _tell_decimal(decimal: str | None, numeric: list[Column], options: ReadOptions, notes: Notes) -> None:
    notes.guesses["decimal"] = decimal
    if options.decimal is None and decimal == "comma":
        notes.tell(msg("Numbers were read with a decimal comma: 1,5 is one and a half."))
    elif options.decimal is None and decimal == "point":
        grouped = (word for column in numeric for word in column.words if "," in word and word[-1].isdigit())
        if word := next(grouped, None):
            notes.tell(msg("Commas in numbers such as “{text}” were taken for thousands marks.", text=word))


def _raw(head: list[Row]) -> list[list[str]]:
    texts = {row.line: row.texts for row in head if row.line <= _RAW_LINES}
    width = max(map(len, texts.values()), default=0)
    lines = [texts.get(line, []) for line in range(1, max(texts, default=0) + 1)]
    return [line + [""] * (width - len(line)) for line in lines]
