"""How sure: work out prediction intervals, and see how they did on the test rows."""

from functools import partial

from PySide6.QtCore import Qt

from annstudio.analysis.explain.conformal import NO_TRAINING_ROWS, USUAL_LEVEL, against_refits, in_words
from annstudio.analysis.explain.conformal_pictures import interval_pages
from annstudio.analysis.explain.scope import against_intervals
from annstudio.core.language import spaced
from annstudio.core.text import Message, msg, percent, tr
from annstudio.gui.intents import Session
from annstudio.gui.intents.explaining import INTERVALS_ERROR
from annstudio.gui.record import Record
from annstudio.gui.tabs.explain.page import ExplainPage
from annstudio.gui.widgets import (
    STRETCH,
    Combo,
    button,
    column,
    describe,
    label,
    panel,
    row,
    scrolling,
    show_text,
    splitter,
)
from annstudio.training.model import Model

_LEVELS = (0.5, 0.8, USUAL_LEVEL, 0.95, 0.99)


class HowSurePage(ExplainPage):
    title = msg("How sure")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._model: Model | None = None
        self.level = Combo(5)
        describe(self.level, tr("Level"), tr("The share of new rows that the intervals should hold"))
        self.level.activated.connect(self._change_level)
        about = tr("Refit the network on folds of its training rows, and measure its errors on the rest")
        self.compute = button(tr("Work out intervals"), about, self._compute, "arrow-expand-vertical", "primary")
        self._starters += [self.compute, self.level]
        self._controls = panel(column(row(label(tr("Level")), self.level, STRETCH), self.compute))
        self.error, self.summary = label(role="error", wrap=True), label(role="heading", wrap=True)
        self.method = label(role="muted", wrap=True)
        words = scrolling(panel(column(self.error, self.summary, self.method, STRETCH)))
        self.board = self._new_board()
        side = panel(column(self._controls, words, margin=10), "card")
        self.setLayout(column(splitter(Qt.Orientation.Horizontal, (side, 3), (self.board, 7))))

    def objection(self, model: Model) -> Message | None:
        if (objection := against_intervals(model)) or model.intervals:
            return objection
        result = self._session.shown and self._session.shown.result
        return against_refits(result) if result else NO_TRAINING_ROWS

    def draw(self, record: Record, model: Model) -> None:
        intervals, result, error = model.intervals, record.result, record.options.get(INTERVALS_ERROR)
        if model is not self._model or (intervals and error):
            self._model = model
            self._list_levels(intervals.level if intervals else USUAL_LEVEL)
        self._controls.setVisible(result is not None)
        self.compute.setVisible(intervals is None)
        show_text(self.error, [error])
        said = [spaced(map(str, in_words(intervals, name))) for name in intervals.half_widths] if intervals else []
        show_text(self.summary, said, "\n\n")
        method = tr(
            "The network is trained again on folds of its training rows. "
            "Its errors on the rows left out show how far off a new answer may be."
        )
        if intervals:
            method = tr(
                "This rests on {n} out-of-fold errors. "
                "Predictions now come with a low and a high value, and saving the network keeps them.",
                n=intervals.rows,
            )
        self.method.setText(method)
        if result and intervals:
            self._fill(self.board, record, partial(interval_pages, result, record.options))
        elif result:
            self._fill(
                self.board,
                record,
                list,
                msg("Press “Work out intervals”. That trains the network up to ten more times."),
            )
        else:
            self._fill(self.board, record, list, msg("A network file keeps its intervals, but no rows to draw."))

    def _list_levels(self, chosen: float) -> None:
        self.level.clear()
        for level in sorted({*_LEVELS, chosen}):
            self.level.addItem(percent(level), level)
        self.level.setCurrentIndex(self.level.findData(chosen))

    def _change_level(self) -> None:
        if self._model and self._model.intervals:
            self._compute()

    def _compute(self) -> None:
        self._session.explaining.add_intervals(self.level.currentData())
