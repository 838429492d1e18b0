"""Every example with its picture, by family."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from annstudio.core.table import folded
from annstudio.core.text import tr
from annstudio.examples import examples
from annstudio.examples.base import Example
from annstudio.gui import theme
from annstudio.gui.gallery_tile import WIDTH, Tile
from annstudio.gui.intents import Session
from annstudio.gui.widgets import STRETCH, Combo, Dialog, button, column, describe, label, panel, row, scrolling
from annstudio.networks.base import Family

_COLUMNS, _GAP = 5, 10
_MOVES = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}


def open_gallery(window: QWidget, session: Session) -> None:
    Gallery(window, session).open()


class Gallery(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, tr("Gallery of examples"))
        self._session = session
        self.search = QLineEdit(clearButtonEnabled=True)
        self.search.setPlaceholderText(tr("Search, for instance for XOR, SOM or newff"))
        self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        describe(self.search, tr("Search the examples"), tr("The down arrow goes on to the pictures"))
        self.family = Combo(20)
        describe(self.family, tr("Family"))
        self.family.addItem(tr("All families"))
        for family in Family:
            self.family.addItem(str(family.value), family)

        self.tiles = {name: Tile(example, self._open) for name, example in examples().items()}
        self._headings = {family: label(family.value, "answer") for family in Family}
        self._lines: list[list[Tile]] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(_GAP)
        self._grid.setColumnStretch(_COLUMNS, 1)
        self.nothing = label(tr("No example matches. Try fewer words, or all families."), "muted")
        self._area = scrolling(panel(column(self._grid, self.nothing, STRETCH)))
        self._area.setMinimumWidth(_COLUMNS * (WIDTH + _GAP) + 12)

        self.title, self.watch = label(role="heading"), label(wrap=True)
        self.watch.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.watch.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        close = button(tr("Close"), tr("Close the gallery"), self.reject)
        close.setAutoDefault(False)
        footer = row(column(self.title, self.watch, gap=2), close, margin=10, gap=16)
        footer.setStretch(0, 1)
        self.setLayout(column(row(self.search, self.family), self._area, panel(footer, "card"), margin=12, gap=10))
        self.resize(self._area.minimumWidth() + 24, 670)

        for widget in (self.search, *self.tiles.values()):
            widget.installEventFilter(self)
        for tile in self.tiles.values():
            tile.noticed.connect(self._describe)
        self.search.textChanged.connect(self._arrange)
        self.search.returnPressed.connect(lambda: self._lines[0][0].click() if self._lines else None)
        self.family.currentIndexChanged.connect(self._arrange)
        self._arrange()
        self.search.setFocus()

    def _arrange(self) -> None:
        while item := self._grid.takeAt(0):
            if widget := item.widget():
                widget.hide()
        words, self._lines, at = [folded(word) for word in self.search.text().split()], [], 0
        found = [tile for tile in self.tiles.values() if all(word in _words_of(tile.example) for word in words)]
        for family, heading in self._headings.items():
            own = [tile for tile in found if tile.example.family is family]
            if not own or self.family.currentData() not in (None, family):
                continue
            self._grid.addWidget(heading, at, 0, 1, _COLUMNS)
            heading.show()
            for first in range(0, len(own), _COLUMNS):
                self._lines.append(line := own[first : first + _COLUMNS])
                at += 1
                for place, tile in enumerate(line):
                    self._grid.addWidget(tile, at, place)
                    tile.show()
            at += 1
        self.nothing.setVisible(not self._lines)
        self._area.verticalScrollBar().setValue(0)
        self._describe(self._lines[0][0].example if self._lines else None)

    def _describe(self, example: Example | None) -> None:
        self.title.setText(str(example.title) if example else "")
        self.watch.setText(str(example.watch) if example else "")
        # The pictures are one stop for Tab, and the arrows move among them.
        for tile in self.tiles.values():
            tile.setFocusPolicy(Qt.FocusPolicy.StrongFocus if tile.example is example else Qt.FocusPolicy.ClickFocus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress or not self._lines:
            return False
        move = _MOVES.get(Qt.Key(event.key()))
        if move and isinstance(watched, Tile):
            self._focus(self._neighbour(watched, *move))
        elif event.key() == Qt.Key.Key_Down:
            self._focus(self._lines[0][0])
        else:
            return False
        return True

    def _neighbour(self, tile: Tile, down: int, right: int) -> QWidget:
        if right:
            shown = [one for line in self._lines for one in line]
            return shown[min(max(shown.index(tile) + right, 0), len(shown) - 1)]
        at, place = next((at, line.index(tile)) for at, line in enumerate(self._lines) if tile in line)
        if at + down < 0:
            return self.search
        line = self._lines[min(at + down, len(self._lines) - 1)]
        return line[min(place, len(line) - 1)]

    def _focus(self, widget: QWidget) -> None:
        widget.setFocus()
        self._area.ensureWidgetVisible(widget, 0, 48)

    def _open(self, example: Example) -> None:
        self.accept()
        self._session.comparing.run_example(example)


def _words_of(example: Example) -> str:
    """In English as well as in the interface's language, and with MATLAB's names."""
    networks = [run.network for run in example.runs]
    messages = [example.title, example.watch, example.family.value, *(network.title for network in networks)]
    names = [example.name, *(name for network in networks for name in (network.key, *network.aliases))]
    return folded("|".join([*names, *map(str, messages), *(message.id for message in messages)]))
