"""Asking the shown forecaster about the future."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject

from annstudio.core.errors import AnnError
from annstudio.core.table import Table
from annstudio.core.text import Message
from annstudio.data.editing import with_cell, with_pasted
from annstudio.data.pasted import pasted_rows
from annstudio.data.series.dataset import clock_from
from annstudio.gui.intents.reading import Reader
from annstudio.gui.state import Outlook, State, Tab
from annstudio.gui.threads import Lane
from annstudio.training.model import Model
from annstudio.training.tasks.series.forecasting import MOST_STEPS, future_table


class Forecasting(QObject):
    def __init__(self, state: State, reader: Reader) -> None:
        super().__init__(state)
        self._state, self._reader, self._lane = state, reader, Lane(self)
        self._given: dict[Hashable, tuple[Table | None, Table | None]] = {}
        """The future inputs and the newer table, for each subject that has been shown."""
        self._subject: Hashable = None
        state.leaving_table.connect(self._forget_steps)
        state.project_replaced.connect(self._forget_given)
        state.runs_changed.connect(self._follow_model)
        state.tab_changed.connect(self._follow_model)

    def set_steps(self, steps: int) -> None:
        self._state.steps_ahead = steps
        self._ask(replace(self._state.outlook, steps=steps))

    def ask_again(self) -> None:
        self._ask(self._state.outlook)

    def open_history(self, path: Path | None) -> None:
        """A newer table to go on from, or with None, the network's own last rows again."""
        if path:
            self._reader.read(self._state.source_like(path), self._use_history)
        else:
            self._use_history(None)

    def open_future(self, path: Path) -> None:
        self._reader.read(self._state.source_like(path), self._use_future)

    def paste_future(self, text: str) -> None:
        if model := self._state.outlook.model:
            try:
                self._use_future(pasted_rows(text, model.inputs.names))
            except AnnError as error:
                self._refuse(error.message)

    def set_future_cell(self, name: str, row: int, text: str) -> None:
        self._edit_future(lambda grid: with_cell(grid, name, row, text))

    def paste_future_cells(self, name: str, row: int, text: str) -> None:
        """Cells that do not fit at that place may still be whole rows, with headings or times."""
        if (grid := self._whole_grid()) is not None:
            try:
                pasted = with_pasted(grid, name, row, text)
            except AnnError:
                self.paste_future(text)
            else:
                self._edit_future(lambda _: pasted)

    def _whole_grid(self) -> Table | None:
        """The grid, and after it any values that were given for later steps, which an edit must not drop."""
        asked = self._state.outlook
        if asked.model and asked.grid is not None and asked.future is not None and asked.future.rows > asked.grid.rows:
            return future_table(asked.model, min(asked.future.rows, MOST_STEPS), asked.future, asked.history)
        return asked.grid

    def _edit_future(self, edit: Callable[[Table], Table]) -> None:
        outlook = self._state.outlook
        if outlook.grid is not None and (grid := self._whole_grid()) is not None:
            try:
                grid = edit(grid)
            except AnnError as error:
                self._refuse(error.message)
            else:
                self._ask(replace(outlook, future=grid, grid=grid.take(slice(outlook.grid.rows)), refusal=None))

    def _refuse(self, refusal: Message) -> None:
        self._ask(replace(self._state.outlook, refusal=refusal))

    def _forget_steps(self) -> None:
        self._state.steps_ahead = None

    def _forget_given(self) -> None:
        self._given, self._subject = {}, None
        self._ask(Outlook())

    def _use_history(self, table: Table | None) -> None:
        self._ask(replace(self._state.outlook, history=table))

    def _use_future(self, table: Table) -> None:
        self._ask(replace(self._state.outlook, future=table, refusal=None))

    def _follow_model(self) -> None:
        """Runs on the same table and inputs are asked the same question, so that they can be compared."""
        state, old = self._state, self._state.outlook
        model = state.model if state.model and state.model.forecasts else None
        if model is old.model or state.tab is not Tab.FORECAST:
            return
        self._given[self._subject] = old.future, old.history
        self._subject = model and _subject(model, state.shown.table if state.shown else None)
        future, history = self._given.get(self._subject, (None, None))
        self._ask(Outlook(model, state.steps_ahead or (model.horizon if model else 1), future, history))

    def _ask(self, asked: Outlook) -> None:
        self._state.report()
        self._state.outlook = asked
        if (model := asked.model) is None:
            self._lane.cancel()
            self._show(asked)
        else:
            self._lane.start(lambda: _answered(asked, model), self._show, self._fail)

    def _show(self, outlook: Outlook) -> None:
        self._state.outlook = outlook
        self._state.outlook_changed.emit()

    def _fail(self, error: Message) -> None:
        self._show(replace(self._state.outlook, forecast=None, error=error))


def _answered(asked: Outlook, model: Model) -> Outlook:
    question = (asked.steps, asked.future, asked.history)
    grid = future_table(model, *question)
    try:
        return replace(asked, grid=grid, forecast=model.forecast(*question), error=None)
    except AnnError as error:
        return replace(asked, grid=grid, forecast=None, error=error.message)


def _subject(model: Model, table: Table | None) -> Hashable:
    name = "" if table is None else table.name
    return name or tuple(model.targets.names), clock_from(model.context), tuple(model.inputs.names)
