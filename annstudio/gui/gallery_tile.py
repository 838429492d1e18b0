"""An example as a button: its picture and its title."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QEnterEvent, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QPushButton

from annstudio.core.resources import resource
from annstudio.examples.base import Example
from annstudio.gui import theme
from annstudio.gui.widgets import describe

PICTURE = (192, 120)
"""As shown. The files have twice as many pixels each way."""
_EDGE = 7
WIDTH = PICTURE[0] + 2 * _EDGE


def picture_path(name: str, dark: bool) -> str:
    return str(resource("examples", "pictures", f"{name}-{'dark' if dark else 'light'}.png"))


class Tile(QPushButton):
    noticed = Signal(object)
    """The pointer or the focus has come to its example."""

    def __init__(self, example: Example, action: Callable[[Example], object], width: int = WIDTH) -> None:
        super().__init__()
        self.example = example
        self.setProperty("role", "tile")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAutoDefault(False)
        describe(self, example.title, example.watch)
        self.setAccessibleDescription(str(example.watch))
        inner = width - 2 * _EDGE
        self._frame = QRect(_EDGE, _EDGE, inner, inner * PICTURE[1] // PICTURE[0])
        self.setFixedSize(width, self._frame.bottom() + 2 * self.fontMetrics().lineSpacing() + 2 * _EDGE + 2)
        self.clicked.connect(lambda: action(example))

    @cached_property
    def picture(self) -> QPixmap:
        """Read when it is first painted, so that tiles out of sight cost nothing."""
        return QPixmap(picture_path(self.example.name, theme.current() is theme.DARK))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
            painter.drawPixmap(self._frame, self.picture)
            font = self.font()
            font.setWeight(font.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(QColor(theme.current().ink))
            words = self.rect().adjusted(_EDGE + 1, self._frame.bottom() + _EDGE, -_EDGE, -2)
            painter.drawText(words, Qt.TextFlag.TextWordWrap, str(self.example.title))
            if self.hasFocus():
                painter.setPen(QPen(QColor(theme.current().accent), 2))
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 8, 8)

    def enterEvent(self, event: QEnterEvent) -> None:
        super().enterEvent(event)
        self.noticed.emit(self.example)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.noticed.emit(self.example)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)
