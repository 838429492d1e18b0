"""Opening and saving."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QObject
from PySide6.QtGui import QImage

from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.reading import read_pasted, read_table
from annstudio.data.setup import Setup
from annstudio.files.csv_file import save_csv
from annstudio.files.network_file import load, save
from annstudio.files.writing import replacing
from annstudio.gui import preferences
from annstudio.gui.intents.background import Background
from annstudio.gui.intents.preparing import Preparing
from annstudio.gui.intents.running import Running
from annstudio.gui.state import State, Tab
from annstudio.training.model import Model

NETWORK_SUFFIX = ".ann"


class Files(QObject):
    def __init__(self, state: State, background: Background, preparing: Preparing, running: Running) -> None:
        super().__init__(state)
        self._state, self._background, self._preparing, self._running = state, background, preparing, running

    def open(self, path: Path) -> None:
        """A table or a network."""
        doing = msg("Opening {name}…", name=path.name)
        if path.suffix.lower() == NETWORK_SUFFIX:
            self._background.start(doing, lambda: load(path), lambda model: self._opened_network(model, path))
        else:
            self._background.start(doing, lambda: read_table(path), lambda table: self._opened_table(table, path))

    def open_pasted(self, text: str) -> None:
        self._background.start(msg("Reading…"), lambda: read_pasted(text), self._opened_table)

    def save_network(self, path: Path) -> None:
        if model := self._state.model:
            self._save(lambda: save(model, path), path, then=lambda: preferences.remember(path))

    def save_table(self, table: Callable[[], Table], path: Path) -> None:
        self._save(lambda: save_csv(table(), path), path)

    def save_image(self, image: QImage, path: Path) -> None:
        def write() -> None:
            encoded = QBuffer()
            image.save(encoded, "PNG")  # type: ignore[call-overload]
            with replacing(path) as file:
                file.write(encoded.data().data())

        self._save(write, path)

    def _save(self, write: Callable[[], None], path: Path, then: Callable[[], None] = lambda: None) -> None:
        def saved(_: None) -> None:
            then()
            self._state.report(confirmation=msg("Saved {name}.", name=path.name))

        self._background.start(msg("Saving…"), write, saved)

    def _opened_network(self, model: Model, path: Path) -> None:
        preferences.remember(path)
        self._running.add_model(model, path.name)
        self._state.show_tab(Tab.PREDICT)

    def _opened_table(self, table: Table, path: Path | None = None) -> None:
        state = self._state
        if path:
            preferences.remember(path)
        self._running.stop()
        # An example's settings suit its own table; a user's own are likely wanted again.
        from_example = state.shown and state.shown.watch
        self._preparing.use(table, Setup(), type(state.network)() if from_example else None)
        # A network opened from a file stays at hand, to predict this table or to train further on it.
        self._running.show(state.shown if state.shown and state.shown.table is None else None)
        state.show_tab(Tab.DATA)
