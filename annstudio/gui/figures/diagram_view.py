"""Draws a network: a circle for each unit, and a line for each weight, coloured by its sign and as bold as its size."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from annstudio.core.arrays import Array, Indices
from annstudio.core.figures import Diagram, Units
from annstudio.gui import theme
from annstudio.gui.figures.colours import faded

_MOST_UNITS = 16
_BOLDNESS_STEPS = 5


class DiagramView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._diagram = Diagram([])
        self._polished = False
        font = QFont(self.font())
        font.setPointSizeF(max(7.0, font.pointSizeF() - 1))
        self.setFont(font)

    def draw(self, diagram: Diagram, polished: bool) -> None:
        self._diagram, self._polished = diagram, polished
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (columns := self._diagram.columns):
            return
        line = self.fontMetrics().height()
        height = self.height() - line - 6
        most = int(np.clip(height // (line - 2), 3, _MOST_UNITS))
        left, right = (self._name_room(units, most) for units in (columns[0], columns[-1]))
        xs = np.linspace(left + 8, self.width() - right - 8, len(columns))
        shown = [_shown(units.count, most) for units in columns]
        ys = [_heights(units.count, len(own), height) for units, own in zip(columns, shown, strict=True)]
        radius = float(np.clip(height / max(map(len, shown)) * 0.3, 3, 9))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at, units in enumerate(columns[1:], 1):
                if units.incoming is not None:
                    weights = units.incoming[np.ix_(shown[at], shown[at - 1])]
                    self._draw_weights(painter, weights, xs[at - 1], ys[at - 1], xs[at], ys[at])
            for at, units in enumerate(columns):
                self._draw_units(painter, units, xs[at], ys[at], radius)
                self._draw_title(painter, units, xs[at], (xs[-1] - xs[0]) / max(len(xs) - 1, 1))
            self._draw_names(painter, columns[0], shown[0], ys[0], QRectF(0, 0, xs[0] - radius - 4, line), True)
            after = xs[-1] + radius + 4
            self._draw_names(
                painter, columns[-1], shown[-1], ys[-1], QRectF(after, 0, self.width() - after, line), False
            )

    def _name_room(self, units: Units, most: int) -> float:
        widths = [
            self.fontMetrics().horizontalAdvance(str(name)) + 8 for name in (*units.names[:most], *units.names[-1:])
        ]
        return float(np.clip(max(widths, default=0), 24, 0.27 * self.width()))

    def _draw_weights(self, painter: QPainter, weights: Array, x0: float, y0: Array, x1: float, y1: Array) -> None:
        levels = np.ceil(np.nan_to_num(abs(weights) / (abs(weights).max() or 1)) * _BOLDNESS_STEPS) * np.sign(weights)
        widest = 3.0 if weights.size <= 40 else 2.0 if self._polished else 1.0
        current = theme.current()
        for level in sorted(np.unique(np.nan_to_num(levels)).tolist(), key=abs):
            share = abs(level) / _BOLDNESS_STEPS
            colour = current.colour("faint" if not level else 0 if level > 0 else 5)
            painter.setPen(QPen(faded(colour, 0.15 + 0.75 * share**1.5), max(1.0, widest * share)))
            painter.drawLines([QLineF(x0, y0[j], x1, y1[i]) for i, j in np.argwhere(levels == level).tolist()])

    def _draw_units(self, painter: QPainter, units: Units, x: float, ys: Array, radius: float) -> None:
        current = theme.current()
        painter.setPen(QPen(QColor(current.muted), 1.2))
        painter.setBrush(QColor(current.surface))
        for y in ys.tolist():
            painter.drawEllipse(QPointF(x, y), radius, radius)
        if len(ys) < units.count:
            for offset in (-4, 0, 4):
                painter.drawEllipse(QPointF(x, (ys[-1] + ys[-2]) / 2 + offset), 0.5, 0.5)

    def _draw_title(self, painter: QPainter, units: Units, x: float, room: float) -> None:
        metrics = self.fontMetrics()
        text = f"{units.count} {units.title}"
        if metrics.horizontalAdvance(text) > room:
            text = str(units.count)
        width = metrics.horizontalAdvance(text)
        painter.drawText(
            QPointF(np.clip(x - width / 2, 0, self.width() - width), self.height() - metrics.descent()), text
        )

    def _draw_names(
        self, painter: QPainter, units: Units, shown: Indices, ys: Array, box: QRectF, before: bool
    ) -> None:
        painter.setPen(QColor(theme.current().ink))
        side = Qt.AlignmentFlag.AlignRight if before else Qt.AlignmentFlag.AlignLeft
        for unit, y in zip(shown.tolist(), ys.tolist(), strict=True) if units.names else ():
            name = str(units.names[unit])
            # What tells one level of a category from the next comes last.
            cut = Qt.TextElideMode.ElideLeft if "=" in name else Qt.TextElideMode.ElideRight
            text = self.fontMetrics().elidedText(name, cut, int(box.width()) + 1)
            painter.drawText(box.translated(0, y - box.height() / 2), side | Qt.AlignmentFlag.AlignVCenter, text)


def _shown(count: int, most: int) -> Indices:
    """A long column shows its first units, a gap, and its last."""
    return np.arange(count) if count <= most else np.append(np.arange(most - 2), count - 1)


def _heights(count: int, shown: int, height: float) -> Array:
    places = np.arange(shown, dtype=float)
    places[-1] += shown < count
    pitch = min(height / (places[-1] + 1), 44)
    return height / 2 + (places - places[-1] / 2) * pitch
