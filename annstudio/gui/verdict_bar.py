"""The shown run in words: the verdict, why it stopped, and what was picked automatically."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy

from annstudio.gui import theme
from annstudio.gui.intents import Session
from annstudio.gui.state import Tab
from annstudio.gui.widgets import column, label, row, show_text

_MARKS = {
    "good": ("check-circle", "good"),
    "mixed": ("alert-circle", "caution"),
    "bad": ("close-circle", "bad"),
    "untested": ("help-circle", "muted"),
    "watch": ("lightbulb-on-outline", "caution"),
}


class VerdictBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._mark = QLabel(alignment=Qt.AlignmentFlag.AlignTop)
        self.verdict, self.details = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.watch = label(wrap=True)
        layout = row(self._mark, column(self.verdict, self.watch, self.details, gap=2), margin=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.runs_changed.connect(self.redraw)
        session.tab_changed.connect(self.redraw)

    def redraw(self) -> None:
        record = self._session.shown
        if (
            not record
            or self._session.tab in (Tab.DATA, Tab.COMPARE, Tab.BY_HAND)
            or not (record.model or record.error or record.watch)
        ):
            self.hide()
            return
        verdict, result = record.model.verdict if record.model else None, record.result
        name, colour = _MARKS["bad" if record.error else verdict.tone if verdict else "watch"]
        self._mark.setPixmap(theme.icon(name, theme.current().colour(colour).name()).pixmap(20, 20))
        show_text(self.verdict, [record.error, *(verdict.sentences if verdict else ())])
        show_text(self.watch, [record.watch])
        show_text(self.details, [result.ending, result.choice] if result else [record.origin])
        self.show()
