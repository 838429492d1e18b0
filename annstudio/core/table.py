"""The table: named columns of equal length, each holding numbers, dates or text."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError, way_out
from annstudio.core.progress import checkpoint
from annstudio.core.text import Message, msg

T = TypeVar("T")

_PIECE = 50_000


class Table(Mapping[str, Array]):
    """A read-only mapping from column name to array.

    Numbers are float64 with NaN for a blank, dates are datetime64 with NaT, and text is an object array of str with "".
    """

    def __init__(
        self,
        columns: Mapping[str, Array],
        *,
        name: str = "",
        messages: Iterable[Message] = (),
        blanked: Mapping[str, Mapping[str, Indices]] | None = None,
    ) -> None:
        self._columns = {title: column.view() for title, column in columns.items()}
        for column in self._columns.values():
            column.flags.writeable = False
        self.name = name
        self.messages = tuple(messages)
        self.blanked = blanked or {}
        """Per column, each text that was read as a blank (such as NA) and the rows that held it."""
        self.rows = len(next(iter(self._columns.values()), ()))
        self._labels: dict[str, tuple[Indices, list[str]]] = {}

    # Mapping would compare arrays cell by cell; a table is an identity.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __getitem__(self, name: str) -> Array:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<Table of {self.rows} rows: {', '.join(self)}>"

    @property
    def notes(self) -> list[str]:
        """What was skipped or guessed in reading."""
        return [str(message) for message in self.messages]

    def take(self, rows: Indices | slice) -> "Table":
        blanked = {
            name: {
                mark: np.flatnonzero(np.isin(np.arange(self.rows)[rows], own)) if own.size else own
                for mark, own in marks.items()
            }
            for name, marks in self.blanked.items()
        }
        columns = {name: column[rows] for name, column in self.items()}
        return Table(columns, name=self.name, messages=self.messages, blanked=blanked)

    def find(self, name: str) -> str | None:
        """The column of this name: exactly, or else ignoring case and spaces."""
        if name in self._columns:
            return name
        matches = self._by_folded_name.get(folded(name), [])
        if len(matches) > 1:
            raise DataError(msg("“{name}” could mean any of {names}. Rename one of them.", name=name, names=matches))
        return matches[0] if matches else None

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        titles: dict[str, list[str]] = {}
        for title in self:
            titles.setdefault(folded(title), []).append(title)
        return titles

    def as_written(self, name: str) -> Array:
        """A column with the marks that were read as blanks, such as NA, put back."""
        if not any(rows.size for rows in self.blanked.get(name, {}).values()):
            return self[name]
        cells = texts(map(cell_text, self[name]))
        for mark, rows in self.blanked[name].items():
            cells[rows] = mark
        return cells

    def require(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise DataError(msg("The table has no column “{name}”. {hint}", name=name, hint=way_out(name, self)))
        return found

    def labels(self, name: str) -> tuple[Indices, list[str]]:
        """A column as categories: each row's position among the sorted labels (-1 for a blank), and the labels."""
        if name not in self._labels:
            self._labels[name] = _categories(self[name])
        return self._labels[name]


def is_number(column: Array) -> bool:
    return column.dtype.kind == "f"


def is_date(column: Array) -> bool:
    return column.dtype.kind == "M"


def is_text(column: Array) -> bool:
    return column.dtype.kind == "O"


def type_of(column: Array) -> str:
    return "number" if is_number(column) else "date" if is_date(column) else "text"


def blanks(column: Array) -> Array:
    return column == "" if is_text(column) else np.isnan(column)


def texts(items: Iterable[object]) -> Array:
    """A text column."""
    return np.array([str(item) for item in items], dtype=object)


def cell_text(cell: Any) -> str:
    """A cell in full, as the text that reads back to it."""
    if isinstance(cell, str):
        return cell
    if np.isnan(cell):
        return ""
    if isinstance(cell, np.datetime64):
        return str(np.datetime_as_string(cell, unit="auto")).replace("T", " ")
    return repr(float(cell) + 0.0).removesuffix(".0")


def folded(text: str) -> str:
    """What is left of a name or label when case, spaces and full-width letters are ignored."""
    return "".join(unicodedata.normalize("NFKC", text).split()).casefold()


def uniquely_named(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Where a name is taken, the later one gets " (2)", then " (3)"."""
    named: dict[str, T] = {}
    copies: dict[str, int] = {}
    for wanted, item in pairs:
        name = wanted
        while name in named:
            copies[wanted] = copies.get(wanted, 1) + 1
            name = f"{wanted} ({copies[wanted]})"
        named[name] = item
    return named


def _categories(column: Array) -> tuple[Indices, list[str]]:
    if not is_text(column):
        values, codes = np.unique(column, return_inverse=True)
        return np.where(np.isnan(column), -1, codes), [cell_text(value) for value in values[~np.isnan(values)]]
    pieces: list[Sequence[str]] = [column[first : first + _PIECE].tolist() for first in range(0, len(column), _PIECE)]
    keys: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for cells in pieces:
        checkpoint()
        for cell in dict.fromkeys(cells):
            if cell not in keys:
                keys[cell] = key = folded(cell)
                spellings.setdefault(key, cell.strip())
    order = sorted(spellings.keys() - {""})
    positions = {key: position for position, key in enumerate(order)}
    code_of = {cell: positions.get(key, -1) for cell, key in keys.items()}
    codes_by_piece = [np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells)) for cells in pieces]
    return np.concatenate([np.empty(0, np.intp), *codes_by_piece]), [spellings[key] for key in order]
