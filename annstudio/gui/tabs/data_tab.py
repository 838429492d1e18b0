"""The table, its columns' roles, a scatter plot, and notes on what was guessed or left out."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from annstudio.core.figures import Page, Picture, Sheet
from annstudio.core.text import msg, tr
from annstudio.data.scatter import scatter
from annstudio.gui.figures.board import Board, Content
from annstudio.gui.figures.sheet_view import SheetView, sheet_of
from annstudio.gui.intents import Session
from annstudio.gui.notes import Notes
from annstudio.gui.tabs.columns_view import ColumnsView
from annstudio.gui.widgets import column, panel, splitter


class DataTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.notes = Notes()
        self.columns = ColumnsView(session)
        self.scatter = Board(session, self._scatter)
        self.scatter.chosen.connect(session.preparing.set_options)
        self.cells = SheetView()
        self.cells.setAccessibleName(tr("The table"))
        columns, cells = (panel(column(view, margin=6), "card") for view in (self.columns, self.cells))
        top = splitter(Qt.Orientation.Horizontal, (columns, 6), (self.scatter, 5))
        self.setLayout(column(self.notes, splitter(Qt.Orientation.Vertical, (top, 3), (cells, 2))))
        session.table_changed.connect(self._show_table)
        session.checked.connect(self._show_check)
        session.options_changed.connect(self.scatter.refresh)
        self._show_table()

    def _show_table(self) -> None:
        table = self._session.table
        self.cells.draw(Sheet([], []) if table is None else sheet_of(table))
        self._show_check()

    def _show_check(self) -> None:
        table = self._session.table
        self.notes.draw([*(() if table is None else table.messages), *self._session.check.notes])
        self.scatter.refresh()

    def _scatter(self) -> Content:
        table, roles, options = self._session.table, self._session.roles, dict(self._session.table_options)
        empty = msg("Open a table with File ▸ Open, or drop one on this window.")
        if table is None:
            return Content(None, list, empty)
        target = next(iter(roles.targets), None)
        picture = Picture(msg("Scatter"), lambda: scatter(table, roles.inputs, target, options))
        return Content(table, lambda: [Page(msg("Data"), [picture])], empty)
