"""A network's answer for one row, shown large, with its interval or probabilities and any warning."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from annstudio.core.arrays import Array
from annstudio.core.table import cell_text
from annstudio.core.text import Message, number, percent, tr
from annstudio.gui.threads import Lane
from annstudio.gui.widgets import STRETCH, ElidedLabel, column, label, row, show_text
from annstudio.training.model import Model
from annstudio.training.tasks.base import Answers

_MOST_LINES = 4

Question = Callable[[], tuple[Answers, Array]]


class AnswerView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._lane = Lane(self)
        self._next: tuple[Model, Question] | None = None
        self.answer, self.detail = Headlines(), label(role="muted", wrap=True)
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
        further = {name: cells[0] for name, cells in answers.further if cell_text(cells[0])}
        spans = {}
        if intervals := model.intervals:
            for name in (name for name in intervals.half_widths if f"{name} low" in further):
                ends = {end: further.pop(f"{name} {end}") for end in ("low", "high")}
                # An interval holds only for rows like the training rows.
                if not warnings[0]:
                    spans[name] = tr("{level} interval: {low} to {high}", level=percent(intervals.level), **ends)
        self.answer.draw([(name, _spelt(cells[0]), spans.get(name, "")) for name, cells in answers.main])
        ranked = sorted(further.items(), key=lambda entry: -entry[1] if entry[0].startswith("P(") else 0)
        only = answers.main[0][0] if len(answers.main) == 1 else None
        show_text(self.detail, [_line(name, cell, only) for name, cell in ranked[:_MOST_LINES]], "\n")
        show_text(self.warning, [warnings[0]])
        self._answer_next()

    def _refuse(self, error: Message | None) -> None:
        self.answer.draw([])
        show_text(self.detail, [])
        show_text(self.warning, [error])
        self._answer_next()


class Headlines(QWidget):
    """For each of the first few targets: its name small, its value large, and its interval below."""

    def __init__(self) -> None:
        super().__init__()
        self.names = [ElidedLabel("muted") for _ in range(_MOST_LINES)]
        self.values = [ElidedLabel("answer") for _ in range(_MOST_LINES)]
        self.intervals = [label(role="muted", wrap=True) for _ in range(_MOST_LINES)]
        layout = column(gap=0)
        for name, value, interval in zip(self.names, self.values, self.intervals, strict=True):
            name.setMinimumWidth(20)
            layout.addLayout(row(name, value, STRETCH))
            layout.addWidget(interval)
        self.setLayout(layout)
        self.draw([])

    def draw(self, lines: Sequence[tuple[str, str, str]]) -> None:
        for at in range(_MOST_LINES):
            name, value, interval = lines[at] if at < len(lines) else ("", "", "")
            for shown, text in ((self.names[at], name), (self.values[at], value)):
                shown.set(text)
                shown.setVisible(bool(value))
            show_text(self.intervals[at], [interval])
        self.setAccessibleName(self.text())

    def text(self) -> str:
        pairs = zip(self.names, self.values, strict=True)
        return "\n".join(f"{name.text()} = {value.text()}" for name, value in pairs if value.text())


def _spelt(cell: Any) -> str:
    if isinstance(cell, float) and not (np.isnan(cell) or cell.is_integer()):
        return number(cell, 5)
    return cell_text(cell) or "?"


def _line(name: str, cell: Any, only_target: str | None) -> str:
    if not name.startswith("P("):
        return f"{name} = {_spelt(cell)}"
    return f"{name.replace(f'P({only_target}=', 'P(', 1) if only_target else name} = {percent(cell)}"
