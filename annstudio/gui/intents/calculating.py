"""Working a row by hand: on the shown run's weights, or on those that the chosen network would start from."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from annstudio.core.errors import AnnError
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.setup import Setup
from annstudio.examples.base import Example
from annstudio.gui.intents.running import Running
from annstudio.gui.record import Record
from annstudio.gui.state import State, Tab
from annstudio.gui.threads import Lane
from annstudio.networks.base import Network
from annstudio.training.arithmetic import after_training, before_training, on_table, textbook
from annstudio.training.arithmetic.calculation import Calculation
from annstudio.training.arithmetic.method import WeightTable
from annstudio.training.experiment import Start
from annstudio.training.model import Model
from annstudio.training.shared_datasets import SharedDatasets

Change = Callable[[Calculation], Calculation]

_NO_TABLE = msg("Open a table, or the example “BP: one step by hand”.")


@dataclass(frozen=True)
class _Subject:
    table: Table | None
    setup: Setup
    network: Network
    run: Record | None
    from_start: bool

    def same_as(self, other: "_Subject | None") -> bool:
        return (
            other is not None and self.table is other.table and replace(self, table=None) == replace(other, table=None)
        )

    def calculation(self, start: Start, shared: SharedDatasets) -> Calculation:
        assert self.table is not None
        if self.run and self.run.model and not self.run.result:
            return on_table(self.run.model, self.table)
        if self.run and self.run.result and not self.from_start:
            return after_training(self.run.result)
        return before_training(self.network, self.table, self.setup, self.run.start if self.run else start, shared)


class Calculating(QObject):
    changed = Signal()

    def __init__(self, state: State, running: Running, datasets: SharedDatasets) -> None:
        super().__init__(state)
        self._state, self._running, self._datasets = state, running, datasets
        self.calculation: Calculation | None = None
        self.step = 0
        self.obstacle = _NO_TABLE
        """Why there is no calculation."""
        self.problem: Message | None = None
        """Why the last change was refused."""
        self.example: Example | None = None
        self.from_start = False
        self._lane = Lane(self)
        self._subject: _Subject | None = None
        self._last_run: Record | None = None
        self._latest: Calculation | None = None
        """What was last shown. Its typed weights outlive a change of settings, but not a new run."""
        self._waiting: list[Change] = []
        for signal in (state.tab_changed, state.settings_changed, state.runs_changed):
            signal.connect(self._follow)
        state.leaving_table.connect(self._forget)

    @property
    def run(self) -> Record | None:
        """The shown run, while the table and the settings are still its own."""
        state, shown = self._state, self._state.shown
        if not (shown and shown.model and shown.network == state.network):
            return None
        return shown if shown.table is None or (shown.table is state.table and shown.setup == state.setup) else None

    @property
    def textbook(self) -> tuple[Network, Setup] | None:
        """The settings of an exercise, while the present ones differ."""
        present = self._state.network, self._state.setup
        if self.calculation is None or type(self.calculation.asked) is not type(present[0]):
            return None
        return wanted if (wanted := textbook(*present)) != present else None

    def open_example(self, example: Example) -> None:
        self.example, self._subject, self._latest, self.step = example, None, None, 0
        self._state.show_tab(Tab.BY_HAND)

    def start_from(self, beginning: bool) -> None:
        """A run's starting weights, or those that it ended with."""
        self.from_start, self._latest = beginning, None
        self._follow()

    def go_to(self, step: int) -> None:
        if self.calculation:
            self.step, self.problem = min(max(step, 0), len(self.calculation.steps) - 1), None
            self.changed.emit()

    def choose_row(self, row: int) -> None:
        self._change(lambda calculation: calculation.at(row))

    def set_rate(self, text: str) -> None:
        self._change(lambda calculation: calculation.at_rate(text.strip()))

    def type_over(self, table: WeightTable, top: int, left: int, lines: list[list[str]]) -> None:
        self._change(lambda calculation: calculation.with_cells(table, top, left, lines))

    def apply(self) -> None:
        self.step = 0
        self._change(Calculation.applied)

    def reset(self) -> None:
        self._change(Calculation.reset)

    def train(self) -> None:
        if self.calculation and not self._state.learning:
            # A weight that was typed a moment ago may still be on its way.
            self._change(lambda calculation: calculation, self._train)

    def _train(self, calculation: Calculation) -> None:
        origin, weights = calculation.origin, calculation.weights
        start: Start = replace(origin, weights=weights) if isinstance(origin, Model) else weights
        self._running.train_from(calculation.continuing, start, msg("from weights worked by hand"))

    def _forget(self) -> None:
        self._latest = None

    def _follow(self) -> None:
        state, run = self._state, self.run
        if state.tab is not Tab.BY_HAND:
            if self.calculation is None:
                self._lane.cancel()
                self._subject = None
            return
        if run and run is not self._last_run:
            self._last_run, self.from_start, self._latest = run, False, None
        subject = _Subject(state.table, state.setup, state.network, run, self.from_start)
        if subject.same_as(self._subject):
            return
        self._subject, self.calculation, self.problem, self._waiting = subject, None, None, []
        if state.table is None:
            self._lane.cancel()
            self._blocked(_NO_TABLE)
            return
        first = self.example.runs[0] if self.example else None
        if first and (first.table() is not state.table or first.network.key != state.network.key):
            first = self.example = None
        start = first.start if first and first.network == state.network else None
        latest, pinned = self._latest, first is not None and run is None

        def work() -> Calculation:
            fresh = subject.calculation(start, self._datasets)
            return _worked(fresh.following(latest, pinned) if latest else fresh)

        if not latest or latest.asked.key != state.network.key:
            self.step = 0
        self._lane.start(work, self._show, self._blocked)
        self._blocked(msg("Getting ready…"))

    def _change(self, change: Change, then: Callable[[Calculation], None] = lambda _: None) -> None:
        """Changes that come faster than they can be worked out are all made, in order, but for any that is refused."""
        if (base := self.calculation) is None:
            return
        changes = self._waiting = [*self._waiting, change]

        refusals: list[Message] = []

        def work() -> Calculation:
            calculation = base
            for one in changes:
                try:
                    calculation = one(calculation)
                except AnnError as error:
                    refusals.append(error.message)
            return _worked(calculation)

        def done(calculation: Calculation) -> None:
            self._show(calculation)
            if refusals:
                self._refuse(refusals[0])
            else:
                then(calculation)

        self._lane.start(work, done, self._refuse)

    def _show(self, calculation: Calculation) -> None:
        self.calculation = self._latest = calculation
        self._waiting = []
        self.go_to(self.step)

    def _refuse(self, problem: Message) -> None:
        self.problem, self._waiting = problem, []
        self.changed.emit()

    def _blocked(self, obstacle: Message) -> None:
        self.obstacle = obstacle
        self.changed.emit()


def _worked(calculation: Calculation) -> Calculation:
    # Worked out here, so that the window finds them ready.
    assert calculation.steps and calculation.tables
    return calculation
