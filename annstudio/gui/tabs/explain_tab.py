"""The Explain tab."""

from PySide6.QtWidgets import QWidget

from annstudio.gui.intents import Session


class ExplainTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
