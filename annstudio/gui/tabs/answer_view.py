"""A network's answer for one row, shown large, with its interval or probabilities and any warning."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from annstudio.core.arrays import Array
from annstudio.core.table import cell_text
from annstudio.core.text import Message, number, percent, tr
from annstudio.gui.threads import Lane
from annstudio.gui.widgets import column, label, show_text
from annstudio.training.model import Model
from annstudio.training.tasks.base import Answers

_MOST_LINES = 4

Question = Callable[[], tuple[Answers, Array]]


class AnswerView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._lane = Lane(self)
        self._next: tuple[Model, Question] | None = None
        self.answer, self.detail = label(role="answer", wrap=True), label(role="muted", wrap=True)
        self.warning = label(role="caution", wrap=True)
        self.setLayout(column(self.answer, self.detail, self.warning, gap=4))

    def ask(self, model: Model, question: Question) -> None:
        """A question waits for the one being answered, which under a dragged slider would otherwise never end."""
        self._next = model, question
        if self._lane.job is None:
            self._answer_next()

    def clear(self) -> None:
        self._lane.cancel()
        self._next = None
        self._refuse(None)

    def _answer_next(self) -> None:
        if self._next:
            (model, question), self._next = self._next, None
            self._lane.start(question, lambda done: self._show(model, *done), self._refuse)

    def _show(self, model: Model, answers: Answers, warnings: Array) -> None:
        show_text(self.answer, [_line(name, cells[0]) for name, cells in answers.main[:_MOST_LINES]], "\n")
        further = {name: cells[0] for name, cells in answers.further if cell_text(cells[0])}
        lines = []
        if intervals := model.intervals:
            for name in (name for name in intervals.half_widths if f"{name} low" in further):
                ends = {end: further.pop(f"{name} {end}") for end in ("low", "high")}
                line = tr("{level} interval: {low} to {high}", level=percent(intervals.level), **ends)
                lines.append(line if len(answers.main) == 1 else tr("{name}, {interval}", name=name, interval=line))
        ranked = sorted(further.items(), key=lambda entry: -entry[1] if entry[0].startswith("P(") else 0)
        show_text(self.detail, [*lines, *(_line(*entry) for entry in ranked)][:_MOST_LINES], "\n")
        show_text(self.warning, [warnings[0]])
        self._answer_next()

    def _refuse(self, error: Message | None) -> None:
        for shown in (self.answer, self.detail, self.warning):
            show_text(shown, [error if shown is self.warning else None])
        self._answer_next()


def _line(name: str, cell: Any) -> str:
    text = cell_text(cell) or "?"
    if isinstance(cell, float) and not (np.isnan(cell) or cell.is_integer()):
        text = number(cell, 5)
    return f"{name} = {percent(cell) if name.startswith('P(') else text}"
