"""The By-hand tab."""

from PySide6.QtWidgets import QWidget

from annstudio.gui.intents import Session


class HandTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
