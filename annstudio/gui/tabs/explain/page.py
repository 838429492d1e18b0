"""What the pages of the Explain tab have in common."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from PySide6.QtWidgets import QWidget

from annstudio.core.figures import Page
from annstudio.core.text import Message, msg
from annstudio.gui.figures.board import Board, Content
from annstudio.gui.intents import Session
from annstudio.gui.record import Record
from annstudio.training.model import Model


class ExplainPage(QWidget):
    title: ClassVar[Message]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._content = Content(None, list, msg("Getting ready…"))
        self._starters: list[QWidget] = []
        session.status_changed.connect(self._follow_activity)

    def objection(self, model: Model) -> Message | None:
        """Why this page does not apply to the network."""
        return None

    def draw(self, record: Record, model: Model) -> None:
        raise NotImplementedError

    def _new_board(self) -> Board:
        board = Board(self._session, lambda: self._content)
        board.chosen.connect(self._session.running.set_options)
        return board

    def _fill(
        self, board: Board, subject: object, pages: Callable[[], Sequence[Page]], empty: Message | None = None
    ) -> None:
        self._content = Content(subject, pages, empty or self._content.empty)
        board.refresh()

    def _follow_activity(self) -> None:
        """Work is started one piece at a time. The status bar shows its progress, with Cancel."""
        for starter in self._starters:
            starter.setEnabled(self._session.activity is None)
