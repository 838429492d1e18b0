"""Opening tables and networks, and saving what came of them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject

from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.setup import Setup
from annstudio.files import origins
from annstudio.files.csv_file import save_csv
from annstudio.files.network_file import load, save
from annstudio.gui import preferences
from annstudio.gui.intents.background import Background
from annstudio.gui.intents.editing import Editing, carried_over
from annstudio.gui.intents.preparing import Preparing
from annstudio.gui.intents.reading import Reader
from annstudio.gui.intents.running import Running
from annstudio.gui.state import ReadRequest, Source, State, Tab
from annstudio.networks.base import Network
from annstudio.training.model import Model

NETWORK_SUFFIX = ".ann"
PROJECT_SUFFIX = ".annproj"


class Files(QObject):
    def __init__(
        self,
        state: State,
        background: Background,
        reader: Reader,
        preparing: Preparing,
        editing: Editing,
        running: Running,
    ) -> None:
        super().__init__(state)
        self._state, self._background, self._reader = state, background, reader
        self._preparing, self._editing, self._running = preparing, editing, running

    def open(self, path: Path) -> None:
        """A table, a network or a project."""
        if path.suffix.lower() == PROJECT_SUFFIX:
            self._state.project_wanted.emit(path)
        elif path.suffix.lower() == NETWORK_SUFFIX:
            doing = msg("Opening {name}…", name=path.name)
            self._background.start(doing, lambda: load(path), lambda model: self._opened_network(model, path))
        else:
            self._reader.read(Source(path), lambda table: self.adopt(table, path))

    def open_pasted(self, text: str) -> None:
        self._reader.read(Source(text), self.adopt)

    def adopt(
        self, table: Table, path: Path | None = None, setup: Setup | None = None, network: Network | None = None
    ) -> None:
        """Work on a new table. One that comes from no file counts as unsaved."""
        state = self._state
        if path:
            preferences.remember(path)
        else:
            state.unstored.add(table)
        self._running.stop()
        # An example's settings, or those that a search found, suit their own table. A user's own are wanted again.
        shown = state.shown
        borrowed = shown and shown.network == state.network and (shown.watch or origins.from_a_search(shown.origin))
        self._preparing.use(table, setup or Setup(), network or (type(state.network)() if borrowed else None))
        # A network opened from a file stays at hand, to predict this table or to train further on it.
        self._running.show(shown if shown and shown.table is None and not network else None)
        state.show_tab(Tab.DATA)

    def read_again(self) -> None:
        """Let the user change how the open table was read."""
        state = self._state
        if not (source := state.source):
            return

        def use(table: Table) -> None:
            if not isinstance(source.origin, Path):
                state.unstored.add(table)
            self._preparing.use(table, carried_over(state.setup, table))

        self._reader.preview(ReadRequest(source, use))

    def open_test_table(self, path: Path | None) -> None:
        """A second file as the test set, or with None, a share of the first again."""
        state = self._state

        def use(test: Table | None) -> None:
            if state.table is not None:
                self._editing.change(state.table, replace(state.setup, test_rows=test))

        if path:
            self._reader.read(state.source_like(path), use)
        else:
            use(None)

    def save_network(self, path: Path) -> None:
        if not (record := self._state.shown) or not (model := self._state.model):
            return

        def saved() -> None:
            preferences.remember(path)
            self._state.unsaved.discard(record)

        self._background.save(lambda: save(model, path), path, saved)

    def save_table(self, table: Callable[[], Table], path: Path) -> None:
        self._background.save(lambda: save_csv(table(), path), path)

    def save_open_table(self, path: Path) -> None:
        if (table := self._state.table) is not None:
            self._background.save(lambda: save_csv(table, path), path, lambda: self._state.unstored.discard(table))

    def _opened_network(self, model: Model, path: Path) -> None:
        preferences.remember(path)
        self._running.add_model(model, path.name)
        self._state.show_tab(Tab.FORECAST if model.forecasts else Tab.PREDICT)
