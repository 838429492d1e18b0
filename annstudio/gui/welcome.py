"""The first screen: open or make a table, or try an example."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from annstudio.core.text import tr
from annstudio.examples import examples
from annstudio.gui import preferences, theme
from annstudio.gui.dialogs import Dialogs
from annstudio.gui.gallery_tile import Tile
from annstudio.gui.intents import Session
from annstudio.gui.widgets import STRETCH, button, column, discard, label, panel, row

_TILE_WIDTH, _GAP = 160, 10


class Welcome(QWidget):
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        super().__init__()
        self._session = session
        words = column(
            label("ANN Studio", "title"),
            label(tr("Open a table, pick a network, watch it learn, and get an honest verdict."), "muted"),
            gap=2,
        )
        self.open = button(
            tr("Open a table…"),
            tr("Open a table, or a saved network"),
            dialogs.open_file,
            "folder-open-outline",
            "primary",
        )
        self.open.setMinimumSize(170, 38)
        hint = label(tr("or drop a file here, or paste cells from a spreadsheet"), "muted")
        body = column(row(QLabel(pixmap=theme.logo().pixmap(64, 64)), words, STRETCH, gap=16), gap=12)
        body.addSpacing(8)
        self.draw = button(tr("Draw data…"), tr("Place points or draw a curve by hand"), dialogs.draw, "draw")
        self.formula = button(
            tr("Sample a formula…"), tr("Make a table from a formula"), dialogs.sample, "function-variant"
        )
        for way in (self.draw, self.formula):
            way.setMinimumHeight(38)
        body.addLayout(row(self.open, hint, STRETCH, self.draw, self.formula, gap=_GAP))

        self.recent: list[QPushButton] = []
        self._recent_row = row(label(tr("Recent"), "heading"), STRETCH)
        self._recent_panel = panel(self._recent_row)
        body.addWidget(self._recent_panel)

        body.addSpacing(16)
        self.gallery = button(
            tr("See all {n} examples", n=len(examples())),
            tr("Every example with its picture, by family"),
            dialogs.gallery,
            "view-grid-outline",
            "link",
        )
        body.addLayout(row(label(tr("Or watch an example"), "heading"), STRETCH, self.gallery))
        self.tiles = {
            name: Tile(example, session.comparing.run_example, _TILE_WIDTH)
            for name, example in examples().items()
            if example.featured
        }
        body.addLayout(row(*self.tiles.values(), gap=_GAP))
        self.watch = label(tr("One click loads an example and starts it."), "muted", wrap=True)
        self.watch.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.watch.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        body.addWidget(self.watch)
        for tile in self.tiles.values():
            tile.noticed.connect(lambda example: self.watch.setText(str(example.watch)))
        middle = panel(body)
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
