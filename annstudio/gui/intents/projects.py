"""The whole state as a project file, and back."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject

from annstudio.core.text import msg
from annstudio.files.project_file import Project, load_project, save_project
from annstudio.gui import preferences
from annstudio.gui.intents.background import Background
from annstudio.gui.intents.preparing import Preparing
from annstudio.gui.intents.running import Running
from annstudio.gui.record import Record
from annstudio.gui.state import State, Tab


class Projects(QObject):
    def __init__(self, state: State, background: Background, preparing: Preparing, running: Running) -> None:
        super().__init__(state)
        self._state, self._background, self._preparing, self._running = state, background, preparing, running

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        project = self._state.project()

        def saved() -> None:
            preferences.remember(path)
            self._mark_stored(project, path)
            then()

        self._background.save(lambda: save_project(project, path), path, saved)

    def open(self, path: Path) -> None:
        def opened(project: Project) -> None:
            preferences.remember(path)
            self._adopt(project)
            self._mark_stored(self._state.project(), path)

        self._background.start(msg("Opening {name}…", name=path.name), lambda: load_project(path), opened)

    def recover(self, path: Path, then: Callable[[], None]) -> None:
        """Open a recovery copy, all of which is still unsaved."""

        def opened(project: Project) -> None:
            state = self._state
            self._adopt(project)
            state.unsaved.update(filter(None, [*state.runs, state.study]))
            if project.table is not None:
                state.unstored.add(project.table)
            state.status_changed.emit()
            then()

        self._background.start(msg("Recovering…"), lambda: load_project(path), opened)

    def new(self) -> None:
        self._adopt(Project(None, self._state.default_network()))

    def _adopt(self, project: Project) -> None:
        state = self._state
        state.unsaved.clear()
        state.unstored.clear()
        state.stored = state.project_path = state.questions = None
        state.study, state.study_options = project.study, {}
        state.project_replaced.emit()
        records = [Record.reopened(entry) for entry in project.runs]
        self._preparing.use(project.table, project.setup, project.network)
        self._running.replace_all(records, None if project.shown is None else records[project.shown])
        state.show_tab(Tab.RESULTS if state.shown else Tab.DATA)

    def _mark_stored(self, project: Project, path: Path) -> None:
        state = self._state
        state.stored, state.project_path = project, path
        state.unsaved.difference_update(filter(None, [*project.runs, project.study]))
        state.status_changed.emit()
