"""Shows a Sheet, of any length. Cells are spelt only as they scroll into view."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QItemSelectionRange,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from annstudio.core.figures import Sheet
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, cell_text, texts, uniquely_named
from annstudio.core.text import Message, msg, number
from annstudio.files.csv_file import as_text, tab_separated
from annstudio.gui import theme
from annstudio.gui.figures.colours import faded
from annstudio.gui.figures.sheet_headings import Headings, column_widths
from annstudio.gui.intents.background import Background
from annstudio.gui.widgets import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_MEASURED = 200
_MOST_VISITED = 1000
_SAMPLED = 30
_MOST_COPIED = 2_000_000
_COPIED_AT_ONCE = 20_000


class SheetModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet([], [])
        self._rows = 0

    def set(self, sheet: Sheet) -> bool:
        """Whether the shape changed. If not, the scroll position and the selection stay."""
        rows = len(sheet.columns[0]) if len(sheet.columns) else 0
        reshaped = (rows, list(sheet.headers), list(sheet.row_names)) != (
            self._rows,
            list(self.sheet.headers),
            list(self.sheet.row_names),
        )
        if reshaped:
            self.beginResetModel()
        self.sheet, self._rows = sheet, rows
        if reshaped:
            self.endResetModel()
        elif rows:
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, len(sheet.columns) - 1))
        return reshaped

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.sheet.columns)

    def spelt(self, row: int, column: int, in_full: bool = False) -> str:
        cells = self.sheet.columns[column]
        text = _spelt(cells[row], None if in_full else self.sheet.digits)
        if isinstance(cells[row], np.datetime64) and text and " " not in text and _has_hours(cells):
            return f"{text} 00:00"
        return text

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.spelt(index.row(), index.column(), in_full=role == Role.EditRole)
        if role == Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role == Role.ToolTipRole and (text := self.spelt(index.row(), index.column(), in_full=True)):
            return tip(text)
        shading = self.sheet.shading
        if role == Role.BackgroundRole and shading is not None and (shade := shading[index.row(), index.column()]):
            return faded(theme.current().colour(0 if shade > 0 else 5), 0.45 * abs(float(shade)))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        names = self.sheet.headers if across else self.sheet.row_names
        if role == Role.TextAlignmentRole and section < (len(names) if across else self._rows):
            return self._alignment(section) if across else _LEFT if names else _RIGHT
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = str(names[section]) if section < len(names) else str(section + 1)
        return tip(text) if role == Role.ToolTipRole else text

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        cells = self.sheet.columns[column]
        return _LEFT if isinstance(cells, np.ndarray) and cells.dtype.kind in "OM" else _RIGHT


class SheetView(QTableView):
    def __init__(self, model: SheetModel | None = None, background: Background | None = None) -> None:
        """Many cells are copied in the `background`."""
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self._headings = Headings(Qt.Orientation.Horizontal, self)
        self.setHorizontalHeader(self._headings)
        self.setVerticalHeader(rows := Headings(Qt.Orientation.Vertical, self))
        self.cells = model or SheetModel()
        self.cells.setParent(self)
        self.setModel(self.cells)
        self._background = background
        self._nothing_selected = QItemSelectionModel(self.cells, self)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._headings.setMinimumSectionSize(24)
        rows.setMaximumWidth(150)
        rows.setMinimumSectionSize(self.fontMetrics().height())
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._widths = np.zeros((2, 0), int)
        """For each column, what its cells need and what its header needs."""

    def draw(self, sheet: Sheet, polished: bool = True) -> None:
        if self.cells.set(sheet) or polished:
            advance, sample = self.fontMetrics().horizontalAdvance, range(min(self.cells.rowCount(), _SAMPLED))
            needs = [
                (max((advance(self.cells.spelt(row, column)) for row in sample), default=0), advance(str(header)))
                for column, header in enumerate(sheet.headers[:_MOST_MEASURED])
            ]
            self._widths = np.minimum(np.array(needs, int).reshape(-1, 2).T + 16, 360)
            self._fit()
        # To learn whether its section is selected, a header visits every cell of it at each paint.
        selection = self._nothing_selected if self._is_long else self.selectionModel()
        for bar in (self.horizontalHeader(), self.verticalHeader()):
            bar.setSelectionModel(selection)

    @property
    def _is_long(self) -> bool:
        return max(self.cells.rowCount(), self.cells.columnCount()) > _MOST_VISITED

    def keyboardSearch(self, search: str) -> None:
        """A stray key would otherwise have every cell of the column spelt."""
        if not self._is_long:
            super().keyboardSearch(search)

    def reveal(self, column: int) -> None:
        """Scroll sideways until this column and the next are in view."""
        self.executeDelayedItemsLayout()
        self.updateGeometries()
        for shown in (column + 1, column):
            self.scrollTo(self.cells.index(0, shown))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Spare width is shared out, and a short table's rows close up before they would scroll."""
        room, line = self.maximumViewportSize(), self.fontMetrics().height()
        rows, (cells, headings) = max(self.cells.rowCount(), 1), self._widths
        # Measured as if the headings took two lines, so that wrapping them cannot change the answer.
        height = room.height() + self.viewportMargins().top() - 2 * line - 8
        bar = self.verticalScrollBar().sizeHint().width()
        widths = column_widths(cells, headings, room.width() - bar * (rows * line > height))
        self._headings.wrap(bool(np.any(widths < headings - 6)))
        height = self.maximumViewportSize().height()
        self.verticalHeader().setDefaultSectionSize(
            line + 6 if rows * line > height else min(height // rows, line + 12)
        )
        for column, own in enumerate(widths.tolist()):
            self.setColumnWidth(column, own)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy(everything=False)
        else:
            super().keyPressEvent(event)

    @property
    def spans(self) -> list[QItemSelectionRange]:
        """The selection as rectangles, which stay few however many cells they cover."""
        return list(self.selectionModel().selection().toList())

    @property
    def can_copy(self) -> bool:
        """A larger table is better saved as a file."""
        return self.cells.rowCount() * self.cells.columnCount() <= _MOST_COPIED

    def copy(self, everything: bool = True) -> None:
        sheet, spans = self.cells.sheet, self.spans
        rows, columns = range(self.cells.rowCount()), range(self.cells.columnCount())
        if not (everything := everything or not spans):
            rows = range(min(span.top() for span in spans), max(span.bottom() for span in spans) + 1)
            columns = range(min(span.left() for span in spans), max(span.right() for span in spans) + 1)
        if len(rows) * len(columns) > _MOST_COPIED:
            QApplication.beep()
            return
        text = partial(_copied, sheet, rows, columns, headed=everything)
        if self._background and len(rows) * len(columns) > _COPIED_AT_ONCE:
            self._background.start(msg("Copying…"), text, QApplication.clipboard().setText)
        else:
            QApplication.clipboard().setText(text())


def _spelt(cell: Any, digits: int | None) -> str:
    """Without `digits`, in full."""
    if isinstance(cell, str | Message | int | np.integer):
        return str(cell)
    if digits is None or isinstance(cell, np.datetime64) or np.isnan(cell):
        return cell_text(cell)
    return cell_text(cell) if float(cell).is_integer() and abs(cell) < 1e15 else number(cell, digits)


def _has_hours(times: Any) -> bool:
    sample = np.asarray(times[:_SAMPLED])
    return bool(np.any(sample > sample.astype("M8[D]")))


def _copied(sheet: Sheet, rows: range, columns: range, headed: bool) -> str:
    named = headed and bool(sheet.row_names)
    cells = [*[sheet.row_names] * named, *(sheet.columns[column] for column in columns)]
    parts = [tab_separated([[*[""] * named, *(as_text(str(header)) for header in sheet.headers)]])] if headed else []
    step = max(_COPIED_AT_ONCE // max(len(cells), 1), 1)
    for first in range(0, len(rows), step):
        checkpoint(done=first / len(rows))
        own = ([column[row] for column in cells] for row in rows[first : first + step])
        parts.append(tab_separated([_for_pasting(cell) for cell in line] for line in own))
    return "".join(parts)


def _for_pasting(cell: Any) -> str:
    return as_text(str(cell)) if isinstance(cell, str | Message) else _spelt(cell, None)


def sheet_of(table: Table) -> Sheet:
    return Sheet(list(table), list(table.values()), digits=7)


def table_of(sheet: Sheet) -> Table:
    pairs = [("", sheet.row_names)] if sheet.row_names else []
    pairs += zip(map(str, sheet.headers), sheet.columns, strict=True)  # type: ignore[arg-type]
    arrays = ((name, np.asarray(cells)) for name, cells in pairs)
    return Table(
        uniquely_named(
            (
                name,
                cells
                if cells.dtype.kind == "M"
                else cells.astype(float)
                if cells.dtype.kind in "biuf"
                else texts(cells),
            )
            for name, cells in arrays
        )
    )
