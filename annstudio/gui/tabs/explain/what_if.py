"""What if: set the inputs, and see the answer and its curves follow."""

from functools import partial

from PySide6.QtCore import Qt

from annstudio.analysis.explain.scope import against_what_if
from annstudio.analysis.explain.what_if import answer_at, dataset_of
from annstudio.analysis.explain.what_if_pictures import POINT, moved, point_in, what_if_pages
from annstudio.core.text import Message, msg, tr
from annstudio.gui.intents import Session
from annstudio.gui.record import Record
from annstudio.gui.tabs.answer_view import AnswerView
from annstudio.gui.tabs.explain.input_list import InputList
from annstudio.gui.tabs.explain.page import ExplainPage
from annstudio.gui.widgets import STRETCH, button, column, label, panel, row, splitter
from annstudio.training.model import Model


class WhatIfPage(ExplainPage):
    title = msg("What if")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.inputs, self.answer, self.board = InputList(ticks=False), AnswerView(), self._new_board()
        self.inputs.moved.connect(self._move)
        about = tr("Put every input back to its typical value")
        self.reset = button(tr("Reset"), about, lambda: session.running.set_options({POINT: None}), "restore", "link")
        # The answer stands below, where a warning that comes or goes cannot move a slider from under the pointer.
        heading = row(label(tr("Inputs"), "heading"), STRETCH, self.reset)
        side = column(heading, self.inputs, panel(role="rule"), self.answer, margin=10, gap=4)
        side.setStretch(1, 1)
        self.setLayout(column(splitter(Qt.Orientation.Horizontal, (panel(side, "card"), 3), (self.board, 8))))

    def objection(self, model: Model) -> Message | None:
        return against_what_if(model)

    def draw(self, record: Record, model: Model) -> None:
        dataset = dataset_of(record.result)
        point = point_in(model, dataset, record.options)
        self.inputs.draw(model.inputs, point)
        self.answer.ask(model, lambda: answer_at(model, point, dataset))
        self._fill(self.board, record, partial(what_if_pages, model, dataset, record.options))

    def _move(self, position: int, value: float) -> None:
        if (record := self._session.shown) and record.model:
            self._session.running.set_options(moved(record.model, record.options, position, value))
