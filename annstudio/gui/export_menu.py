"""The Export menu."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu

from annstudio.core.text import tr
from annstudio.gui.intents import Session


class ExportMenu(QMenu):
    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(tr("Ex&port"), window)
        self.entries: dict[str, QAction] = {}
