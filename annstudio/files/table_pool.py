"""The tables of a project. A table that several runs use, or a column that an edit left alone, is stored once."""

from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, is_text, texts
from annstudio.data.editing import identity
from annstudio.files.archive import messages_from


class TablePool:
    def __init__(self) -> None:
        self._tables: dict[Table, int] = {}
        self._columns: dict[object, int] = {}
        self.content: dict[str, list[Any]] = {"columns": [], "tables": []}

    def number(self, table: Table | None) -> int | None:
        if table is not None and table not in self._tables:
            self._tables[table] = len(self._tables)
            columns = [[name, self._column_number(column)] for name, column in table.items()]
            blanked = [[name, mark, rows] for name, marks in table.blanked.items() for mark, rows in marks.items()]
            self.content["tables"].append(
                {"name": table.name, "columns": columns, "notes": table.messages, "blanked": blanked}
            )
        return None if table is None else self._tables[table]

    def _column_number(self, column: Array) -> int:
        checkpoint()
        if (memory := identity(column)) not in self._columns:
            self._columns[memory] = len(self._columns)
            self.content["columns"].append(_text_content(column) if is_text(column) else column)
        return self._columns[memory]


def tables_from(content: dict[str, Any]) -> list[Table]:
    columns = [
        texts(column["texts"])[column["rows"]] if isinstance(column, dict) else column for column in content["columns"]
    ]
    tables = []
    for entry in content["tables"]:
        own = {str(name): columns[number] for name, number in entry["columns"]}
        [(rows,)] = {column.shape for column in own.values()}
        if not all(column.dtype == np.float64 or column.dtype.kind in "OM" for column in own.values()):
            raise ValueError("a column is of no known type")
        blanked: dict[str, dict[str, Array]] = {}
        for name, mark, where in entry["blanked"]:
            blanked.setdefault(str(name), {})[str(mark)] = rows_from(where, rows)
        tables.append(Table(own, name=str(entry["name"]), messages=messages_from(entry["notes"]), blanked=blanked))
    return tables


def rows_from(stored: Array, count: int) -> Array:
    if stored.ndim != 1 or stored.dtype.kind != "i" or not np.all((stored >= 0) & (stored < count)):
        raise ValueError("rows are outside their table")
    return stored.astype(np.intp)


def _text_content(column: Array) -> dict[str, Any]:
    positions: dict[str, int] = {}
    rows = np.fromiter((positions.setdefault(cell, len(positions)) for cell in column.tolist()), np.int32, len(column))
    return {"texts": list(positions), "rows": rows}
