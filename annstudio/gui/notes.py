"""A few lines of notes, which open into the full list."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy

from annstudio.core.text import Text, tr
from annstudio.gui import theme
from annstudio.gui.widgets import ElidedLabel, button, column, label, row, scrolling

_SHOWN = 3


class Notes(QFrame):
    def __init__(self, opened: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.texts: list[str] = []
        self._opened = opened
        mark = QLabel(pixmap=theme.icon("information-outline").pixmap(16, 16), alignment=Qt.AlignmentFlag.AlignTop)
        self._lines = [ElidedLabel() for _ in range(_SHOWN)]
        self._all = label(wrap=True)
        self._all.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._list = scrolling(self._all)
        self._more = button("", tr("Show or hide the notes in full"), self._toggle, role="link")
        self._more.setStyleSheet("padding: 0")
        layout = row(mark, column(*self._lines, self._list, gap=1), self._more, margin=7)
        layout.setStretch(1, 1)
        layout.setAlignment(self._more, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        self.hide()

    def draw(self, notes: Sequence[Text]) -> None:
        self.texts = list(dict.fromkeys(map(str, notes)))
        for at, line in enumerate(self._lines):
            line.set(self.texts[at] if at < len(self.texts) else "")
            line.setVisible(at < len(self.texts) and not self._opened)
        self._all.setText("\n".join(self.texts) if self._opened else "")
        # In average Latin letters, since a Chinese character is about two of them wide.
        lengths = [
            self.fontMetrics().horizontalAdvance(text) // self.fontMetrics().averageCharWidth() for text in self.texts
        ]
        lines = sum(1 + length // 95 for length in lengths)
        self._list.setFixedHeight(min(lines, 8) * self.fontMetrics().lineSpacing() + 4)
        self._list.setVisible(self._opened)
        self._more.setText(tr("Less") if self._opened else tr("All {n}", n=len(self.texts)))
        self._more.setVisible(self._opened or len(self.texts) > _SHOWN or any(length > 110 for length in lengths))
        self.setVisible(bool(self.texts))

    def _toggle(self) -> None:
        self._opened = not self._opened
        self.draw(self.texts)
