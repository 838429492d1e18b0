"""A plot or a diagram as a PNG or an SVG, in light colours, with its title and its key.

The window's own views lay it out, off screen, and leave a list of strokes. Those are painted on the caller's thread.
"""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
import shiboken6
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QBuffer, QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QFont, QImage, QPainter, QPainterPath, QPen, QPicture, QTextDocument, QTransform
from PySide6.QtWidgets import QGraphicsPathItem, QWidget

from annstudio.core.arrays import Array
from annstudio.core.figures import Diagram, Plot
from annstudio.core.progress import checkpoint
from annstudio.gui import theme
from annstudio.gui.figures.diagram_view import DiagramView
from annstudio.gui.figures.key import key_html
from annstudio.gui.figures.plot_view import PlotView
from annstudio.gui.threads import on_window_thread

Stroke = Callable[[QPainter], object]

_MARGIN = 8
_SHARPNESS = 3
"""Image pixels to a screen pixel. A figure of 600 screen pixels then prints 15 cm wide at 300 dpi."""
_DOTS_PER_METRE = 11811
_POINTS_AT_ONCE = 40


@dataclass(frozen=True)
class Shot:
    figure: Plot | Diagram
    title: str
    width: int
    height: int
    """Of the figure itself, in screen pixels. The title and the key are added to it."""
    ranges: Sequence[Sequence[float]] | None = None
    """The x and y that a zoomed plot shows."""


