"""Reading a table for some purpose, and asking the user where the reader is in doubt."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject

from annstudio.core.errors import DataError, SettingError
from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.reading import Reading, ReadOptions, read
from annstudio.data.reading.text import get_ready
from annstudio.gui.intents.background import Background
from annstudio.gui.state import ReadRequest, Source, State
from annstudio.gui.threads import Lane


class Reader(QObject):
    def __init__(self, state: State, background: Background) -> None:
        super().__init__(state)
        self._state, self._background = state, background
        self._lane = Lane(self)

    def expect_file(self) -> None:
        """The user is choosing a file, which leaves time to get ready for it."""
        self._state.file_expected.emit()
        self._lane.start(get_ready, lambda _: None, self._state.report)

    def read(self, source: Source, then: Callable[[Table], None], confirmed: bool = False) -> None:
        """A clean file goes straight to `then`. Otherwise the preview comes first, unless the user has just seen it."""

        def work() -> Reading | DataError | SettingError:
            try:
                return read(source.origin, source.options)
            except (DataError, SettingError) as error:
                return error

        def done(outcome: Reading | DataError | SettingError) -> None:
            if not isinstance(outcome, Reading):
                self.preview(ReadRequest(source, then, error=outcome.message))
            elif outcome.doubtful and not confirmed:
                self.preview(ReadRequest(source, then, outcome))
            else:
                self._state.sources[outcome.table] = source
                then(outcome.table)

        origin = source.origin
        doing = msg("Opening {name}…", name=origin.name) if isinstance(origin, Path) else msg("Reading…")
        self._background.start(doing, work, done)

    def preview(self, request: ReadRequest) -> None:
        self._state.preview_wanted.emit(request)

    def confirm(self, request: ReadRequest, options: ReadOptions) -> None:
        """Nothing happens if the open table's preview is confirmed as it was, so that its edits stay."""
        if options != request.source.options or request.error:
            self.read(replace(request.source, options=options), request.then, confirmed=True)
        elif request.reading:
            self._state.sources[request.reading.table] = request.source
            request.then(request.reading.table)
