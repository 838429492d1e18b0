"""The network as a formula, to read or to copy."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from annstudio.core.text import Message, msg, tr
from annstudio.files import exports
from annstudio.gui.intents import Session
from annstudio.gui.record import Record
from annstudio.gui.tabs.explain.page import ExplainPage
from annstudio.gui.threads import Lane
from annstudio.gui.widgets import STRETCH, button, column, describe, label, notice, panel, row
from annstudio.training.model import Model


class FormulaPage(ExplainPage):
    title = msg("Formula")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._lane = Lane(self)
        self._model: Model | None = None
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        describe(self.text, self.title)
        self.copy = button(tr("Copy"), tr("Copy the whole formula"), self._copy, "content-copy")
        self.reason = notice()
        self.reason.setMargin(60)
        hint = label(tr("Your own values go in, and answers come out in your own units."), "muted")
        self._card = panel(column(row(hint, STRETCH, self.copy), self.text, margin=10, gap=4), "card")
        self.setLayout(column(self.reason, self._card))

    def draw(self, record: Record, model: Model) -> None:
        if model is not self._model:
            self._model = model
            self._say(msg("Getting ready…"))
            self._lane.start(lambda: exports.formula(model), self._show, self._say)

    def _show(self, formula: str) -> None:
        self.text.setPlainText(formula)
        self.reason.hide()
        self._card.show()

    def _say(self, reason: Message) -> None:
        self.reason.setText(str(reason))
        self._card.hide()
        self.reason.show()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.text.toPlainText())
        self._session.report(confirmation=msg("The formula was copied."))
