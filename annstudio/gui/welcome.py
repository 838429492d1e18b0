"""The first screen: open something, or try an example."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from annstudio.core.text import tr
from annstudio.examples import examples
from annstudio.examples.base import Example
from annstudio.gui import preferences, theme
from annstudio.gui.intents import Session
from annstudio.gui.widgets import STRETCH, button, column, discard, label, panel, row

_WIDTH = 820


class Welcome(QWidget):
    def __init__(self, session: Session, open_file: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        words = column(
            label("ANN Studio", "title"),
            label(tr("Open a table, pick a network, watch it learn, and get an honest verdict."), "muted"),
            gap=2,
        )
        self.open = button(
            tr("Open a table…"), tr("Open a table, or a saved network"), open_file, "folder-open-outline", "primary"
        )
        self.open.setMinimumSize(170, 38)
        hint = label(tr("or drop a file here, or paste cells from a spreadsheet"), "muted")
        body = column(row(QLabel(pixmap=theme.logo().pixmap(64, 64)), words, STRETCH, gap=16), gap=12)
        body.addSpacing(8)
        body.addLayout(row(self.open, hint, STRETCH, gap=12))

        self.recent: list[QPushButton] = []
        self._recent_row = row(label(tr("Recent"), "heading"), STRETCH)
        self._recent_panel = panel(self._recent_row)
        body.addWidget(self._recent_panel)

        body.addSpacing(8)
        body.addWidget(label(tr("Or watch an example"), "heading"))
        self.tiles = {name: self._tile(example) for name, example in examples().items() if example.featured}
        grid = QGridLayout()
        grid.setSpacing(12)
        for at, tile in enumerate(self.tiles.values()):
            grid.addWidget(tile, *divmod(at, 3))
        body.addLayout(grid)
        middle = panel(body)
        middle.setFixedWidth(_WIDTH)
        self.setLayout(column(STRETCH, row(STRETCH, middle, STRETCH), STRETCH, margin=16))

    def showEvent(self, event: QShowEvent) -> None:
        for link in self.recent:
            discard(link)
        self.recent = [
            button(path.name[:24], str(path), partial(self._session.files.open, path), "file-outline", "link")
            for path in preferences.recent()[:4]
        ]
        for link in self.recent:
            self._recent_row.insertWidget(self._recent_row.count() - 1, link)
            link.show()
        self._recent_panel.setVisible(bool(self.recent))

    def _tile(self, example: Example) -> QPushButton:
        tile = button("", example.watch, lambda: self._session.comparing.run_example(example), role="tile")
        tile.setAccessibleName(str(example.title))
        tile.setCursor(Qt.CursorShape.PointingHandCursor)
        first_sentence = re.split(r"(?<=\.) |(?<=。)", str(example.watch))[0]
        lines = [label(example.title, "heading"), label(first_sentence, "muted", wrap=True)]
        for line in lines:
            line.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        tile.setLayout(column(*lines, STRETCH, margin=12, gap=4))
        tile.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 32)
        return tile
