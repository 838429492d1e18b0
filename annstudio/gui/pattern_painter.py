"""The dialog in which patterns are painted on a grid, to be stored by a memory."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit, QListWidget, QSpinBox, QWidget

from annstudio.core.arrays import Array
from annstudio.core.errors import AnnError
from annstudio.core.text import tr
from annstudio.data.setup import Setup
from annstudio.gui import theme
from annstudio.gui.intents import Session
from annstudio.gui.making.drafts import Draft
from annstudio.gui.widgets import STRETCH, button, column, describe, label, row, show_text
from annstudio.networks import kinds
from annstudio.networks.base import Task
from annstudio.networks.memory.base import MOST_PATTERNS
from annstudio.training.tasks.memory.painting import LONGEST_SIDE, Painting

_MOVES = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}


def paint_patterns(parent: QWidget, session: Session) -> None:
    PatternPainter(parent, session).open()


class Canvas(QWidget):
    """Paints into the array that it is given. A stroke keeps the ink that its first cell took."""

    painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(240, 240)
        self._cells: Array = np.zeros((1, 1), bool)
        self._at, self._ink, self._stroking = (0, 0), True, False

    def draw(self, cells: Array) -> None:
        self._cells = cells
        self._move_to(*self._at)

    def cell_box(self, line: int, place: int) -> QRectF:
        rows, columns = self._cells.shape
        side = min(self.width() // columns, self.height() // rows)
        left, top = (self.width() - side * columns) // 2, (self.height() - side * rows) // 2
        return QRectF(left + place * side, top + line * side, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            for (line, place), on in np.ndenumerate(self._cells):
                box = self.cell_box(line, place)
                painter.fillRect(box, QColor(colours.border))
                painter.fillRect(box.adjusted(1, 1, 0, 0), QColor(colours.ink if on else colours.surface))
            if self.hasFocus():
                painter.setPen(QPen(QColor(colours.accent), 2))
                painter.drawRect(self.cell_box(*self._at).adjusted(1, 1, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line, place = self._cell_under(event.position())
        self._stroking = 0 <= line < self._cells.shape[0] and 0 <= place < self._cells.shape[1]
        if self._stroking:
            self._at = (line, place)
            self._ink = event.button() == Qt.MouseButton.LeftButton and not self._cells[self._at]
            self._stroke_to(line, place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroking:
            self._stroke_to(*self._cell_under(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if move := _MOVES.get(Qt.Key(event.key())):
            paints = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            (self._stroke_to if paints else self._move_to)(self._at[0] + move[0], self._at[1] + move[1])
        elif event.key() == Qt.Key.Key_Space:
            self._ink = not self._cells[self._at]
            self._stroke_to(*self._at)
        else:
            super().keyPressEvent(event)

    def _cell_under(self, point: QPointF) -> tuple[int, int]:
        first = self.cell_box(0, 0)
        return int((point.y() - first.top()) // first.height()), int((point.x() - first.left()) // first.width())

    def _move_to(self, line: int, place: int) -> None:
        rows, columns = self._cells.shape
        self._at = (min(max(line, 0), rows - 1), min(max(place, 0), columns - 1))
        self.update()

    def _stroke_to(self, line: int, place: int) -> None:
        """A quick pointer skips cells, so the whole way is painted."""
        start = self._at
        self._move_to(line, place)
        way = np.linspace(start, self._at, max(self._cells.shape) + 1).round().astype(int)
        self._cells[way[:, 0], way[:, 1]] = self._ink
        self.painted.emit()


class PatternPainter(Draft):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, tr("Paint patterns"))
        self._painting, self._painted = Painting.empty(), False
        with suppress(AnnError):
            self._painting = Painting.of(session.table) if session.table else self._painting
        self.resize(700, 500)

        self.patterns = QListWidget()
        self.patterns.setFixedWidth(190)
        describe(self.patterns, tr("Patterns"))
        self.patterns.addItems(self._painting.names)
        self.name = QLineEdit()
        describe(self.name, tr("Name"), tr("What this pattern is called in the results"))
        self.name.textEdited.connect(self._rename)
        self.rows = self._side(tr("Rows"), self._painting.rows)
        self.columns = self._side(tr("Columns"), self._painting.columns)
        self.canvas = Canvas()
        hint = tr("Click or drag to paint. Or move with the arrow keys, press Space, and hold Shift to go on painting.")
        describe(self.canvas, tr("Grid"), hint)
        self.error = label(role="error", wrap=True)
        self.canvas.painted.connect(self._note_stroke)

        self.add = button(tr("Add"), tr("Start a new, empty pattern"), lambda: self._add(False), "plus")
        self.copy = button(tr("Copy"), tr("Start a new pattern from this one"), lambda: self._add(True), "content-copy")
        self.remove = button(tr("Remove"), tr("Remove this pattern"), self._remove, "delete-outline")
        self.clear = button(tr("Clear"), tr("Turn every cell of this pattern off"), self._clear, "eraser")
        self.ok.setDefault(True)

        left = column(label(tr("Patterns"), "heading"), self.patterns, row(self.add, self.copy), self.remove)
        sizes = (label(tr("Rows"), "muted"), self.rows, label(tr("Columns"), "muted"), self.columns)
        right = column(row(label(tr("Name"), "muted"), self.name, *sizes, self.clear), self.canvas)
        right.addWidget(label(hint, "muted", wrap=True))
        right.setStretchFactor(self.canvas, 1)
        body = row(left, right, gap=14)
        body.setStretchFactor(right, 1)
        self.setLayout(column(body, self.error, row(STRETCH, self.cancel, self.ok), margin=12))
        self.patterns.setCurrentRow(0)
        self.patterns.currentRowChanged.connect(self._show)
        self._show()
        self.canvas.setFocus()

    @property
    def has_handiwork(self) -> bool:
        return self._painted

    def _note_stroke(self) -> None:
        self._painted = True
        self.error.hide()

    def _side(self, name: str, value: int) -> QSpinBox:
        box = QSpinBox(minimum=1, maximum=LONGEST_SIDE, value=value)
        box.setKeyboardTracking(False)
        describe(box, name, tr("The size of the grid, for all patterns"))
        box.valueChanged.connect(self._resize_grid)
        return box

    def _show(self) -> None:
        at, count = self.patterns.currentRow(), len(self._painting.names)
        self.canvas.draw(self._painting.cells(at))
        self.name.setText(self._painting.names[at])
        self.remove.setEnabled(count > 1)
        for adding in (self.add, self.copy):
            adding.setEnabled(count < MOST_PATTERNS)
        self.error.hide()

    def _resize_grid(self) -> None:
        self._painting.rows, self._painting.columns = self.rows.value(), self.columns.value()
        self._show()

    def _rename(self, name: str) -> None:
        self._painting.names[self.patterns.currentRow()] = name
        self.patterns.currentItem().setText(name)

    def _add(self, copied: bool) -> None:
        self._painting.add(self.patterns.currentRow() if copied else None)
        self.patterns.addItem(self._painting.names[-1])
        self.patterns.setCurrentRow(self.patterns.count() - 1)
        self.canvas.setFocus()

    def _remove(self) -> None:
        at = self.patterns.currentRow()
        self._painting.remove(at)
        self.patterns.blockSignals(True)
        self.patterns.takeItem(at)
        self.patterns.blockSignals(False)
        self._show()

    def _clear(self) -> None:
        self._painting.cells(self.patterns.currentRow())[:] = False
        self._show()

    def _confirm(self) -> None:
        try:
            table = self._painting.table()
        except AnnError as error:
            show_text(self.error, [error.message])
            return
        network = self._session.network
        if network.task is not Task.MEMORY:
            network = next(kind for kind in kinds().values() if kind.task is Task.MEMORY)()
        self._use(table, Setup(), network)
