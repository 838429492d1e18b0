"""A sheet's headings give way to its cells: they wrap, and then shorten. The whole name is in the tooltip."""

import re

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QHeaderView, QStyleOptionHeader, QWidget

from annstudio.core.arrays import Array
from annstudio.gui.widgets import fitted

_PADDING = 10
_NARROWEST, _WHEN_SCROLLING, _MOST_SPARE = 56, 104, 160
_LONGEST_WRAPPED = 80
_OPENING = tuple("([（")
# After a space, an underscore or a Chinese character, or before a bracket; but never inside brackets.
_BREAK = re.compile(r"(?:(?<=[ _\u4e00-\u9fff])|(?=[(\[（]))(?![^(\[（]*[)\]）])")


class Headings(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, parent: QWidget) -> None:
        super().__init__(orientation, parent)
        self.setSectionsClickable(True)
        self._wraps = False

    def wrap(self, wraps: bool) -> None:
        """Make room for a second line."""
        if wraps != self._wraps:
            self._wraps = wraps
            self.geometriesChanged.emit()

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(0, self.fontMetrics().lineSpacing() * self._wraps)

    def initStyleOptionForIndex(self, option: QStyleOptionHeader, section: int) -> None:
        super().initStyleOptionForIndex(option, section)
        if self.orientation() == Qt.Orientation.Horizontal:
            shorten = on_two_lines if self._wraps else fitted
            option.text = shorten(option.text, self.fontMetrics(), self.sectionSize(section) - _PADDING)
        elif self.width() == self.maximumWidth():
            option.text = fitted(option.text, self.fontMetrics(), self.width() - _PADDING)


def on_two_lines(text: str, metrics: QFontMetrics, room: int) -> str:
    advance = metrics.horizontalAdvance
    breaks = (found.start() for found in _BREAK.finditer(text[:_LONGEST_WRAPPED]))
    at = max((at for at in breaks if advance(text[:at].rstrip()) <= room), default=0)
    if not at or advance(text) <= room:
        return fitted(text, metrics, room)
    first, rest = text[:at].rstrip(), text[at:]
    second = fitted(rest, metrics, room)
    if rest.startswith(_OPENING) and not rest.startswith(second.removesuffix("…")):
        return first + "…" * (advance(first + "…") <= room)
    return f"{first}\n{second}"


def column_widths(cells: Array, headings: Array, room: int) -> Array:
    """From what each column's cells and heading need. Short headings are better than a sheet that must be scrolled."""
    widths = np.maximum(cells, headings)
    if (spare := room - widths.sum()) >= 0:
        return widths + min(spare // max(len(widths), 1), _MOST_SPARE)
    limits = np.arange(max(headings.max(initial=0), _NARROWEST), _NARROWEST - 1, -1)
    tries = np.maximum(cells, np.minimum(headings, limits[:, None]))
    fitting = tries[tries.sum(axis=1) <= room]
    return fitting[0] if len(fitting) else np.maximum(cells, np.minimum(headings, _WHEN_SCROLLING))
