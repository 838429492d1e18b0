"""A sheet that is typed into as a spreadsheet is: Enter goes down, and Tab to the next cell that can be changed."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QStyledItemDelegate, QWidget

from annstudio.gui.figures.sheet_view import Index, Role, SheetModel, SheetView
from annstudio.gui.intents.background import Background

Move = SheetView.CursorAction


class EditableCells(SheetModel):
    def __init__(self, edit: Callable[[int, int, str], None], fixed: int = 0) -> None:
        """`edit` is given the row, the column and the text. The first `fixed` columns cannot be changed."""
        super().__init__()
        self._edit, self.fixed = edit, fixed

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() >= self.fixed else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != index.data(Role.EditRole):
            self._edit(index.row(), index.column(), value)
        return True


class _Typing(QStyledItemDelegate):
    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Only as it opens. The answer to the last cell comes while this one is being typed."""
        if not editor.property("filled"):
            editor.setProperty("filled", True)
            super().setEditorData(editor, index)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        # Qt would close the editor a moment later, by when a quick typist's next key has gone into it.
        if _is_enter(event) and isinstance(editor, QWidget) and isinstance(view := self.parent(), EditableSheet):
            self.commitData.emit(editor)
            self.closeEditor.emit(editor)
            typed_at = view.currentIndex()
            QApplication.sendEvent(view, event)
            if view.currentIndex() == typed_at:
                view.step_off()
            return True
        return super().eventFilter(editor, event)


class EditableSheet(SheetView):
    def __init__(
        self, cells: EditableCells, paste: Callable[[int, int, str], None], background: Background | None = None
    ) -> None:
        """`paste` is given the top row and the left column of the selection, and the copied text."""
        super().__init__(cells, background)
        self._paste, self._fixed = paste, cells.fixed
        self.setItemDelegate(_Typing(self))
        self._triggers = self.editTriggers()
        for signal in (self.selectionModel().selectionChanged, cells.modelReset):
            signal.connect(self._step_on)

    def step_off(self) -> None:
        """Past the last cell, typing goes nowhere until a cell is chosen again. It would overwrite what is there."""
        self.clearSelection()
        self.setEditTriggers(self._triggers & ~SheetView.EditTrigger.AnyKeyPressed)

    def _step_on(self) -> None:
        self.setEditTriggers(self._triggers)

    def keyboardSearch(self, search: str) -> None:
        """Keys are for typing, and must not jump to a cell that happens to match."""

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        last = self.cells.index(self.cells.rowCount() - 1, self.cells.columnCount() - 1)
        if hint == QAbstractItemDelegate.EndEditHint.EditNextItem and self.currentIndex() == last:
            super().closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
            self.step_off()
        else:
            super().closeEditor(editor, hint)

    def heading(self, column: int) -> str:
        return str(self.cells.sheet.headers[column])

    def moveCursor(self, action: SheetView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        index = super().moveCursor(action, modifiers)
        if not index.isValid() or index.column() >= self._fixed or action not in (Move.MoveNext, Move.MovePrevious):
            return index
        if action == Move.MoveNext:
            return index.siblingAtColumn(self._fixed)
        return self.cells.index(max(index.row() - 1, 0), self.cells.columnCount() - 1)

    def event(self, event: QEvent) -> bool:
        # With a cell selected, pasting goes there and not to the window, which would open a new table.
        pasting = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
        if pasting and event.type() == QEvent.Type.ShortcutOverride and self.takes_paste:
            event.accept()
            return True
        return super().event(event)

    @property
    def takes_paste(self) -> bool:
        return bool(self.spans)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if _is_enter(event):
            up = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            index = self.moveCursor(Move.MoveUp if up else Move.MoveDown, Qt.KeyboardModifier.NoModifier)
            if index != self.currentIndex():
                self.selectionModel().setCurrentIndex(index, self.selectionModel().SelectionFlag.ClearAndSelect)
        elif self.takes_paste and event.matches(QKeySequence.StandardKey.Paste):
            top, left = min(((span.top(), span.left()) for span in self.spans), default=(0, 0))
            self._paste(top, left, QApplication.clipboard().text())
        elif (
            event.matches(QKeySequence.StandardKey.Delete)
            and self.spans
            and self.currentIndex().column() >= self._fixed
        ):
            self.cells.setData(self.currentIndex(), "")
        else:
            super().keyPressEvent(event)


def _is_enter(event: QEvent) -> bool:
    pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key()
    return pressed in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
