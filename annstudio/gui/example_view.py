"""The window of an example that is a view of its own, such as the single neuron."""

from typing import Any

from PySide6.QtWidgets import QWidget

from annstudio.core.figures import Options
from annstudio.core.text import tr
from annstudio.examples.base import Example
from annstudio.gui.figures.board import Board, Content
from annstudio.gui.intents import Session
from annstudio.gui.widgets import Dialog, button, column, label, row


class ExampleView(Dialog):
    def __init__(self, parent: QWidget, session: Session, example: Example) -> None:
        super().__init__(parent, example.title)
        self._example = example
        self._options: dict[str, Any] = {}
        self.board = Board(session, self._content)
        self.board.chosen.connect(self._choose)
        footer = row(label(example.watch, wrap=True), button(tr("Close"), tr("Close this example"), self.accept))
        footer.setStretch(0, 1)
        layout = column(self.board, footer, margin=12)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.resize(980, 620)

    def _content(self) -> Content:
        pages, options = self._example.pages, dict(self._options)
        assert pages
        return Content(self._example, lambda: pages(options), self._example.watch)

    def _choose(self, options: Options) -> None:
        self._options.update(options)
        self.board.refresh()
