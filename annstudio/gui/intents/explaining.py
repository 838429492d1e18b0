"""Explaining."""

from PySide6.QtCore import QObject

from annstudio.gui.intents.background import Background
from annstudio.gui.state import State


class Explaining(QObject):
    def __init__(self, state: State, background: Background) -> None:
        super().__init__(state)
