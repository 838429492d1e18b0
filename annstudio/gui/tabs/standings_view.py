"""The contenders as a table that sorts by any column."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from annstudio.analysis.labels import setting_label
from annstudio.analysis.standings import Contender, Standings
from annstudio.core.figures import Sheet
from annstudio.core.table import is_text
from annstudio.core.text import msg, tr
from annstudio.data.reading import parse_number
from annstudio.gui.figures.sheet_view import SheetView

_TITLES = {
    "network": msg("Network"),
    "error": msg("Error"),
    "spread": msg("Spread##of the errors"),
    "trials": msg("Trials"),
    "epochs": msg("Epochs"),
    "seconds": msg("Seconds"),
    "settings": msg("Settings"),
    "note": msg("Note"),
}


class StandingsView(SheetView):
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Standings"))
        self.setSelectionBehavior(SheetView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self._standings: Standings | None = None
        self._order = np.empty(0, np.intp)
        self._sorted_by, self._descending = "error", False
        self.horizontalHeader().sectionClicked.connect(self._sort)
        self.doubleClicked.connect(self.opened)

    @property
    def chosen(self) -> Contender | None:
        return self._standings.contenders[self._order[self.spans[0].top()]] if self._standings and self.spans else None

    def show_standings(self, standings: Standings | None) -> None:
        """The chosen contender stays chosen as rows move."""
        kept = int(self._order[self.spans[0].top()]) if self.spans else -1
        self._standings = standings
        if standings is None:
            self.draw(Sheet([], []))
            return
        board = standings.board
        self._sorted_by = self._sorted_by if self._sorted_by in board else "error"
        keys = board[self._sorted_by]
        if is_text(keys):
            numbers = [parse_number(cell) for cell in keys]
            keys = board.labels(self._sorted_by)[0] if None in numbers else np.array(numbers)
        self._order = np.argsort(-keys if self._descending else keys, kind="stable")
        arrow = " ▾" if self._descending else " ▴"
        titles = {name: setting_label(standings.contenders, name) for name in standings.swept} | _TITLES
        headers = [f"{titles.get(name, name)}{arrow * (name == self._sorted_by)}" for name in board]
        self.draw(Sheet(headers, [cells[self._order] for cells in board.values()]))
        if kept in self._order and (not self.spans or self._order[self.spans[0].top()] != kept):
            self.selectRow(self._order.tolist().index(kept))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def _sort(self, at: int) -> None:
        if self._standings:
            name = list(self._standings.board)[at]
            self._sorted_by, self._descending = name, name == self._sorted_by and not self._descending
            self.show_standings(self._standings)
