"""The order of the Tab key. Qt's own is the order of making, which puts whatever was redrawn last."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def move_focus(window: QWidget, forwards: bool) -> bool:
    """To the next control as the window is read, or to the one before. False if there is no other."""
    widgets = list(_as_read(window))[:: 1 if forwards else -1]
    focused = window.focusWidget()
    after = widgets.index(focused) + 1 if focused in widgets else 0
    target = next(filter(_is_stop, widgets[after:] + widgets[:after]), focused)
    if target is focused:
        return False
    # Styles draw some focus marks only once the keyboard has been used.
    window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    target.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
    return True


def _is_stop(widget: QWidget) -> bool:
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and widget.isEnabled() and not widget.focusProxy()


def _as_read(parent: QWidget) -> Iterator[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in _ordered([child for child in children if child.isVisible() and not child.isWindow()]):
        yield child
        yield from _as_read(child)


def _ordered(siblings: list[QWidget]) -> list[QWidget]:
    """Cut into rows or, where no line runs across between them, into columns; and so on within each."""
    for start, length in ((QWidget.y, QWidget.height), (QWidget.x, QWidget.width)):
        bands: list[list[QWidget]] = []
        for widget in sorted(siblings, key=start):
            if not bands or all(start(other) + length(other) <= start(widget) for other in bands[-1]):
                bands.append([])
            bands[-1].append(widget)
        if len(bands) > 1:
            return [widget for band in bands for widget in _ordered(band)]
    return siblings
