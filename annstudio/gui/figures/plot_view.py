"""Draws a Plot with pyqtgraph. The wheel zooms, dragging pans, and a double click shows everything again."""

import html
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QResizeEvent

from annstudio.core.arrays import Array, thinned
from annstudio.core.figures import Axis, Curve, Labels, Layer, Options, Plot, Points
from annstudio.gui import theme
from annstudio.gui.figures.layer_items import bounds, envelope, fill_item, new_item
from annstudio.gui.figures.ruler import Ruler
from annstudio.gui.widgets import fitted, smaller

_MOST_POINTS, _MOST_MOVING_POINTS = 3000, 400
_HEADROOM = 0.12
_DRAG_PIXELS = 2

Range = tuple[float, float]


class PlotView(pg.PlotWidget):  # type: ignore[misc]
    chosen = Signal(object)

    def __init__(self) -> None:
        rulers = {side: Ruler(side) for side in ("bottom", "left")}
        super().__init__(background=theme.current().surface, enableMenu=False, axisItems=rulers)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(2, 6, 12, 3)
        self._box = self.plotItem.vb
        self._box.disableAutoRange()
        self._box.sigRangeChangedManually.connect(self._zoom)
        self._plot = Plot([])
        self._axes: tuple[Axis, Axis] | None = None
        self._layers: list[Layer] = []
        self._items: list[Any] = []
        self._zoomed = self._polished = False
        self._ranges: list[Range] = []
        self._held_at: QPointF | None = None
        self._pointer: tuple[bool, bool] | None = None

    def draw(self, plot: Plot, polished: bool) -> None:
        self._plot, self._polished = plot, polished
        if self._axes != (axes := (replace(plot.x, limits=None), replace(plot.y, limits=None))):
            self._axes, self._zoomed, self._ranges = axes, False, []
            self._dress("bottom", plot.x)
            self._dress("left", plot.y)
            self._box.invertY(plot.y.inverted)
        if plot.equal != bool(self._box.state["aspectLocked"]):
            self._box.setAspectLocked(plot.equal)
        if self._pointer != (pointer := (plot.on_drag is None, plot.on_click is None)):
            self._pointer = pans, ignores_clicks = pointer
            self._box.setMouseEnabled(pans, pans)
            self.viewport().setCursor(
                Qt.CursorShape.ArrowCursor if ignores_clicks else Qt.CursorShape.PointingHandCursor
            )

        layers = [_as_drawn(layer, plot, polished) for layer in plot.layers]
        if list(map(type, layers)) != list(map(type, self._layers)):
            for item in self._items:
                self._box.removeItem(item)
            self._items, self._layers = [new_item(layer) for layer in layers], []
            for depth, item in enumerate(self._items):
                item.setZValue(depth)
                self._box.addItem(item, ignoreBounds=True)
        for at, (item, layer) in enumerate(zip(self._items, layers, strict=True)):
            if not (self._layers and _same_points(layer, self._layers[at])):
                fill_item(item, layer, polished, self._pen_scale)
        self._layers = layers
        if not self._zoomed:
            self.show_all()

    @property
    def _pen_scale(self) -> float:
        """Pens are measured in the screen's own dots, except in a picture that is being saved."""
        return 1 if self.testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen) else self.devicePixelRatioF()

    @property
    def zoom(self) -> list[list[float]] | None:
        """The ranges of x and y, if the user has chosen them."""
        return self._box.viewRange() if self._zoomed else None

    def show_all(self) -> None:
        spans, axes = [bounds(layer) for layer in self._layers], (self._plot.x, self._plot.y)
        ranges = [_range([span[at] for span in spans], axis) for at, axis in enumerate(axes)]
        if not self._polished and self._ranges:
            ranges = [
                needed if axis.limits or axis.names else _steadied(needed, shown)
                for needed, shown, axis in zip(ranges, self._ranges, axes, strict=True)
            ]
        if self._zoomed or self._polished or ranges != self._ranges:
            self._box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self._zoomed, self._ranges = False, ranges

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._act(self._plot.on_click, event):
            self.show_all()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._act(self._plot.on_click, event)
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._act(self._plot.on_drag, event, self._held_at)
        super().mouseMoveEvent(event)

    def _act(
        self, action: Callable[[float, float], Options] | None, event: QMouseEvent, since: QPointF | None = None
    ) -> bool:
        """A quick drag is reported in leaps, so the action is also taken all the way from `since`."""
        held, end = event.buttons() == Qt.MouseButton.LeftButton, event.position()
        self._held_at = end if held else None
        if action is None or not held:
            return False
        leap = QPointF() if since is None else end - since
        count, options = int(leap.manhattanLength() / _DRAG_PIXELS) + 1, dict[str, Any]()
        for back in reversed(range(count)):
            point = self._box.mapSceneToView(self.mapToScene((end - leap * (back / count)).toPoint()))
            options |= action(point.x(), point.y())
        if options:
            self.chosen.emit(options)
        return True

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        # pyqtgraph also calls this while it is still being built, and once it is closed.
        for side in ("bottom", "left") if vars(self).get("_axes") and self.plotItem else ():
            self._label(side)

    def _label(self, side: str) -> None:
        axis = self.plotItem.getAxis(side)
        room = self.width() - 90 if side == "bottom" else self.height() - 30
        text = fitted(axis.about.label, QFontMetrics(axis.label.font()), room)
        axis.setLabel(html.escape(text) or None)

    def _zoom(self) -> None:
        self._zoomed = True

    def _dress(self, side: str, about: Axis) -> None:
        current, axis, font = theme.current(), self.plotItem.getAxis(side), smaller(self.font())
        axis.setPen(current.border)
        axis.setTextPen(current.muted)
        axis.setStyle(tickFont=font, maxTickLevel=0, hideOverlappingLabels=30)
        axis.label.setFont(font)
        axis.about = about
        self._label(side)
        if side == "bottom":
            axis.setHeight(QFontMetrics(font).height() * (2 if about.label else 1) + 6)
        self.plotItem.showAxis(side, not about.hidden)


