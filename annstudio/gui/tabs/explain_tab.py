"""The Explain tab: a page for each question about the shown network."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from annstudio.analysis.explain.what_if_pictures import POINT
from annstudio.core.arrays import Array
from annstudio.core.text import msg, tr
from annstudio.gui.intents import Session
from annstudio.gui.tabs.explain.best_inputs import BestInputsPage
from annstudio.gui.tabs.explain.formula import FormulaPage
from annstudio.gui.tabs.explain.how_sure import HowSurePage
from annstudio.gui.tabs.explain.importance import ImportancePage
from annstudio.gui.tabs.explain.what_if import WhatIfPage
from annstudio.gui.widgets import STRETCH, column, notice, pills, row, show_text


class ExplainTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.importance, self.what_if = ImportancePage(session), WhatIfPage(session)
        self.best, self.sure = BestInputsPage(session, self._try_out), HowSurePage(session)
        self.formula = FormulaPage(session)
        self._pages = [self.importance, self.what_if, self.best, self.sure, self.formula]
        self.pills = pills(tr("Pages"))
        self.empty = notice()
        self.empty.setMargin(60)
        layout = column(row(self.pills, STRETCH), gap=6)
        layout.addWidget(self.empty, 1)
        for page in self._pages:
            self.pills.addTab(str(page.title))
            layout.addWidget(page, 1)
            page.hide()
        self.setLayout(layout)
        self.pills.currentChanged.connect(self._redraw)
        session.runs_changed.connect(self._redraw)
        session.options_changed.connect(self._redraw)
        session.table_changed.connect(self._redraw)

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def _redraw(self) -> None:
        if not self.isVisible():
            return
        record, page = self._session.shown, self._pages[self.pills.currentIndex()]
        model = record.model if record else None
        waiting = msg("Train a network or open a saved one, then see here how it arrives at its answers.")
        show_text(self.empty, [objection := page.objection(model) if model else waiting])
        for other in self._pages:
            if other is not page or objection:
                other.hide()
        if record and model and not objection:
            page.show()
            page.draw(record, model)

    def _try_out(self, point: Array) -> None:
        self._session.running.set_options({POINT: dict(enumerate(point.tolist()))})
        self.pills.setCurrentIndex(self._pages.index(self.what_if))
