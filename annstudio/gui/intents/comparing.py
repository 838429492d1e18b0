"""Comparisons and the search for the best network."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from annstudio.analysis.comparison import Comparison, run_comparison
from annstudio.analysis.search import run_search
from annstudio.analysis.search_outcome import Found
from annstudio.analysis.standings import Contender, Report, Standings
from annstudio.core.figures import Options
from annstudio.core.text import Message, msg
from annstudio.examples.base import Example
from annstudio.files import origins
from annstudio.files.project_file import Study
from annstudio.gui import preferences
from annstudio.gui.intents.preparing import Preparing
from annstudio.gui.intents.running import Running
from annstudio.gui.state import Activity, State, Tab
from annstudio.gui.threads import StudyWorker
from annstudio.networks.base import Network, Task
from annstudio.training.result import Result

T = TypeVar("T")


class Comparing(QObject):
    view_wanted = Signal(object)
    """An example that is a view of its own."""
    arithmetic_wanted = Signal(object)
    """An example that is worked by hand, once its table and settings are in place."""

    def __init__(self, state: State, preparing: Preparing, running: Running) -> None:
        super().__init__(state)
        self._state, self._preparing, self._running = state, preparing, running
        self._worker: StudyWorker | None = None
        state.project_replaced.connect(self._drop)

    def compare(self, comparison: Comparison, watch: Message | None = None) -> None:
        table, setup, scheduler = self._state.table, self._state.setup, preferences.scheduler()
        if table is not None:
            self._state.comparison = comparison
            study = Study(table, setup, watch=watch)
            self._begin(study, lambda report: run_comparison(comparison, table, setup, report, scheduler), self._end)

    def find_best(self) -> None:
        table, setup, seconds = self._state.table, self._state.setup, self._state.search_seconds
        if table is None:
            return
        if (network := self._state.network).task not in (Task.SUPERVISED, Task.CLASSIFY):
            self._state.report(
                msg(
                    "Find best looks for networks that predict a target from its own row, which is not the job of "
                    "{network}. Try its settings on the Compare tab, or choose the BP network first.",
                    network=network.title,
                )
            )
            return
        scheduler = preferences.scheduler()

        def search(report: Report) -> Found:
            found = run_search(table, setup, seconds, report, scheduler)
            # Scored here, so that the window finds them ready.
            assert found.best.verdict and found.single.verdict
            return found

        def done(found: Found) -> None:
            results: list[tuple[Result, Message]] = [(found.best, origins.FOUND_BEST)]
            if found.single is not found.best:
                results.insert(0, (found.single, origins.BEST_SINGLE))
            self._end(found.standings)
            for result, origin in results:
                self._running.add_result(result, table, setup, origin)

        self._begin(Study(table, setup), search, done)

    def run_example(self, example: Example) -> None:
        if example.pages:
            self.view_wanted.emit(example)
        elif example.comparison:
            self._set_up(example, example.comparison.networks[0])
            self.compare(example.comparison, example.watch)
        elif example.by_hand:
            self._set_up(example, example.runs[0].network)
            self.arithmetic_wanted.emit(example)
        else:
            self._running.run_example(example)

    def _set_up(self, example: Example, network: Network) -> None:
        self._running.stop()
        self._running.show(None)
        self._preparing.use(example.runs[0].table(), example.runs[0].setup, network)

    def open(self, contender: Contender) -> None:
        """Train one of the contenders as an ordinary run."""
        if (study := self._state.study) and contender.network and not self._state.learning:
            self._preparing.use(study.table, study.setup.changed(contender.data), contender.network)
            self._running.train()

    def set_options(self, options: Options) -> None:
        self._state.study_options.update(options)
        self._state.study_changed.emit()

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()

    def _begin(self, study: Study, work: Callable[[Report], T], done: Callable[[T], None]) -> None:
        state = self._state
        if state.mistyped:
            state.report(next(iter(state.mistyped.values())))
            return
        self._drop()
        state.study, state.study_options, state.study_error = study, {}, None
        state.studying = Activity(msg("Starting…"))
        self._worker = StudyWorker(work, done, self._fail)
        self._worker.reported.connect(self._on_report)
        self._worker.progressed.connect(self._on_progress)
        state.report()
        state.show_tab(Tab.COMPARE)
        self._changed()
        self._worker.begin()

    def _on_report(self, standings: Standings) -> None:
        if self._state.study and self.sender() is self._worker:
            self._state.study = replace(self._state.study, standings=standings)
            self._state.study_changed.emit()

    def _on_progress(self, doing: Message | None, done: float | None) -> None:
        if (before := self._state.studying) and self.sender() is self._worker:
            self._state.studying = Activity(doing or before.doing, before.done if done is None else done)
            self._state.status_changed.emit()

    def _end(self, standings: Standings) -> None:
        state = self._state
        assert state.study
        state.study, state.studying, self._worker = replace(state.study, standings=standings), None, None
        if not state.study.watch:
            state.unsaved.add(state.study)
        self._changed()

    def _fail(self, error: Message) -> None:
        self._state.study_error, self._state.studying, self._worker = error, None, None
        self._changed()

    def _drop(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._state.studying = self._state.study_error = self._worker = None
        self._changed()

    def _changed(self) -> None:
        for signal in (self._state.study_changed, self._state.runs_changed):
            signal.emit()
