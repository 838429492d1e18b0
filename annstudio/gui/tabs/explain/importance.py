"""Which inputs matter."""

from functools import partial

from annstudio.analysis.explain.ranking import importance_pages
from annstudio.analysis.explain.scope import against_importance
from annstudio.core.text import Message, msg, tr
from annstudio.gui.intents import Session
from annstudio.gui.intents.explaining import SHUFFLED
from annstudio.gui.record import Record
from annstudio.gui.tabs.explain.page import ExplainPage
from annstudio.gui.widgets import STRETCH, button, column, panel, row
from annstudio.training.model import Model


class ImportancePage(ExplainPage):
    title = msg("Which inputs matter")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.board = self._new_board()
        about = tr("Shuffle each input among the rows, and see how much worse the answers get")
        self.measure = button(tr("Measure"), about, session.explaining.shuffle, "shuffle-variant")
        self._starters.append(self.measure)
        self._footer = panel(row(STRETCH, self.measure, STRETCH))
        layout = column(self.board, self._footer)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def objection(self, model: Model) -> Message | None:
        return against_importance(model)

    def draw(self, record: Record, model: Model) -> None:
        self._session.explaining.shuffle_once()
        waiting = msg("The importances appear here once they are measured.")
        if not record.result:
            waiting = msg("A network file holds no rows to shuffle. Open a table with its columns, then measure here.")
        found = record.options.get(SHUFFLED, waiting)
        self.measure.setText(tr("Measure") if record.result else tr("Measure on the open table"))
        self._footer.setVisible(isinstance(found, Message) if record.result else self._session.table is not None)
        self._fill(self.board, record, partial(importance_pages, model, found, record.options))
