"""Training a forecaster in one click, with a horizon that follows the steps asked for."""

from dataclasses import replace

from PySide6.QtCore import QObject

from annstudio.core.settings import declared
from annstudio.gui.intents.preparing import Preparing
from annstudio.gui.intents.running import Running
from annstudio.gui.state import State, Tab
from annstudio.networks import kinds
from annstudio.networks.base import Task
from annstudio.networks.series.base import SeriesNetwork

FARTHEST_TESTED = int(declared(SeriesNetwork)["horizon"].high)


class Forecasters(QObject):
    def __init__(self, state: State, preparing: Preparing, running: Running) -> None:
        super().__init__(state)
        self._state, self._preparing, self._running = state, preparing, running
        self._lent_horizon: int | None = None
        """A horizon that came from the steps asked for, and so still counts as automatic."""
        state.leaving_table.connect(self._take_back_horizon)

    def forecast(self) -> None:
        """Train the chosen series network, or else the first one, and show its forecast."""
        if self._state.network.task is not Task.SERIES:
            self._choose_forecaster()
        if self._horizon in (None, self._lent_horizon) and not self._state.learning:
            self._lend_horizon(self._state.steps_ahead)
        self._running.train(then=self._show_forecast)

    def forecast_column(self, name: str) -> None:
        state = self._state
        if not (isinstance(state.network, SeriesNetwork) and state.network.forecasts(len(state.roles.inputs))):
            self._choose_forecaster()
        inputs = state.setup.inputs and tuple(other for other in state.setup.inputs if other != name)
        self._preparing.set_setup(replace(state.setup, targets=(name,), inputs=inputs))
        self.forecast()

    def test_ahead(self, steps: int) -> None:
        """Train the shown forecaster again, and test it this far."""
        self._running.show(self._state.shown)
        self._state.steps_ahead = steps
        self._lend_horizon(steps)
        self.forecast()

    def _choose_forecaster(self) -> None:
        self._preparing.choose_kind(next(key for key, kind in kinds().items() if kind.task is Task.SERIES))

    @property
    def _horizon(self) -> int | None:
        return self._state.network.horizon if isinstance(self._state.network, SeriesNetwork) else None

    def _lend_horizon(self, steps: int | None) -> None:
        steps = steps and min(steps, FARTHEST_TESTED)
        if steps != self._horizon and not self._state.mistyped:
            self._lent_horizon = steps
            self._preparing.set_network(self._state.network.changed({"horizon": steps}))

    def _take_back_horizon(self) -> None:
        """A week of hours means nothing to the next table."""
        if self._horizon and self._horizon == self._lent_horizon:
            self._state.network = self._state.network.changed({"horizon": None})

    def _show_forecast(self) -> None:
        if self._state.model and self._state.model.forecasts:
            self._state.show_tab(Tab.FORECAST)
