"""Work that the user waits for, shown in the status bar with Cancel."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject

from annstudio.core.text import Message, msg
from annstudio.gui.state import Activity, State
from annstudio.gui.threads import Job

T = TypeVar("T")


class Background(QObject):
    """Jobs run in the order asked, so that opening one file never drops the saving of another."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self._jobs: list[tuple[Message, Job, bool]] = []

    def start(
        self,
        doing: Message,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[Message], None] | None = None,
        must_finish: bool = False,
    ) -> None:
        def ending(callback: Callable[[Any], None]) -> Callable[[Any], None]:
            def end(value: Any) -> None:
                del self._jobs[0]
                self._begin_first()
                callback(value)

            return end

        self._state.report()
        self._jobs.append((doing, Job(work, ending(done), ending(failed or self._state.report)), must_finish))
        if len(self._jobs) == 1:
            self._begin_first()

    def save(
        self,
        write: Callable[[], None],
        path: Path,
        then: Callable[[], object] = lambda: None,
        doing: Message = msg("Saving…"),
    ) -> None:
        def saved(_: None) -> None:
            then()
            self._state.report(confirmation=msg("Saved {name}.", name=path.name))

        self.start(doing, write, saved, must_finish=True)

    def cancel(self) -> None:
        if self._jobs:
            self._jobs.pop(0)[1].cancel()
            self._begin_first()

    def finish(self) -> bool:
        """Wait for what is being saved and drop the rest. False if something could not be saved."""
        self._state.problem = None
        while self._jobs:
            if self._jobs[0][2]:
                QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            else:
                self.cancel()
        return self._state.problem is None

    def _begin_first(self) -> None:
        self._state.activity = None
        if self._jobs:
            doing, job, _ = self._jobs[0]
            self._state.activity = Activity(doing)
            job.progressed.connect(self._progressed)
            job.begin()
        self._state.status_changed.emit()

    def _progressed(self, doing: Message | None, done: float | None) -> None:
        if self._state.activity:
            self._state.activity = Activity(doing or self._state.activity.doing, done)
            self._state.status_changed.emit()
