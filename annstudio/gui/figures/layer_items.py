"""A pyqtgraph item for each type of layer. Items are kept from frame to frame, and only given new data."""

from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF
from PySide6.QtWidgets import QGraphicsPathItem

from annstudio.core.arrays import Array
from annstudio.core.figures import Band, Bars, Curve, Image, Labels, Layer, Points, Tiles
from annstudio.gui import theme
from annstudio.gui.figures.colours import coloured, faded, limits_of

_ENVELOPE_STEPS = 1000
_SMOOTH_POINTS = 1500
_MOST_WIDE_CROSSINGS = 50
_SYMBOLS = {"dot": "o", "ring": "o", "cross": "x", "diamond": "d"}
_ANGLES = np.radians(np.arange(30, 390, 60))
_CORNERS = {
    "square": np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]),
    "hexagon": np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) / np.sqrt(3),
}


def new_item(layer: Layer) -> Any:
    makers = {
        Curve: pg.PlotCurveItem,
        Points: pg.ScatterPlotItem,
        Bars: lambda: pg.BarGraphItem(x=[], height=[], width=1),
        Band: QGraphicsPathItem,
        Image: lambda: pg.ImageItem(axisOrder="row-major"),
        Tiles: TilesItem,
        Labels: LabelsItem,
    }
    return makers[type(layer)]()


def fill_item(item: Any, layer: Layer, polished: bool, pixel: float = 1) -> None:
    """Wide antialiased lines cost ten times as much, so they wait until the picture is `polished` (at rest).

    A `pixel` is so many of the screen's dots. Where it is several, thin lines are wide too, and need no smoothing.
    """
    current = theme.current()
    match layer:
        case Curve():
            smooth = len(layer.x) <= (_SMOOTH_POINTS if polished else 320)
            bold = smooth and polished and not _is_jagged(layer.y)
            pen = pg.mkPen(
                faded(current.colour(layer.colour), 0.35 if layer.style == "faint" else 1),
                width=pixel * (1.8 if bold and layer.style == "solid" else 1),
                style=Qt.PenStyle.DashLine if layer.style == "dashed" else Qt.PenStyle.SolidLine,
            )
            item.setData(
                layer.x, layer.y, pen=pen, antialias=bold or (pixel == 1 and (smooth or polished)), connect="finite"
            )
        case Points():
            known = np.isfinite(layer.x) & np.isfinite(layer.y)
            count, colour = int(known.sum()), current.colour(layer.colour)
            size = layer.size or (9 if count <= 25 else 6 if count <= 400 else 4.5)
            look = _look(colour.name(), current.surface, layer.symbol == "ring", size, pixel)
            item.setData(layer.x[known], layer.y[known], symbol=_SYMBOLS[layer.symbol], antialias=True, **look)
        case Bars():
            colour = current.colour(layer.colour)
            heights = np.nan_to_num(layer.height, posinf=0, neginf=0)
            upright = {"x": layer.x, "y0": layer.base, "height": heights, "width": layer.width, "y": None, "x0": None}
            sideways = {"y": layer.x, "x0": layer.base, "width": heights, "height": layer.width, "x": None, "y0": None}
            item.setOpts(**(sideways if layer.sideways else upright), brush=colour, pen=pg.mkPen(None))
        case Band():
            outline = np.append(layer.x, layer.x[::-1]), np.append(layer.low, layer.high[::-1])
            item.setPath(pg.arrayToQPath(*outline))
            item.setPen(pg.mkPen(None))
            item.setBrush(faded(current.colour(layer.colour), 0.2))
        case Image():
            left, right, bottom, top = layer.extent
            item.setImage(coloured(layer.values, layer.scale, limits_of(layer)), levels=None, autoLevels=False)
            item.setRect(left, bottom, right - left, top - bottom)
            item.setOpacity(0.28 if layer.scale == "classes" else 1)
        case Tiles() | Labels():
            item.set(layer)


def _is_jagged(y: Array) -> bool:
    """A wide line costs by its length, and noise crosses the picture hundreds of times."""
    known = y[np.isfinite(y)] / 2
    return len(known) > 2 and float(np.abs(np.diff(known) / (np.ptp(known) or 1)).sum()) > _MOST_WIDE_CROSSINGS


