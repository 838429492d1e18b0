"""Draws a network: a circle for each unit, and a line for each weight, coloured by its sign and as bold as its size."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from annstudio.core.arrays import Array, Indices
from annstudio.core.figures import Diagram, Light, Units
from annstudio.core.text import tr
from annstudio.gui import theme
from annstudio.gui.figures.colours import faded
from annstudio.gui.figures.response_popup import ResponsePopup
from annstudio.gui.widgets import smaller, tip
from annstudio.training.arithmetic.writing import short

_MOST_UNITS = 16
_BOLDNESS_STEPS = 5
_UNSEEN = 0.03
_UNLIT = 0.25
_MOVES = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}

Place = tuple[int, int]
"""A column, and a unit in it."""


@dataclass(frozen=True)
class _Layout:
    xs: Array
    shown: list[Indices]
    ys: list[Array]
    radius: float


class DiagramView(QWidget):
    name_share = 0.27
    """The most of the width that the names on one side may take."""

    def __init__(self) -> None:
        super().__init__()
        self._diagram = self._painted = Diagram([])
        self._polished = False
        self.setFont(smaller(self.font()))
        self.pointed: Place | None = None
        self.popup: ResponsePopup | None = None
        self._kept: Place | None = None
        """A unit that was reached by keys, and is shown even if its column is too long to show all."""
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._explain()

    def draw(self, diagram: Diagram, polished: bool) -> None:
        self._diagram, self._polished = diagram, polished
        if (place := self.pointed) and not (place[0] < len(diagram.columns) and place[1] < self._count(place[0])):
            self._point_at(None)
        elif self.popup and not self.popup.working:
            self._offer()
        # Late in training, most frames would paint what looks the same.
        if polished or not _alike(diagram, self._painted):
            self._painted = diagram
            self.update()

    def centre_of(self, place: Place) -> QPointF:
        layout, (column, unit) = self._layout(), place
        return QPointF(layout.xs[column], layout.ys[column][abs(layout.shown[column] - unit).argmin()])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._diagram.columns:
            return
        layout, at = self._layout(), event.position()
        column = int(abs(layout.xs - at.x()).argmin())
        gaps = np.hypot(layout.xs[column] - at.x(), layout.ys[column] - at.y())
        self._point_at((column, int(layout.shown[column][gaps.argmin()])) if gaps.min() <= layout.radius + 6 else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = next((move for key, move in _MOVES.items() if key == event.key()), None)
        if move and self._diagram.columns and not event.modifiers() & Qt.KeyboardModifier.AltModifier:
            column, unit = np.add(self.pointed, move).tolist() if self.pointed else (1, 0)
            column = min(max(column, 0), len(self._diagram.columns) - 1)
            self._kept = (column, min(max(unit, 0), self._count(column) - 1))
            self._point_at(self._kept)
        elif event.key() == Qt.Key.Key_Escape and self.pointed:
            self._point_at(None)
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._point_at(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._point_at(None)

    def _count(self, column: int) -> int:
        return self._diagram.columns[column].count

    def _point_at(self, place: Place | None) -> None:
        if place != self.pointed:
            self.pointed, self._kept = place, place and self._kept
            self._explain()
            self._offer()
            self.update()

    def _explain(self) -> None:
        help = tr("Point at a unit, or use the arrow keys, to see what it responds to.")
        self.setAccessibleDescription(help)
        self.setToolTip("" if self.pointed else tip(help))

    def _offer(self) -> None:
        if self.pointed and self._diagram.response:
            self.popup = self.popup or ResponsePopup(self)
            beside = self.mapToGlobal(self.centre_of(self.pointed).toPoint())
            self.popup.offer(self._diagram.response(*self.pointed), beside)
        elif self.popup:
            self.popup.withdraw()

    def _layout(self) -> _Layout:
        columns, light, line = self._diagram.columns, self._diagram.light, self.fontMetrics().height()
        height = self.height() - line - 6
        # Chinese letters come from another font, whose size the widget's own does not tell.
        names = "".join(str(name) for units in (columns[0], columns[-1]) for name in units.names[:_MOST_UNITS])
        pitch = max(line - 2, self.fontMetrics().tightBoundingRect("".join(set(names))).height() + 3)
        most = int(np.clip(height // pitch, 3, _MOST_UNITS))
        left, right = (self._name_room(units, most) for units in (columns[0], columns[-1]))
        xs = np.linspace(left + 8, self.width() - right - 8, len(columns))
        kept = dict([self._kept] if self._kept else [(light.column, light.units[0])] if light and light.units else [])
        shown = [_shown(units.count, most, kept.get(at)) for at, units in enumerate(columns)]
        ys = [_heights(units.count, len(own), height) for units, own in zip(columns, shown, strict=True)]
        return _Layout(xs, shown, ys, float(np.clip(height / max(map(len, shown)) * 0.3, 3, 9)))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (columns := self._diagram.columns):
            return
        layout, light, line = self._layout(), self._diagram.light, self.fontMetrics().height()
        xs, shown, ys, radius = layout.xs, layout.shown, layout.ys, layout.radius
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at, units in enumerate(columns[1:], 1):
                if units.incoming is not None:
                    weights = units.incoming[np.ix_(shown[at], shown[at - 1])]
                    lit = _lit_weights(light, at, shown[at], shown[at - 1])
                    self._draw_weights(painter, weights, lit, xs[at - 1], ys[at - 1], xs[at], ys[at])
            for at, units in enumerate(columns):
                self._draw_units(painter, units, xs[at], ys[at], radius)
                self._draw_title(painter, units, xs[at], (xs[-1] - xs[0]) / max(len(xs) - 1, 1))
            self._draw_names(painter, columns[0], shown[0], ys[0], QRectF(0, 0, xs[0] - radius - 4, line), True)
            after = xs[-1] + radius + 4
            self._draw_names(
                painter, columns[-1], shown[-1], ys[-1], QRectF(after, 0, self.width() - after, line), False
            )
            if light:
                self._draw_light(painter, light, layout)
            self._draw_focus(painter, radius)

    def _draw_light(self, painter: QPainter, light: Light, layout: _Layout) -> None:
        if (at := light.column) is None:
            return
        current, metrics, radius = theme.current(), self.fontMetrics(), layout.radius
        lit = _lit_units(light, at, layout.shown[at])
        for unit, y, on in zip(layout.shown[at].tolist(), layout.ys[at].tolist(), lit, strict=True):
            if on:
                painter.setPen(QPen(faded(QColor(current.accent), 0.35), radius * 0.7))
                painter.setBrush(QColor(current.accent))
                painter.drawEllipse(QPointF(layout.xs[at], y), radius, radius)
            if light.values is not None:
                text = short(light.values[unit])
                width, height = metrics.horizontalAdvance(text) + 6, metrics.height() - 3
                is_last = at == len(layout.xs) - 1
                left = layout.xs[at] + (-radius - 5 - width if is_last else radius + 5)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(current.selected))
                painter.drawRoundedRect(box := QRectF(left, y - height / 2, width, height), 3, 3)
                painter.setPen(QColor(current.ink))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)

    def _draw_focus(self, painter: QPainter, radius: float) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self.pointed:
            painter.setPen(QPen(QColor(theme.current().ink), 2))
            painter.drawEllipse(self.centre_of(self.pointed), radius + 2, radius + 2)
        elif self.hasFocus():
            painter.setPen(QColor(theme.current().accent))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)

    def _name_room(self, units: Units, most: int) -> float:
        widths = [
            self.fontMetrics().horizontalAdvance(str(name)) + 8 for name in (*units.names[:most], *units.names[-1:])
        ]
        return float(np.clip(max(widths, default=0), 24, self.name_share * self.width()))

    def _draw_weights(
        self, painter: QPainter, weights: Array, lit: Array, x0: float, y0: Array, x1: float, y1: Array
    ) -> None:
        levels = np.ceil(np.nan_to_num(abs(weights) / (abs(weights).max() or 1)) * _BOLDNESS_STEPS) * np.sign(weights)
        widest = 3.0 if weights.size <= 40 else 2.0 if self._polished else 1.0
        current = theme.current()
        for level in sorted(np.unique(np.nan_to_num(levels)).tolist(), key=abs):
            share = abs(level) / _BOLDNESS_STEPS
            colour = current.colour("faint" if not level else 0 if level > 0 else 5)
            opacity = 0.15 + 0.75 * share**1.5
            # Even a weight of zero has to stand out when it is lit.
            for own, shown in ((~lit, _UNLIT * opacity), (lit, max(opacity, 0.6 * bool(self._diagram.light)))):
                if lines := [QLineF(x0, y0[j], x1, y1[i]) for i, j in np.argwhere(own & (levels == level)).tolist()]:
                    painter.setPen(QPen(faded(colour, shown), max(1.0, widest * share)))
                    painter.drawLines(lines)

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
            flags = side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
            painter.drawText(box.translated(0, y - box.height() / 2), flags, text)


def _alike(new: Diagram, old: Diagram) -> bool:
    if [(one.count, one.title) for one in new.columns] != [(one.count, one.title) for one in old.columns]:
        return False
    pairs = ((one.incoming, other.incoming) for one, other in zip(new.columns, old.columns, strict=True))
    return all(
        now is None
        or (
            then is not None
            and abs(now[:_MOST_UNITS] - then[:_MOST_UNITS]).max() <= _UNSEEN * abs(then[:_MOST_UNITS]).max()
        )
        for now, then in pairs
    )


def _shown(count: int, most: int, kept: int | None) -> Indices:
    """A long column shows its first units, a gap, and its last or else the one that must be kept in view."""
    if count <= most:
        return np.arange(count)
    return np.append(np.arange(most - 2), kept if kept is not None and most - 2 <= kept < count else count - 1)


def _lit_units(light: Light, column: int, shown: Indices) -> Array:
    return np.isin(shown, shown if light.units is None else light.units) & (light.column in (None, column))


def _lit_weights(light: Light | None, column: int, own: Indices, before: Indices) -> Array:
    """Of the weights into a column. Without a light, all."""
    lit = np.full((len(own), len(before)), light is None)
    if light and light.weights == "incoming":
        lit[_lit_units(light, column, own)] = True
    elif light and light.weights == "outgoing":
        lit[:, _lit_units(light, column - 1, before)] = True
    return lit


def _heights(count: int, shown: int, height: float) -> Array:
    places = np.arange(shown, dtype=float)
    places[-1] += shown < count
    pitch = min(height / (places[-1] + 1), 44)
    return height / 2 + (places - places[-1] / 2) * pitch
