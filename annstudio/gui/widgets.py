"""Small building blocks. Users' text goes through these, so that Qt never takes it for markup."""

import html
import re
from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QBoxLayout,
    QComboBox,
    QDialog,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QTabBar,
    QWidget,
)

from annstudio.core.language import spaced
from annstudio.core.text import Text
from annstudio.gui import theme
from annstudio.gui.focus import move_focus

GAP = 8
STRETCH = None
_LAST_BRACKET = re.compile(r"(?<=\S)\s*[(\[（][^()\[\]（）]*[)\]）]$")


def label(text: Text = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(str(text), wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(1)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def notice(text: Text = "") -> QLabel:
    """What stands in the middle of an empty view."""
    made = label(text, "muted", wrap=True)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def show_text(shown: QLabel, texts: Iterable[Text | None], separator: str = " ") -> None:
    """Set a label's text, and hide the label while it has none."""
    pieces = [str(text) for text in texts if text]
    shown.setText(spaced(pieces) if separator == " " else separator.join(pieces))
    shown.setVisible(bool(shown.text()))


def complain(editor: QWidget, complaint: QLabel, problem: Text | None) -> None:
    """Mark what was typed as wrong and say why, or with None, take that back."""
    if problem or complaint.text():
        show_text(complaint, [problem])
        editor.setProperty("invalid", bool(problem))
        editor.style().polish(editor)


def smaller(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(max(7.0, font.pointSizeF() - 1))
    return small


def fitted(text: Text, metrics: QFontMetrics, room: float) -> str:
    """A name within so many pixels. Units in brackets go first, and then its middle, since both ends may tell."""
    whole = kept = str(text)
    while metrics.horizontalAdvance(kept + "…" * (kept != whole)) > room:
        if (shorter := _LAST_BRACKET.sub("", kept)) == kept:
            return metrics.elidedText(kept, Qt.TextElideMode.ElideMiddle, int(room))
        kept = shorter
    return kept + "…" * (kept != whole)


def tip(text: Text) -> str:
    """Plain text as a tooltip that wraps."""
    return f"<p>{html.escape(str(text))}</p>".replace("\n", "<br>")


def describe(widget: QWidget, name: Text, help: Text = "") -> None:
    widget.setAccessibleName(str(name))
    widget.setToolTip(tip(help or name))


def button(text: Text, help: Text, action: Callable[[], object], icon: str = "", role: str = "") -> QPushButton:
    made = QPushButton(str(text).replace("&", "&&"))
    made.setProperty("role", role)
    if icon:
        made.setIcon(theme.icon(icon, "white" if role == "primary" else None))
    describe(made, text or help, help)
    made.clicked.connect(lambda: action())
    return made


def pills(name: Text, help: Text = "") -> QTabBar:
    made = QTabBar(drawBase=False, expanding=False)
    made.setProperty("role", "pills")
    describe(made, name, help)
    return made


def row(*items: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, gap)


def column(*items: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, gap)


def _box(
    direction: QBoxLayout.Direction, items: Iterable[QWidget | QLayout | None], margin: int, gap: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(gap)
    for item in items:
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, QWidget):
            box.addWidget(item)
        else:
            box.addLayout(item)
    return box


def panel(layout: QLayout | None = None, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    if layout:
        frame.setLayout(layout)
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def splitter(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Widgets with their shares of the room."""
    made = QSplitter(orientation, handleWidth=GAP, childrenCollapsible=False)
    for at, (widget, share) in enumerate(parts):
        made.addWidget(widget)
        made.setStretchFactor(at, share)
    made.setSizes([1000 * share for _, share in parts])
    return made


def finish_typing() -> None:
    """Enter the cell that is being typed in. A shortcut or a toolbar button would otherwise act on its old value."""
    editor = QApplication.focusWidget()
    viewport = editor and editor.parentWidget()
    if viewport and isinstance(view := viewport.parentWidget(), QAbstractItemView):
        view.setFocus()


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: Text) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(str(title))

    def focusNextPrevChild(self, next: bool) -> bool:
        return move_focus(self, next)


class ElidedLabel(QLabel):
    """One line that shortens itself to fit, with the whole text as its tooltip."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def set(self, text: Text) -> None:
        if str(text) != self.text():
            self.setText(str(text))
            self.setToolTip(tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self.sizeHint().width(), 120), super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


class Combo(QComboBox):
    """Stays narrow whatever its items, and lets the wheel scroll past it."""

    def __init__(self, characters: int = 8) -> None:
        super().__init__(maxVisibleItems=20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def draw(self, items: list[str], chosen: int | None = None) -> None:
        """The same items are left alone, and so is the choice among them if none is given."""
        if items != [self.itemText(at) for at in range(self.count())]:
            self.clear()
            self.addItems(items)
        if chosen is not None:
            self.setCurrentIndex(chosen)

    def minimumSizeHint(self) -> QSize:
        return QSize(56, super().minimumSizeHint().height())

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 28, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