@lru_cache(maxsize=256)
def _look(colour: str, surface: str, ring: bool, size: float, pixel: float) -> dict[str, Any]:
    """pyqtgraph renders a symbol anew for each new pen or brush, so these are kept."""
    if ring:
        return {"pen": pg.mkPen(colour, width=pixel), "brush": pg.mkBrush(None), "size": size + 2}
    edge = pg.mkPen(surface, width=0.7 * pixel) if size >= 6 else pg.mkPen(None)
    return {"pen": edge, "brush": pg.mkBrush(faded(QColor(colour), 0.95 if size >= 6 else 0.65)), "size": size}


def envelope(x: Array, y: Array) -> tuple[Array, Array]:
    """A long curve as the low and the high of each short stretch, which looks the same and draws far faster."""
    size = len(x) // _ENVELOPE_STEPS
    if size < 4:
        return x, y
    firsts = np.arange(0, len(x), size)
    # Only a stretch that runs from left to right can be summed up so. The few where a new line begins are left out.
    turns = np.logical_or.reduceat(~(np.diff(x, append=x[-1]) >= 0), firsts)
    if turns.mean() > 0.05:
        return x, y
    ends = np.column_stack([np.fmin.reduceat(y, firsts), np.fmax.reduceat(y, firsts)])
    ends[turns] = np.nan
    return np.append(np.repeat(x[firsts], 2), x[-1]), np.append(ends.ravel(), y[-1])


def bounds(layer: Layer) -> tuple[Array, Array]:
    """x and y values that span the layer."""
    match layer:
        case Image():
            return np.array(layer.extent[:2]), np.array(layer.extent[2:])
        case Band():
            return layer.x, np.append(layer.low, layer.high)
        case Tiles():
            return np.append(layer.x - 0.6, layer.x + 0.6), np.append(layer.y - 0.6, layer.y + 0.6)
        case Bars():
            half = layer.width / 2
            spans = np.append(layer.x - half, layer.x + half), np.append(layer.base + layer.height, layer.base)
            return (spans[1], spans[0]) if layer.sideways else spans
    return layer.x, layer.y


class TilesItem(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._cells: list[tuple[QPolygonF, QColor]] = []
        self._box = QRectF()

    def set(self, tiles: Tiles) -> None:
        self.prepareGeometryChange()
        sizes = np.ones(len(tiles.x)) if tiles.sizes is None else tiles.sizes
        corners = np.column_stack([tiles.x, tiles.y])[:, None] + sizes[:, None, None] * _CORNERS[tiles.shape]
        colours = coloured(tiles.values, tiles.scale, limits_of(tiles)).tolist()
        empty = QColor(theme.current().hover)
        self._cells = [
            (QPolygonF([QPointF(*corner) for corner in cell]), QColor(*colour) if colour[3] else empty)
            for cell, colour, size in zip(corners.tolist(), colours, sizes, strict=True)
            if size > 0
        ]
        x, y = bounds(tiles)
        self._box = QRectF(x.min(), y.min(), np.ptp(x), np.ptp(y)) if x.size else QRectF()
        self.update()

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pg.mkPen(theme.current().surface))
        for polygon, colour in self._cells:
            painter.setBrush(colour)
            painter.drawPolygon(polygon)


class LabelsItem(pg.GraphicsObject):  # type: ignore[misc]
    """Plain text centred on points, at the same size whatever the zoom."""

    def __init__(self) -> None:
        super().__init__()
        self._labels: Labels | None = None

    def set(self, labels: Labels) -> None:
        self._labels = labels
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        if (labels := self._labels) is None:
            return
        to_screen = painter.transform()
        painter.resetTransform()
        painter.setPen(theme.current().colour(labels.colour))
        for x, y, text in zip(labels.x.tolist(), labels.y.tolist(), labels.texts, strict=True):
            centre = to_screen.map(QPointF(x, y))
            painter.drawText(
                QRectF(centre.x() - 100, centre.y() - 20, 200, 40), Qt.AlignmentFlag.AlignCenter, str(text)
            )
