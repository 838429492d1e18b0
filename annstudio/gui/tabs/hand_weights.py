"""The weights of a calculation, a table at a time, to be typed or pasted over."""

import re
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from annstudio.core.text import tr
from annstudio.gui.figures.sheet_view import Index, Role, SheetModel, SheetView
from annstudio.gui.widgets import describe
from annstudio.training.arithmetic.writing import short

Typed = Callable[[int, int, list[list[str]]], None]
"""Takes the top row, the left column, and the cells from there."""


class _Cells(SheetModel):
    def __init__(self, typed: Typed) -> None:
        super().__init__()
        self._typed = typed

    def spelt(self, row: int, column: int, in_full: bool = False) -> str:
        return super().spelt(row, column, True) if in_full else short(self.sheet.columns[column][row])

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != index.data(Role.EditRole):
            self._typed(index.row(), index.column(), [[value]])
        return True


class WeightsEditor(SheetView):
    def __init__(self, typed: Typed) -> None:
        super().__init__(_Cells(typed))
        self._typed = typed
        describe(self, tr("Weights"), tr("Type over a number, or paste a block of them at the selected cell."))

    def event(self, event: QEvent) -> bool:
        # The window's own Paste would open the numbers as a table.
        overrides = event.type() == QEvent.Type.ShortcutOverride
        if overrides and isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Paste):
            super().keyPressEvent(event)
        elif lines := pasted_block(QApplication.clipboard().text()):
            top, left = min(((span.top(), span.left()) for span in self.spans), default=(0, 0))
            self._typed(top, left, lines)


def pasted_block(text: str) -> list[list[str]]:
    """Cells from a spreadsheet, or a matrix as MATLAB or Python write it."""
    if "\t" in text:
        return [line.split("\t") for line in text.splitlines() if line.strip()]
    lines = (re.findall(r"[^\s,\[]+", line) for line in re.split(r"[\n;\]]", text))
    return [line for line in lines if line]
