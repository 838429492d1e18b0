"""Calculating."""

from PySide6.QtCore import QObject

from annstudio.gui.intents.running import Running
from annstudio.gui.state import State


class Calculating(QObject):
    def __init__(self, state: State, running: Running) -> None:
        super().__init__(state)
