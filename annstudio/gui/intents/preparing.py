"""Choosing the table, the network and its settings."""

from collections.abc import Mapping

from PySide6.QtCore import QObject

from annstudio.core.errors import AnnError
from annstudio.core.figures import Options
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table
from annstudio.core.text import Message
from annstudio.data.editing import identity
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.data.summary import Summary, summarise
from annstudio.gui.state import Check, State
from annstudio.gui.threads import Lane
from annstudio.networks import kind_of
from annstudio.networks.base import Network
from annstudio.training.experiment import Experiment
from annstudio.training.shared_datasets import SharedDatasets
from annstudio.training.suitability import objections
from annstudio.training.tasks import handler_of


class Preparing(QObject):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self._summarised_table: Table | None = None
        self._objected_to: tuple[Table, Setup] | None = None
        self._remembered: dict[str, Network] = {}
        self.datasets = SharedDatasets()
        """What the check has prepared is what a run then trains on."""
        self._checking, self._objecting, self._summarising = Lane(self), Lane(self), Lane(self)

    def use(self, table: Table | None, setup: Setup, network: Network | None = None, edited: bool = False) -> None:
        state = self._state
        fresh = table is not state.table
        if fresh and not edited:
            state.leaving_table.emit()
            state.done.clear()
            state.undone.clear()
        # After an edit the old findings stand until the new ones come, so that nothing flickers.
        if fresh and list(table or ()) != list(state.table or ()):
            state.summaries, state.table_options, state.objections, state.check = (
                {},
                {},
                {},
                Check(pending=table is not None),
            )
        state.table, state.setup, state.network = table, setup, network or state.network
        state.mistyped.clear()
        if fresh:
            known = _still_true(state.summaries, self._summarised_table, table)
            state.table_changed.emit()
            self._summarising.start(lambda: _summaries(table, known), self._summarised, state.report)
        self._changed(data=True)

    def choose_kind(self, key: str) -> None:
        """A kind comes back with the settings that it was left with."""
        self._remembered[self._state.network.key] = self._state.network
        self._state.mistyped.clear()
        self.set_network(self.network_of(key))

    def network_of(self, key: str) -> Network:
        return self._remembered.get(key) or kind_of(key)()

    def set_network(self, network: Network) -> None:
        self._state.network = network
        self._changed(data=False)

    def reset_network(self) -> None:
        self._state.mistyped.clear()
        self.set_network(type(self._state.network)())

    def set_setup(self, setup: Setup) -> None:
        self._state.setup = setup
        self._changed(data=True)

    def set_options(self, options: Options) -> None:
        self._state.table_options.update(options)
        self._state.options_changed.emit()

    def _changed(self, data: bool) -> None:
        state = self._state
        state.report()
        state.settings_changed.emit()
        if (table := state.table) is None:
            self._checking.cancel()
            self._objecting.cancel()
            self._objected_to = None
            self.datasets.let_go()
            return
        network, setup = state.network, state.setup
        self._checking.start(lambda: _check(network, table, setup, self.datasets), self._checked, state.report)
        if data and self._objected_to != (table, setup):
            self._objected_to = table, setup
            self._objecting.start(lambda: objections(table, setup), self._objected, state.report)

    def _checked(self, check: Check) -> None:
        self._state.check = check
        self._state.checked.emit()

    def _objected(self, found: dict[str, Message]) -> None:
        self._state.objections = found
        self._state.checked.emit()

    def _summarised(self, summaries: dict[str, Summary]) -> None:
        self._state.summaries, self._summarised_table = summaries, self._state.table
        self._state.checked.emit()


def _still_true(summaries: Mapping[str, Summary], old: Table | None, new: Table | None) -> dict[str, Summary]:
    """Those of the columns that an edit has left alone."""
    if old is None or new is None:
        return {}
    return {name: own for name, own in summaries.items() if name in new and identity(old[name]) == identity(new[name])}


def _summaries(table: Table | None, known: Mapping[str, Summary]) -> dict[str, Summary]:
    found: dict[str, Summary] = {}
    if table is None:
        return found
    for name in table:
        checkpoint()
        found[name] = known.get(name) or summarise(table, name)
    return found


def _check(network: Network, table: Table, setup: Setup, shared: SharedDatasets) -> Check:
    roles = Roles(())
    try:
        roles = handler_of(network).roles(network, table, setup)
        experiment = Experiment(network, table, setup, shared=shared)
    except AnnError as error:
        return Check(roles, notes=roles.notes, error=error.message)
    rows = {name: len(part.rows) for name, part in experiment.dataset.parts.items()}
    return Check(roles, rows, experiment.dataset.notes, tuple(experiment.cautions))