def _as_drawn(layer: Layer, plot: Plot, polished: bool) -> Layer:
    if not isinstance(layer, Curve | Points | Labels):
        return layer
    x, y = np.asarray(layer.x, float), np.asarray(layer.y, float)
    if isinstance(layer, Curve):
        x, y = envelope(x, y)
    elif isinstance(layer, Points):
        few = thinned(len(x), _MOST_POINTS if polished else _MOST_MOVING_POINTS)
        x, y = x[few], y[few]
    x, y = (
        np.log10(np.where(values > 0, values, np.nan)) if axis.log else values
        for values, axis in ((x, plot.x), (y, plot.y))
    )
    return replace(layer, x=x, y=y)


def _same_points(new: Layer, old: Layer) -> bool:
    if not isinstance(new, Points) or not isinstance(old, Points):
        return False
    same_look = (new.colour, new.symbol, new.size) == (old.colour, old.symbol, old.size)
    return same_look and np.array_equal(new.x, old.x) and np.array_equal(new.y, old.y)


def _range(spans: list[Array], axis: Axis) -> Range:
    if axis.limits:
        return (np.log10(axis.limits[0]), np.log10(axis.limits[1])) if axis.log else axis.limits
    if axis.names:
        return -0.5, len(axis.names) - 0.5
    values = np.concatenate([np.empty(0), *spans])
    values = values[np.isfinite(values)].clip(-1e300, 1e300)
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    margin = 0.04 * (high - low) if high - low > 1e-12 * abs(high) else max(abs(high) / 10, 0.5)
    return low - margin, high + margin


def _steadied(needed: Range, shown: Range) -> Range:
    """Axes that move with every frame are hard to read and slow to paint, so they move seldom, and leave room."""
    (low, high), span = needed, needed[1] - needed[0]
    if shown[0] <= low + 0.03 * span and high - 0.03 * span <= shown[1] and span > 0.7 * (shown[1] - shown[0]):
        return shown
    return low - _HEADROOM * span * (low < shown[0] - 0.03 * span), high + _HEADROOM * span * (high > shown[1])
