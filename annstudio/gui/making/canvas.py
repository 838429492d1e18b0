"""The plot on which points are placed, moved and removed, by pointer or by keyboard."""

from collections.abc import Sequence
from enum import Enum

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent

from annstudio.core.arrays import Array
from annstudio.core.errors import AnnError
from annstudio.core.figures import Axis, Layer, Plot, Points
from annstudio.core.text import msg
from annstudio.data.making.sketch import Mode, Sketch
from annstudio.gui.figures.plot_view import PlotView

_GRIP, _BRUSH, _KEY_STEP, _SPRAY_STEP = 9, 26, 12, 7
"""In pixels."""
_MOVES = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class Tool(Enum):
    POINT = msg("Point")
    PENCIL = msg("Pencil")
    SPRAY = msg("Spray")
    ERASER = msg("Eraser")


class Canvas(PlotView):
    edited = Signal(object, bool)
    """With the new sketch, and whether this begins a stroke, which is undone as a whole."""
    refused = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.tool, self.level = Tool.POINT, 0
        self._sketch, self._rng = Sketch(), np.random.default_rng(0)
        self._behind: Sequence[Layer] = ()
        self._at = self._sprayed_at = np.zeros(2)
        self._using: Tool | None = None
        self._held: int | None = None
        self._fresh, self._by_keys = True, False

    def show_sketch(self, sketch: Sketch, behind: Sequence[Layer]) -> None:
        if sketch is not self._sketch:
            self._using, self._at = None, self._at.clip(sketch.low, sketch.high)
        self._sketch, self._behind = sketch, behind
        (x, y), size = sketch.points.T, 9 if len(sketch.points) < 600 else 6
        if sketch.mode is Mode.CLASSES:
            own = [sketch.classes == at for at in range(len(sketch.levels))]
            dots = [Points(x[rows], y[rows], at, size=size) for at, rows in enumerate(own)]
        else:
            dots = [Points(x, y, "train" if sketch.mode is Mode.CURVE else "muted", size=size - 1)]
        cursor = np.full((2, 1), self._at[:, None] if self._by_keys else np.nan)
        across, up = (Axis(name, limits=(sketch.low[at], sketch.high[at])) for at, name in enumerate(sketch.axes))
        layers = [*behind[:1], *dots, *behind[1:], Points(cursor[0], cursor[1], "ink", symbol="ring", size=16)]
        self.draw(Plot(layers, across, up), polished=True)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._at, self._by_keys = self._place(event), False
        self._begin(Tool.ERASER if event.button() == Qt.MouseButton.RightButton else self.tool)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._go_to(self._place(event))
        if not self._using and self.tool is Tool.POINT:
            over = self._near(_GRIP).size
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if over else Qt.CursorShape.CrossCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._using = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if move := _MOVES.get(key):
            self._by_keys = True
            if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._using = None
            elif not self._using:
                self._begin(self.tool)
            self._go_to((self._at + _KEY_STEP * self._pixel * move).clip(self._sketch.low, self._sketch.high))
            self.show_sketch(self._sketch, self._behind)
        elif key in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._begin(self.tool)
            self._using = None
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._fresh = True
            self._erase(_GRIP + 3, 1)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._by_keys = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self.show_sketch(self._sketch, self._behind)

    @property
    def _pixel(self) -> Array:
        return self._sketch.size / (self._box.width(), self._box.height())

    def _place(self, event: QMouseEvent) -> Array:
        return np.array(self._box.mapSceneToView(self.mapToScene(event.position().toPoint())).toTuple())

    def _near(self, pixels: int) -> Array:
        return self._sketch.near(self._at, pixels * self._pixel)

    def _begin(self, tool: Tool) -> None:
        self._using, self._fresh = tool, True
        self._held = next(iter(self._near(_GRIP)), None)
        if tool is not Tool.POINT or self._held is None:
            self._apply(self._at)

    def _go_to(self, place: Array) -> None:
        before, self._at = self._at, place
        if self._using is Tool.SPRAY and np.hypot(*(place - self._sprayed_at) / self._pixel) < _SPRAY_STEP:
            return
        if self._using:
            self._apply(before)

    def _apply(self, before: Array) -> None:
        sketch, at = self._sketch, self._at
        try:
            if self._using is Tool.ERASER:
                self._erase(_BRUSH if self.tool is Tool.ERASER else _GRIP)
            elif self._using is Tool.PENCIL:
                self._edit(sketch.stroked(before, at))
            elif self._using is Tool.SPRAY:
                self._sprayed_at = at
                self._edit(sketch.sprayed(at, _BRUSH * self._pixel, self.level, self._rng))
            elif self._held is not None:
                self._edit(sketch.moved(self._held, at))
            elif len((more := sketch.added(at[None], self.level)).points) > len(sketch.points):
                self._held = len(sketch.points)
                self._edit(more)
        except AnnError as error:
            self.refused.emit(error.message)

    def _erase(self, pixels: int, most: int | None = None) -> None:
        if (rows := self._near(pixels)[:most]).size:
            self._edit(self._sketch.without(rows))

    def _edit(self, sketch: Sketch) -> None:
        self._sketch, fresh, self._fresh = sketch, self._fresh, False
        self.edited.emit(sketch, fresh)
