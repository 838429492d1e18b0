"""Asking the shown network about many rows at once."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject

from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.pasted import pasted_rows, typed_table
from annstudio.gui.intents.background import Background
from annstudio.gui.intents.reading import Reader
from annstudio.gui.state import State, Tab
from annstudio.training.model import Model


class Predicting(QObject):
    def __init__(self, state: State, background: Background, reader: Reader) -> None:
        super().__init__(state)
        self._state, self._background, self._reader = state, background, reader
        self._answered_by: Model | None = None
        self._asked_of: list[str] | None = None
        self._typed: list[dict[str, str]] = []
        self._by_position = False
        self.offer: dict[str, str] = {}
        """Where the names of the rows asked about do not match: the input that each column could be taken for."""
        state.project_replaced.connect(self._forget_typed)
        state.runs_changed.connect(self._follow_model)
        state.tab_changed.connect(self._follow_model)

    def ask_file(self, path: Path) -> None:
        self._typed = []
        self._state.show_tab(Tab.PREDICT)
        self._reader.read(self._state.source_like(path), self._asked)

    def ask_pasted(self, text: str) -> None:
        if model := self._state.model:
            self._ask(lambda: pasted_rows(text, model.inputs.names))

    def ask_open_table(self) -> None:
        if (table := self._state.table) is not None:
            self._ask(lambda: table)

    def ask_typed(self, cells: dict[str, str]) -> None:
        """Typed rows add up to a list."""
        rows = [*(row for row in self._typed if row.keys() == cells.keys()), cells]
        self._ask(lambda: typed_table(rows))
        self._typed = rows

    def match_by_position(self) -> None:
        self._by_position = True
        self.ask_again()

    def ask_again(self) -> None:
        self._answered_by = None
        self._follow_model()

    def _forget_typed(self) -> None:
        self._typed = []

    def _ask(self, questions: Callable[[], Table]) -> None:
        self._typed = []
        self._state.show_tab(Tab.PREDICT)
        self._background.start(msg("Reading…"), questions, self._asked, self._refused)

    def _asked(self, questions: Table) -> None:
        self._state.questions, self._answered_by, self._by_position = questions, None, False
        self._asked_of = self._state.model.inputs.names if self._state.model else None
        self._follow_model()

    def _follow_model(self) -> None:
        """Answers always belong to the network that is shown. New ones are worked out once they can be seen."""
        state, model, questions = self._state, self._state.model, self._state.questions
        if model is self._answered_by:
            return
        self._answered_by = None
        if model and questions is not None and self._asked_of not in (None, model.inputs.names):
            # Those rows were meant for a network with other inputs.
            state.questions = questions = None
        self._show(None, None)
        if model and questions is not None and state.tab is Tab.PREDICT:
            self._answered_by, by_position = model, self._by_position
            self._background.start(
                msg("Predicting…"),
                lambda: model.annotate(questions, by_position),
                lambda answers: self._show(answers, None) if model is self._answered_by else None,
                lambda error: self._show(None, error) if model is self._answered_by else None,
            )

    def _refused(self, error: Message) -> None:
        self._state.questions = None
        self._show(None, error)

    def _show(self, answers: Table | None, error: Message | None) -> None:
        model, questions = self._state.model, self._state.questions
        self.offer = model.position_offer(questions) if error and model and questions is not None else {}
        self._state.answers, self._state.answers_error = answers, error
        self._state.answers_changed.emit()
