"""Starting, pacing and stopping runs, and going back to earlier ones."""

import time
from collections.abc import Callable
from itertools import count

from PySide6.QtCore import QObject, Qt

from annstudio.core.figures import Options
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.setup import Setup
from annstudio.examples.base import Example
from annstudio.files import origins
from annstudio.gui.intents.preparing import Preparing
from annstudio.gui.record import Record
from annstudio.gui.state import State, Tab
from annstudio.gui.training_worker import Frame, TrainingWorker
from annstudio.networks.base import Network
from annstudio.training.experiment import Experiment, Start
from annstudio.training.model import Model
from annstudio.training.result import Result

_LONG_SECONDS = 30


class Running(QObject):
    def __init__(self, state: State, preparing: Preparing) -> None:
        super().__init__(state)
        self._state, self._preparing = state, preparing
        self._numbers = count(1)
        self._waiting: list[Record] = []
        self._worker: TrainingWorker | None = None
        self._began = 0.0
        self._afterwards: Callable[[], object] = lambda: None
        self._users_pace: int | None = None
        self._examples_pace: int | None = None
        state.leaving_table.connect(self._keep_edited_table)

    def train(self, then: Callable[[], object] | None = None) -> None:
        """Start a run, or carry on with the paused one. `then` follows once it has ended."""
        self._state.paused = False
        if self._state.learning:
            self._direct()
        else:
            self._queue()
        if then and self._worker:
            self._afterwards = then

    def train_further(self) -> None:
        if (shown := self._state.shown) and shown.model:
            self._state.paused = False
            self._queue(shown.model, origins.further(shown.number))

    def train_from(self, network: Network, start: Start, origin: Message) -> None:
        if network != self._state.network:
            self._preparing.set_network(network)
        self._state.paused = False
        self._queue(start, origin)

    def pause(self) -> None:
        self._state.paused = True
        self._direct()

    def step(self) -> None:
        self._state.paused = True
        if not self._state.learning:
            self._queue()
        self._direct(steps=1)

    def stop(self, then: Callable[[], object] = lambda: None) -> None:
        """`then` follows once what was learnt is in the list."""
        self._waiting.clear()
        if self._worker:
            self._afterwards = then
            self._worker.stop()
        else:
            then()

    @property
    def has_run_long(self) -> bool:
        """Whether the run in progress would be a loss."""
        learning = self._state.learning
        return bool(learning and not learning.watch and time.monotonic() - self._began > _LONG_SECONDS)

    def replace_all(self, records: list[Record], shown: Record | None) -> None:
        self._waiting.clear()
        if self._worker:
            self._worker.cancel()
            self._afterwards = lambda: None
            self._release()
        self._numbers = count(max((record.number for record in records), default=0) + 1)
        self._state.runs, self._state.shown, self._state.removed = records, shown, []
        self._state.runs_changed.emit()

    def set_pace(self, pace: int | None) -> None:
        self._state.pace = self._users_pace = self._examples_pace = pace
        self._direct()

    def run_example(self, example: Example) -> None:
        self.stop()
        self._state.paused, self._examples_pace = False, example.pace
        self._waiting = [
            Record(next(self._numbers), run.network, run.table(), run.setup, start=run.start, watch=example.watch)
            for run in example.runs
        ]
        self._advance()

    def add_model(self, model: Model, name: str) -> None:
        record = Record(next(self._numbers), model.network, origin=msg("opened from {name}", name=name), model=model)
        self._state.runs.append(record)
        self.show(record)

    def add_result(self, result: Result, table: Table, setup: Setup, origin: Message) -> None:
        record = Record(next(self._numbers), result.requested, table, setup, result, result.model, origin=origin)
        self._state.runs.append(record)
        self._state.unsaved.add(record)
        self.show(record)

    def show(self, record: Record | None) -> None:
        """Bring back a run's table, settings and results."""
        self._state.shown = record
        if record and record.table is not None:
            self._preparing.use(record.table, record.setup, record.network)
        elif record:
            self._preparing.set_network(record.network)
        self._state.runs_changed.emit()

    def remove(self, record: Record | None) -> None:
        state = self._state
        if record and record is not state.learning:
            state.runs.remove(record)
            if record is state.shown:
                state.shown = None
            state.removed = [*state.removed[-9:], record]
            state.report(confirmation=msg("Run {n} was removed. The Network menu can bring it back.", n=record.number))
            state.runs_changed.emit()

    def bring_back(self) -> None:
        state = self._state
        if state.removed:
            state.runs = sorted([*state.runs, record := state.removed.pop()], key=lambda one: one.number)
            self.show(record)

    def _keep_edited_table(self) -> None:
        """Edits that no file and no run holds get a line of their own in the list."""
        state = self._state
        if state.table in state.unstored and all(record.table is not state.table for record in state.runs):
            record = Record(
                next(self._numbers), state.network, state.table, state.setup, origin=msg("table kept, not trained")
            )
            state.runs.append(record)
            state.unsaved.add(record)
            state.runs_changed.emit()

    def set_options(self, options: Options) -> None:
        if shown := self._state.shown:
            shown.choose(options)
            self._state.options_changed.emit()

    def painted(self) -> None:
        if self._worker:
            self._worker.painted.set()

    def _queue(self, start: Start = None, origin: Message | None = None) -> None:
        state = self._state
        if state.mistyped:
            state.report(next(iter(state.mistyped.values())))
        elif state.table is not None:
            self._waiting.append(
                Record(next(self._numbers), state.network, state.table, state.setup, start=start, origin=origin)
            )
            self._advance()

    def _advance(self) -> None:
        state = self._state
        if self._worker or not self._waiting:
            return
        record = state.learning = self._waiting.pop(0)
        table = record.table
        assert table is not None
        self._worker = TrainingWorker(
            lambda: Experiment(record.network, table, record.setup, record.start, self._preparing.datasets),
            self._ended,
            self._failed,
        )
        # Waking the window's thread for each epoch would cost a small network half as much again as its learning.
        self._worker.epoch.connect(record.note, Qt.ConnectionType.DirectConnection)
        self._worker.frame.connect(self._on_frame)
        self._worker.progressed.connect(self._on_progress)
        state.pace, state.doing = self._examples_pace if record.watch else self._users_pace, msg("Getting ready…")
        state.runs.append(record)
        state.shown = record
        if (table, record.setup, record.network) != (state.table, state.setup, state.network):
            self._preparing.use(table, record.setup, record.network)
        state.report()
        state.show_tab(Tab.TRAINING)
        self._direct()
        self._began = time.monotonic()
        self._worker.begin()

    def _direct(self, steps: int = 0) -> None:
        if self._worker:
            self._worker.direct(paused=self._state.paused, pace=self._state.pace, steps=steps)
        self._state.runs_changed.emit()

    def _on_frame(self, frame: Frame) -> None:
        if (record := self._state.learning) and self.sender() is self._worker:
            record.frame, self._state.doing = frame, None
            self._state.framed.emit()

    def _on_progress(self, doing: Message | None, _: float | None) -> None:
        if self._worker and self.sender() is self._worker and doing and doing != self._state.doing:
            self._state.doing = doing
            self._state.framed.emit()

    def _ended(self, result: Result | None) -> None:
        record = self._release()
        if result:
            record.result, record.model = result, result.model
            if not record.watch:
                self._state.unsaved.add(record)
            self._state.runs_changed.emit()
        else:
            self._state.runs.remove(record)
            self._state.shown = None if self._state.shown is record else self._state.shown
            self._state.report(confirmation=msg("It was stopped before the first epoch, so there is nothing to keep."))
            self._state.runs_changed.emit()
        self._go_on()

    def _failed(self, error: Message) -> None:
        self._release().error = error
        self._state.runs_changed.emit()
        self._go_on()

    def _go_on(self) -> None:
        then, self._afterwards = self._afterwards, lambda: None
        then()
        self._advance()

    def _release(self) -> Record:
        state, record = self._state, self._state.learning
        assert record
        self._worker = state.learning = state.doing = None
        state.paused, state.pace = False, self._users_pace
        record.end_live_view()
        return record