def image_of(shot: Shot) -> QImage:
    size, strokes = on_window_thread(partial(_laid_out, shot))
    image = QImage(size * _SHARPNESS, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.scale(_SHARPNESS, _SHARPNESS)
        _paint(painter, size, strokes)
    image.setDotsPerMeterX(_DOTS_PER_METRE)
    image.setDotsPerMeterY(_DOTS_PER_METRE)
    return image


def png_of(shot: Shot) -> bytes:
    encoded = QBuffer()
    image_of(shot).save(encoded, "PNG")  # type: ignore[call-overload]
    return bytes(encoded.data().data())


def svg_of(shot: Shot) -> bytes:
    from PySide6.QtSvg import QSvgGenerator

    size, strokes = on_window_thread(partial(_laid_out, shot))
    # Version 1.1 is the one that can clip a zoomed plot.
    encoded, drawing = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    drawing.setOutputDevice(encoded)
    drawing.setResolution(QPicture().logicalDpiX())
    drawing.setSize(size)
    drawing.setViewBox(QRect(QPoint(), size))
    drawing.setTitle(shot.title)
    drawing.setDescription("ANN Studio")
    with QPainter(drawing) as painter:
        _paint(painter, size, strokes)
    # XML has no place for the control characters that a column's name may hold.
    text = bytes(encoded.data().data()).translate(None, bytes(set(range(32)) - set(b"\t\n\r")))
    # A reader that lacks the window's font would fall back on a serif one.
    return re.sub(rb'font-family="([^"]*)"', rb"""font-family="'\1', sans-serif" """, text)


def _paint(painter: QPainter, size: QSize, strokes: Sequence[Stroke]) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(QRect(QPoint(), size), theme.LIGHT.surface)
    for stroke in strokes:
        checkpoint()
        stroke(painter)


def _laid_out(shot: Shot) -> tuple[QSize, list[Stroke]]:
    with theme.on_paper():
        view = PlotView() if isinstance(shot.figure, Plot) else DiagramView()
        try:
            view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            view.resize(shot.width, shot.height)
            # Paper has no tooltip to give the rest of a name.
            if isinstance(view, PlotView):
                view.plotItem.getAxis("left").name_pixels = shot.width * 0.55
            else:
                view.name_share = 0.39
            view.draw(shot.figure, True)  # type: ignore[arg-type]
            view.show()
            body = _plot_strokes(view, shot) if isinstance(view, PlotView) else [_recorded(partial(_render, view))]
        finally:
            shiboken6.delete(view)
        heading = shot.title and f"<b>{html.escape(shot.title)}</b>"
        title, above = _words(heading, theme.LIGHT.ink, shot.width, 0)
        key, below = _words(key_html(shot.figure), theme.LIGHT.ink, shot.width, -1)
    size = QSize(shot.width + 2 * _MARGIN, above + shot.height + below + 2 * _MARGIN)
    return size, [_moved(_MARGIN, _MARGIN), title, _moved(0, above), *body, _moved(0, shot.height), key]


def _moved(right: int, down: int) -> Stroke:
    return lambda painter: painter.translate(right, down)


def _render(view: QWidget, painter: QPainter) -> None:
    view.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


def _words(markup: str, colour: str, width: int, larger: int) -> tuple[Stroke, int]:
    """A stroke that writes them, and their height."""
    document, font = QTextDocument(), QFont()
    font.setPointSizeF(max(7.0, font.pointSizeF() + larger))
    document.setDefaultFont(font)
    document.setHtml(f'<div align="center" style="color:{colour}">{markup}</div>')
    document.setTextWidth(width)
    return _recorded(document.drawContents), round(document.size().height()) if markup else 0


def _recorded(paint: Stroke, recorder: type[QPainter] = QPainter) -> Stroke:
    picture = QPicture()
    with recorder(picture) as painter:
        paint(painter)
    return lambda painter: painter.drawPicture(0, 0, picture)


def _plot_strokes(view: PlotView, shot: Shot) -> list[Stroke]:
    box, whole = view.plotItem.vb, QRectF(0, 0, shot.width, shot.height)
    items = sorted(box.childGroup.childItems(), key=lambda item: item.zValue())
    for item in items:
        item.hide()
    for side in ("bottom", "left"):
        axis = view.plotItem.getAxis(side)
        axis.setPen(pg.mkPen(theme.LIGHT.muted, width=0.7, cosmetic=False))
        axis.setTextPen(theme.LIGHT.ink)
    # An axis learns how wide its numbers are by painting them, and then moves the plot aside.
    for _ in range(3):
        view.plotItem.layout.activate()
        if shot.ranges:
            box.setRange(xRange=shot.ranges[0], yRange=shot.ranges[1], padding=0)
        else:
            view.show_all()
        view.scene().prepareForPaint()
        axes = _recorded(lambda painter: view.scene().render(painter, whole, whole))
    frame = box.mapRectToScene(box.rect())
    layers = [_item_stroke(item) for item in items]
    return [axes, QPainter.save, lambda painter: painter.setClipRect(frame), *layers, QPainter.restore]


def _item_stroke(item: Any) -> Stroke:
    """In pixels, not the plot's units: an SVG keeps too few digits for dates, and Word scales pens with the rest."""
    place = item.sceneTransform()
    if isinstance(item, pg.PlotCurveItem):
        return partial(_line, _in_pixels(place, *item.getData()), _scalable(item.opts["pen"]))
    if isinstance(item, pg.ScatterPlotItem):
        look = item.opts
        mark = QTransform.fromScale(look["size"], look["size"]).map(Symbols[look["symbol"]])
        return partial(_marks, _in_pixels(place, *item.getData()), mark, _scalable(look["pen"]), QBrush(look["brush"]))
    if isinstance(item, QGraphicsPathItem):
        area, brush = place.map(item.path()), item.brush()
        return lambda painter: painter.fillPath(area, brush)

    def paint(painter: QPainter) -> None:
        painter.setTransform(place)
        painter.setOpacity(item.opacity())
        item.paint(painter, None, None)

    return _recorded(paint, _PixelPainter)


class _PixelPainter(QPainter):
    def drawPolygon(self, polygon: Any) -> None:  # type: ignore[override]
        place = self.transform()
        self.resetTransform()
        self.setPen(_scalable(self.pen()))
        super().drawPolygon(place.map(polygon))
        self.setTransform(place)


def _in_pixels(place: QTransform, x: Array, y: Array) -> Array:
    return np.column_stack([place.m11() * x + place.dx(), place.m22() * y + place.dy()]).clip(-1e6, 1e6)


def _scalable(pen: QPen) -> QPen:
    pen = QPen(pen)
    pen.setCosmetic(False)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return pen


def _line(points: Array, pen: QPen, painter: QPainter) -> None:
    """A long line that crosses itself paints many times faster in pieces."""
    size = _POINTS_AT_ONCE if pen.style() == Qt.PenStyle.SolidLine else max(len(points), 1)
    # An overlap rounds the joints between pieces, but would show on a faint line.
    overlap = int(pen.color().alphaF() == 1)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    for first in range(0, len(points) - 1, size):
        checkpoint()
        x, y = points[max(first - overlap, 0) : first + size + 1].T
        painter.strokePath(pg.arrayToQPath(x, y, connect="finite"), pen)


def _marks(points: Array, mark: QPainterPath, pen: QPen, brush: QBrush, painter: QPainter) -> None:
    painter.setPen(pen)
    painter.setBrush(brush)
    for x, y in points.tolist():
        painter.drawPath(mark.translated(QPointF(x, y)))
