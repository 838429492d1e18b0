"""The open table, in which cells can be typed over and rows or columns left out."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QMenu

from annstudio.core.figures import Sheet
from annstudio.core.text import tr
from annstudio.gui.figures.editable_sheet import EditableCells, EditableSheet
from annstudio.gui.figures.sheet_view import sheet_of
from annstudio.gui.intents import Session


class TableEditor(EditableSheet):
    def __init__(self, session: Session) -> None:
        super().__init__(
            EditableCells(lambda row, column, text: session.editing.set_cell(self.heading(column), row, text)),
            lambda row, column, text: session.editing.paste_cells(self.heading(column), row, text),
            session.background,
        )
        self._session = session
        self.setAccessibleName(tr("The table"))
        for widget in (self, self.horizontalHeader(), self.verticalHeader()):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(self._offer)
        session.table_changed.connect(self._redraw)
        self._redraw()

    def leave_out_rows(self) -> None:
        if spans := self.spans:
            self._session.editing.leave_out_rows(
                np.concatenate([np.arange(one.top(), one.bottom() + 1) for one in spans])
            )

    def leave_out_columns(self) -> None:
        headers = self.cells.sheet.headers
        if names := [str(name) for one in self.spans for name in headers[one.left() : one.right() + 1]]:
            self._session.editing.leave_out_columns(names)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """As in a spreadsheet. Delete takes out whole rows or columns if those are selected, or else blanks a cell."""
        spans, current = self.spans, self.currentIndex()
        if event.key() == Qt.Key.Key_Space:
            if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                self.selectColumn(current.column())
            elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.selectRow(current.row())
        elif not spans or not event.matches(QKeySequence.StandardKey.Delete):
            super().keyPressEvent(event)
        elif all(span.width() == self.cells.columnCount() for span in spans):
            self.leave_out_rows()
        elif all(span.height() == self.cells.rowCount() for span in spans):
            self.leave_out_columns()
        else:
            super().keyPressEvent(event)

    def _redraw(self) -> None:
        table = self._session.table
        self.draw(Sheet([], []) if table is None else sheet_of(table))

    def _offer(self, where: QPoint) -> None:
        source = self.sender()
        if source is self.horizontalHeader() and not any(
            s.left() <= self.columnAt(where.x()) <= s.right() for s in self.spans
        ):
            self.selectColumn(self.columnAt(where.x()))
        elif source is self.verticalHeader() and not any(
            s.top() <= self.rowAt(where.y()) <= s.bottom() for s in self.spans
        ):
            self.selectRow(self.rowAt(where.y()))
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Copy"), lambda: self.copy(everything=False))
        if source is not self.horizontalHeader():
            menu.addAction(tr("Leave out these rows"), self.leave_out_rows)
        if source is not self.verticalHeader():
            menu.addAction(tr("Leave out these columns"), self.leave_out_columns)
        menu.popup((source if isinstance(source, QHeaderView) else self).viewport().mapToGlobal(where))
