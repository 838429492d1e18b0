"""The table, its columns' roles, a scatter plot, and notes on what was guessed or left out."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from annstudio.core.figures import Page, Picture
from annstudio.core.text import msg, tr
from annstudio.data.scatter import scatter
from annstudio.gui.figures.board import Board, Content
from annstudio.gui.intents import Session
from annstudio.gui.notes import Notes
from annstudio.gui.tabs.columns_view import ColumnsView
from annstudio.gui.tabs.table_editor import TableEditor
from annstudio.gui.widgets import STRETCH, ElidedLabel, button, column, label, panel, row, splitter


class DataTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.notes, self.columns, self.cells = Notes(), ColumnsView(session), TableEditor(session)
        self.scatter = Board(session, self._scatter)
        self.scatter.chosen.connect(session.preparing.set_options)

        hint = ElidedLabel("muted")
        hint.set(tr("Double-click a cell to change it."))
        self.leave_out = button(
            tr("Leave out rows"),
            tr("Take the selected rows out"),
            self.cells.leave_out_rows,
            "table-row-remove",
            "link",
        )
        self.undo = button(tr("Undo"), tr("Take back the last change"), session.editing.undo, "undo", "link")
        self.read_again = button(
            tr("How it was read…"),
            tr("Change the sheet, header, separator or types"),
            session.files.read_again,
            "tune",
            "link",
        )
        heading = row(label(tr("Table"), "heading"), hint, STRETCH, self.leave_out, self.undo, self.read_again)
        heading.setContentsMargins(4, 0, 0, 0)
        columns = panel(column(self.columns, margin=6), "card")
        top = splitter(Qt.Orientation.Horizontal, (columns, 4), (self.scatter, 3))
        cells = panel(column(heading, self.cells, margin=6, gap=0), "card")
        self.setLayout(column(self.notes, splitter(Qt.Orientation.Vertical, (top, 5), (cells, 4))))

        for signal in (session.table_changed, session.checked):
            signal.connect(self._show_check)
        for changed in (session.settings_changed, self.cells.selectionModel().selectionChanged):
            changed.connect(self._enable)
        session.options_changed.connect(self.scatter.refresh)
        self._show_check()
        self._enable()

    def _enable(self) -> None:
        self.leave_out.setEnabled(bool(self.cells.spans))
        self.undo.setEnabled(bool(self._session.done))
        self.read_again.setVisible(self._session.source is not None)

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
